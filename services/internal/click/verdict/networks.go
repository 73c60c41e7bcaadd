package verdict

import (
	"net/netip"
	"slices"
)

// Hosting is the kind of network that a request came from.
type Hosting uint8

// The kinds.
const (
	// Ordinary is every other network. That includes Cloudflare, Akamai and Fastly,
	// which carry iCloud Private Relay, and the hosts of consumer VPNs.
	Ordinary Hosting = iota
	// Cloud holds scanners, and also people behind a VPN or at a virtual desktop.
	Cloud
	// Isolation is a vendor that runs both scanners and remote browsers for people.
	Isolation
	// Filter is where mail is filtered.
	Filter
)

const microsoft = 8075

var microsoftFilters = []netip.Prefix{
	netip.MustParsePrefix("40.92.0.0/15"), netip.MustParsePrefix("40.94.0.0/16"), netip.MustParsePrefix("40.107.0.0/16"),
	netip.MustParsePrefix("52.100.0.0/14"), netip.MustParsePrefix("104.47.0.0/17"),
}

// HostingOf returns the kind of an autonomous system. addr may be cut or missing.
func HostingOf(system uint32, addr netip.Addr) Hosting {
	switch system {
	case microsoft:
		if slices.ContainsFunc(microsoftFilters, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			return Filter
		}
		return Cloud
	case 15324, // Barracuda
		16417, 30215, 30238, 40427: // Cisco
		return Filter
	case 13916, 22843, 26211, 52129, // Proofpoint
		30031, 33538, 37235, 39588, 42427, 60492, 136792, 208638, 397726: // Mimecast
		return Isolation
	case 16509, 14618, 8987, // Amazon
		15169, 396982, // Google
		31898, 36351, // Oracle, IBM
		14061, 63949, 20473, // DigitalOcean, Linode, Vultr
		16276, 24940, 12876, // OVH, Hetzner, Scaleway
		37963, 45102, 45090, 132203, // Alibaba, Tencent
		55990, 136907, 38365, 137718: // Huawei, Baidu, Volcano
		return Cloud
	}
	return Ordinary
}
