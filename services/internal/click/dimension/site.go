package dimension

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// SiteOf returns the registered domain of a referring host: facebook.com for
// l.facebook.com. An IP address, an app or a host that has none is its own site.
func SiteOf(host string) string {
	if _, err := netip.ParseAddr(host); err == nil || isAppName(host) {
		return host
	}
	site, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	return site
}

// isAppName recognises an Android package, whose name is a host's written
// backwards. Gmail's, com.google.android.gm, would otherwise be a site in Gambia.
func isAppName(host string) bool {
	labels := strings.Split(host, ".")
	first, last := labels[0], labels[len(labels)-1]
	generic := func(label string) bool { return label == "com" || label == "org" }
	return generic(first) && !generic(last) || last == "android"
}
