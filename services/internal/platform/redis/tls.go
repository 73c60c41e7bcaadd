package redis

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"time"
)

const dialTimeout = time.Second

// tlsDialer returns nil, the library's own dialer, for a URL without TLS.
//
// A cluster or a sentinel announces its nodes by address. Their certificates name
// either the host in the URL, as those of hosted services do, or each node.
func tlsDialer(fromURL, given *tls.Config) func(ctx context.Context, network, address string) (net.Conn, error) {
	if fromURL == nil {
		return nil
	}
	byURL := fromURL.Clone()
	if given != nil {
		byURL.RootCAs, byURL.Certificates = given.RootCAs, given.Certificates
	}
	byNode := byURL.Clone()
	byNode.ServerName = ""
	dialer := &net.Dialer{Timeout: dialTimeout}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&tls.Dialer{NetDialer: dialer, Config: byURL}).DialContext(ctx, network, address)
		if errors.As(err, new(x509.HostnameError)) {
			return (&tls.Dialer{NetDialer: dialer, Config: byNode}).DialContext(ctx, network, address)
		}
		return conn, err
	}
}
