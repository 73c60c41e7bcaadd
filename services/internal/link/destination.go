package link

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"

	"github.com/hopline/hopline/services/internal/problem"
)

// MaxURLBytes is the length of the longest destination, once it is escaped.
const MaxURLBytes = 8192

// Hosts tells which hosts a link must not lead to. Hosts are clean, and the
// port is never empty.
type Hosts interface {
	IsOwn(host, port string) bool
	IsBlocked(host string) bool
}

// Policy decides which destinations are allowed. The zero Policy allows every
// valid http and https URL.
type Policy struct {
	Schemes []string // besides http and https, in lower case
	Hosts   Hosts
}

// CheckScheme returns an error unless an operator may allow scheme.
func CheckScheme(scheme string) error {
	if parsed, _ := splitScheme(scheme + ":"); parsed == "" || parsed != scheme {
		return fmt.Errorf("%q is not a lower-case URL scheme such as weixin", scheme)
	}
	if slices.Contains([]string{"javascript", "data", "vbscript", "file", "blob", "about"}, scheme) {
		return fmt.Errorf("%s: URLs can never be allowed", scheme)
	}
	return nil
}

// CleanURL returns raw as it will stand in a Location header. It only trims
// it, turns a Unicode host into punycode, and escapes blanks and bytes beyond
// ASCII. Errors name field.
func (p Policy) CleanURL(field, raw string) (string, error) {
	raw = strings.TrimFunc(raw, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
	switch {
	case raw == "":
		return "", problem.Field(field, "missing_url", "a URL is needed")
	case len(raw) > MaxURLBytes:
		return "", tooLong(field, len(raw))
	case !utf8.ValidString(raw):
		return "", problem.Field(field, "invalid_url:encoding", "is not valid UTF-8")
	case strings.ContainsFunc(raw, unicode.IsControl):
		return "", problem.Field(field, "invalid_url:control", "contains a control character, such as a tab or a line break")
	}
	clean, err := p.cleanByScheme(field, raw)
	if err == nil && len(clean) > MaxURLBytes {
		return "", tooLong(field, len(clean))
	}
	return clean, err
}

func tooLong(field string, size int) error {
	return problem.Field(field, "url_too_long", "has {size} bytes; the limit is {limit} (8 KB)", size, MaxURLBytes)
}

func (p Policy) cleanByScheme(field, raw string) (string, error) {
	scheme, rest := splitScheme(raw)
	switch {
	case scheme == "http" || scheme == "https":
		return p.cleanWeb(field, raw, scheme, rest)
	case slices.Contains(p.Schemes, scheme) && CheckScheme(scheme) == nil:
		if _, err := whatwg.Parse(raw); err != nil {
			return "", problem.Field(field, "invalid_url", "is not a valid {scheme}: URL", scheme)
		}
		return escape(raw), nil
	case !HasScheme(raw):
		return "", problem.Field(field, "missing_scheme", "a scheme is needed: start the URL with https://")
	}
	return "", problem.Field(field, "scheme_not_allowed", "the scheme {scheme:.32q} is not allowed; use {allowed}",
		scheme, strings.Join(append([]string{"http", "https"}, p.Schemes...), ", "))
}

func (p Policy) cleanWeb(field, raw, scheme, rest string) (string, error) {
	// In a Location header, "https:example.com" is a path on the short domain.
	userinfo, hostPort, tail, ok := splitAuthority(rest)
	if !ok {
		return "", problem.Field(field, "invalid_url:no_host", "needs a host straight after {scheme}://", scheme)
	}
	if strings.Contains(userinfo, `\`) || strings.Contains(hostPort, `\`) {
		return "", problem.Field(field, "invalid_url:backslash", "has a backslash in its host, which clients read in different ways")
	}
	host, port := SplitPort(hostPort)
	if port == "" && plainHost(host) {
		host = strings.ToLower(host)
	} else {
		parsed, err := whatwg.Parse(scheme + "://" + hostPort + "/")
		if err != nil {
			return "", problem.Field(field, "invalid_url:host", "{host:.64q} is not a valid host and port", hostPort)
		}
		if !IsASCII(host) {
			hostPort = parsed.Hostname() + hostPort[len(host):]
		}
		host, port = parsed.Hostname(), parsed.Port()
	}
	if (host == "http" || host == "https") && strings.HasPrefix(tail, "//") {
		return "", problem.Field(field, "invalid_url:scheme_twice", "starts with two schemes; keep one")
	}
	if err := p.checkHost(field, strings.TrimSuffix(host, "."), PortOrDefault(scheme, port)); err != nil {
		return "", err
	}
	if IsASCII(raw) {
		return escape(raw), nil
	}
	return raw[:len(scheme)] + "://" + escape(userinfo) + hostPort + escape(tail), nil
}

// PortOrDefault returns port, or that of the web scheme if it is empty.
func PortOrDefault(scheme, port string) string {
	switch {
	case port != "":
		return port
	case scheme == "https":
		return "443"
	}
	return "80"
}

func (p Policy) checkHost(field, host, port string) error {
	switch {
	case p.Hosts == nil:
	case p.Hosts.IsOwn(host, port):
		return problem.Field(field, "own_domain", "{host} is one of our own short domains, so the link could loop", host)
	case p.Hosts.IsBlocked(host):
		return problem.Field(field, "blocked_host", "an administrator has blocked links to {host}", host)
	}
	return nil
}

// HostOf returns the clean host of a destination that CleanURL returned, or ""
// if it has none.
func HostOf(destination string) string {
	_, rest, _ := strings.Cut(destination, ":")
	_, hostPort, _, _ := splitAuthority(rest)
	host, _ := SplitPort(hostPort)
	if plainHost(host) {
		return strings.ToLower(host)
	}
	host, _ = CleanHost(host)
	return host
}

// UnicodeHost cuts a web destination around its host, and spells that as people
// do. It reports false unless the host is in punycode.
func UnicodeHost(destination string) (before, host, after string, ok bool) {
	scheme, rest := splitScheme(destination)
	_, hostPort, tail, _ := splitAuthority(rest)
	stored, _ := SplitPort(hostPort)
	host, err := idna.Punycode.ToUnicode(strings.ToLower(stored))
	if err != nil || IsASCII(host) || scheme != "http" && scheme != "https" {
		return "", "", "", false
	}
	start := len(destination) - len(tail) - len(hostPort)
	return destination[:start], host, destination[start+len(stored):], true
}

// HasScheme reports whether raw starts with a scheme, as opposed to a host
// such as "example.com/sale" or "example.com:8080/sale".
func HasScheme(raw string) bool {
	scheme, rest := splitScheme(raw)
	hostLike := strings.Contains(scheme, ".") || scheme == "localhost"
	return scheme != "" && (!hostLike || rest == "" || !isDigit(rest[0]))
}

// WithScheme adds https:// to a URL that a person typed without a scheme.
func WithScheme(raw string) string {
	if raw = strings.TrimSpace(raw); raw == "" || HasScheme(raw) {
		return raw
	}
	return "https://" + strings.TrimPrefix(raw, "//")
}

// splitScheme returns the scheme in lower case and what follows its colon. The
// scheme is empty if there is none.
func splitScheme(raw string) (scheme, rest string) {
	for i := range len(raw) {
		switch c := raw[i]; {
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case c == ':':
			return strings.ToLower(raw[:i]), raw[i+1:]
		default:
			return "", raw
		}
	}
	return "", raw
}

// splitAuthority cuts what follows a scheme's colon. userinfo keeps its "@".
func splitAuthority(rest string) (userinfo, hostPort, tail string, ok bool) {
	rest, ok = strings.CutPrefix(rest, "//")
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		end = len(rest)
	}
	at := strings.LastIndexByte(rest[:end], '@') + 1
	return rest[:at], rest[at:end], rest[end:], ok && at < end
}

func escape(s string) string {
	if IsASCII(s) && !strings.Contains(s, " ") {
		return s
	}
	return string(AppendEscaped(make([]byte, 0, len(s)+16), s))
}

// AppendEscaped appends s, escaping only the bytes that cannot stand in a header.
func AppendEscaped[S string | []byte](dst []byte, s S) []byte {
	const hex = "0123456789ABCDEF"
	for i := range len(s) {
		if c := s[i]; c <= ' ' || c >= 0x7f {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// AppendWithQuery appends destination with query added to its own query,
// before any fragment.
func AppendWithQuery(dst []byte, destination string, query []byte) []byte {
	end := strings.IndexByte(destination, '#')
	if end < 0 {
		end = len(destination)
	}
	base := destination[:end]
	dst = append(dst, base...)
	switch {
	case len(query) == 0:
	case !strings.Contains(base, "?"):
		dst = append(dst, '?')
	case !strings.HasSuffix(base, "&") && strings.IndexByte(base, '?') != len(base)-1:
		dst = append(dst, '&')
	}
	return append(AppendEscaped(dst, query), destination[end:]...)
}
