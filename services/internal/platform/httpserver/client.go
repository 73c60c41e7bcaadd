package httpserver

import (
	"bytes"
	"context"
	"net/netip"
	"slices"
	"unsafe"

	"github.com/cloudwego/hertz/pkg/app"
)

// ClientAddr returns the address of whoever made a request. Each trusted proxy
// vouches for the X-Forwarded-For entry before its own, and nobody else for any.
// ctx is the handler's, or derived from it.
func ClientAddr(ctx context.Context, c *app.RequestContext) netip.Addr {
	conn := connOf(ctx)
	if conn == nil {
		return netip.Addr{}
	}
	if !conn.trusted {
		return conn.peer
	}
	return forwardedFor(conn.peer, c.Request.Header.PeekAll("X-Forwarded-For"), conn.listener.cfg.TrustedProxies)
}

// FromTrustedProxy reports whether the request came straight from a trusted proxy.
func FromTrustedProxy(ctx context.Context) bool {
	conn := connOf(ctx)
	return conn != nil && conn.trusted
}

func forwardedFor(client netip.Addr, lines [][]byte, trusted []netip.Prefix) netip.Addr {
	for _, line := range slices.Backward(lines) {
		for len(line) > 0 {
			comma := bytes.LastIndexByte(line, ',')
			addr, ok := parseHop(bytes.TrimSpace(line[comma+1:]))
			if !ok {
				return client
			}
			if client, line = addr, line[:max(comma, 0)]; !contains(trusted, client) {
				return client
			}
		}
	}
	return client
}

// parseHop also takes the port that some proxies add.
func parseHop(hop []byte) (netip.Addr, bool) {
	text := Borrow(hop)
	addr, err := netip.ParseAddr(text)
	if err != nil {
		var withPort netip.AddrPort
		withPort, err = netip.ParseAddrPort(text)
		addr = withPort.Addr()
	}
	return addr.WithZone("").Unmap(), err == nil
}

func contains(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}

// Borrow views part of a request as a string, without copying it. Hertz reuses
// the bytes, so clone the string if it is to outlive the handler.
func Borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
