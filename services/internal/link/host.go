package link

import (
	"net/netip"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/hopline/hopline/services/internal/problem"
)

const maxHostBytes = 253

// CleanHost returns a host in the form in which hosts are compared: lower-case
// punycode, with no port and no trailing dot.
func CleanHost(host string) (string, error) {
	host = strings.TrimSpace(host)
	if host == "" || len(host) > 4*maxHostBytes || strings.ContainsAny(host, "/\\?#@*\t\r\n") {
		return "", problem.Field("host", "invalid_host", "must be a host name such as go.example.com, with no scheme or path")
	}
	parsed, err := whatwg.Parse("http://" + host)
	if err != nil {
		return "", problem.Field("host", "invalid_host:spelling", "{host:.64q} is not a valid host name", host)
	}
	clean := strings.TrimSuffix(parsed.Hostname(), ".")
	if clean == "" || len(clean) > maxHostBytes {
		return "", problem.Field("host", "invalid_host:bytes", "must have between 1 and {limit} bytes", maxHostBytes)
	}
	return clean, nil
}

// IsAddress reports whether a clean host is an IP address or localhost. Only
// the default domain can be one, so a request for one needs no look-up.
func IsAddress(host string) bool {
	if host == "" || host == "localhost" || host[0] == '[' {
		return true
	}
	if last := host[len(host)-1]; last < '0' || last > '9' {
		return false
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// SplitPort separates the port, which may be empty, from a host.
func SplitPort(hostPort string) (host, port string) {
	if i := strings.LastIndexByte(hostPort, ':'); i > strings.LastIndexByte(hostPort, ']') {
		return hostPort[:i], hostPort[i+1:]
	}
	return hostPort, ""
}

// plainHost reports whether a browser takes host as it stands, apart from case.
func plainHost(host string) bool {
	for i := range len(host) {
		if c := host[i]; !isLetter(c) && !isDigit(c) && c != '-' && c != '.' {
			return false
		}
	}
	// A last label that starts with a digit may make it an IPv4 address, and
	// "--" may mark punycode, which has to be checked.
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && isLetter(last[0]) && !strings.Contains(host, "--")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
