package link

import "slices"

// DestinationHosts returns the hosts that an active link sends visitors to, each
// once. Variants take the place of its URL, and one without weight gets nobody.
func (s *Settings) DestinationHosts() (hosts []string) {
	add := func(url string) {
		if host := HostOf(url); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if len(s.Variants) == 0 {
		add(s.URL)
	}
	for _, variant := range s.Variants {
		if variant.Weight > 0 {
			add(variant.URL)
		}
	}
	for _, rule := range s.Rules {
		add(rule.URL)
	}
	return hosts
}

// NoteBlockedHost sets BlockedHost, given the test for a blocked host.
func (l *Link) NoteBlockedHost(isBlocked func(host string) bool) {
	l.BlockedHost = ""
	hosts := l.DestinationHosts()
	if i := slices.IndexFunc(hosts, isBlocked); i >= 0 {
		l.BlockedHost = hosts[i]
	}
}

// BlockedLink is a link that an administrator has blocked.
type BlockedLink struct {
	Link
	BlockedAt int64
	// BlockedBy is an account, or zero if the link was imported blocked.
	BlockedBy int64
}
