package events

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

const (
	maxURL         = 2048
	lookupTimeout  = 3 * time.Second
	requestTimeout = 15 * time.Second
)

// Networks are ranges of addresses.
type Networks []netip.Prefix

// ParseNetworks reads ranges such as 10.0.0.0/8, and single addresses.
func ParseNetworks(texts []string) (all Networks, err error) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if addr, notAddr := netip.ParseAddr(text); notAddr == nil {
			prefix, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not an address or a range such as 10.0.0.0/8", text)
		}
		all = append(all, prefix)
	}
	return all, nil
}

func (n Networks) contain(addr netip.Addr) bool {
	return slices.ContainsFunc(n, func(p netip.Prefix) bool { return p.Contains(addr) })
}

var (
	// reserved are the ranges that package netip takes for global, and that are not.
	// The single address is Azure's, for a machine's own host.
	reserved, _ = ParseNetworks(strings.Fields(`0.0.0.0/8 100.64.0.0/10 168.63.129.16 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
		198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20`))
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

// check refuses an address that is neither public nor within n.
func (n Networks) check(addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if n.contain(addr) || addr.IsGlobalUnicast() && !addr.IsPrivate() && !reserved.contain(addr) {
		return nil
	}
	// It does not say which address, since that would tell how private names resolve.
	return problem.Field("url", "address_not_allowed", "leads to an address that is not public; the operator can allow it with --webhook-networks")
}

// numericHost matches what some resolvers read as an address, such as 127.1 or 0x7f000001.
var numericHost = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)

// checkURL accepts a name that does not resolve yet. Every connection is checked again.
func (n Networks) checkURL(ctx context.Context, text string) error {
	invalid := problem.Field("url", "invalid_url:webhook", "must be an http or https address of at most {limit} bytes, with no user name or password", maxURL)
	u, err := url.Parse(text)
	if err != nil || len(text) > maxURL || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.Contains(text, " ") {
		return invalid
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return invalid
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		return n.check(addr)
	}
	if numericHost.MatchString(u.Hostname()) {
		return invalid
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	for _, addr := range addrs {
		if err = n.check(addr); err == nil {
			break // the others are passed over when dialling
		}
	}
	return err
}

// client checks each address after its name is resolved. It takes no proxy and
// follows no redirect, either of which would get around that.
func (n Networks) client() *http.Client {
	dialer := &net.Dialer{Timeout: requestTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return n.check(to.Addr())
	}}
	return &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: requestTimeout, IdleConnTimeout: 30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10, DisableCompression: true,
		},
	}
}
