package link

import (
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

var (
	hostLetters = regexp.MustCompile(`^[\pL\pM\pN._-]+$`)
	// wordsBeforeHost is Chinese that runs into an address with no blank, as in 戳t.cn/x.
	wordsBeforeHost = regexp.MustCompile(`\p{Han}[a-z0-9]`)
)

// StartsWithHost reports whether text is a URL that lacks only its scheme,
// which "ann@example.com", "john.smith", "12.50" and "【商城】t.cn/x" are not.
func StartsWithHost(text string) bool {
	end := strings.IndexAny(text, ":/?#")
	if end < 0 {
		end = len(text)
	}
	host := strings.ToLower(text[:end])
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return end < len(text)
	}
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || !plainHost(host) && (!hostLetters.MatchString(host) || wordsBeforeHost.MatchString(host)) {
		return false
	}
	last, err := idna.Punycode.ToASCII(host[dot+1:])
	if err != nil || len(last) < 2 || last[0] <= '9' {
		return false
	}
	if IsASCII(host[dot:]) && (end < len(text) || strings.HasPrefix(host, "www.") || last == "example" || last == "test") {
		return true
	}
	_, listed := publicsuffix.PublicSuffix("x." + last)
	return listed
}
