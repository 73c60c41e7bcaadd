package analytics

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cleanText turns a header into at most limit bytes of valid UTF-8 without
// control characters.
func cleanText(raw string, limit int) string {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, raw[:min(len(raw), limit+utf8.UTFMax)])
	if len(text) > limit {
		for !utf8.RuneStart(text[limit]) {
			limit--
		}
		text = text[:limit]
	}
	return strings.TrimSpace(text)
}

// maxHost is the longest name that the DNS allows.
const maxHost = 253

// referrerHost returns the host of a cleaned Referer header in lower case, or
// "" if it names none. An Android app refers by its package name.
func referrerHost(referrer string) string {
	_, authority, ok := strings.Cut(referrer, "://")
	if !ok {
		return ""
	}
	if end := strings.IndexAny(authority, `/?#\`); end >= 0 {
		authority = authority[:end]
	}
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if literal, ok := strings.CutPrefix(host, "["); ok {
		literal, _, _ = strings.Cut(literal, "]")
		if addr, err := netip.ParseAddr(literal); err == nil {
			return addr.WithZone("").String()
		}
		return ""
	}
	host, _, _ = strings.Cut(host, ":")
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if len(host) > maxHost || strings.ContainsFunc(host, notInHost) {
		return ""
	}
	return host
}

func notInHost(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '-' && r != '_'
}
