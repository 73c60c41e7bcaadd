package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"
)

// ChallengeProtocol is what a certificate authority asks for in a handshake that
// only proves who holds a name.
const ChallengeProtocol = "acme-tls/1"

// ServeTLS makes the server answer HTTPS on a second port. Call it before Run. The
// time that certificate takes does not count against the client.
func (s *Server) ServeTLS(port net.Listener, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) {
	s.listener.secure = cheapAccepts(port)
	s.listener.tls = &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: []string{"http/1.1", ChallengeProtocol},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if c, ok := hello.Conn.(*conn); ok {
				c.enter(handling)
				defer c.enter(receiving)
			}
			return certificate(hello)
		},
	}
}

// handshake returns the stream of requests. TLS lies above c, so the sweep ends a
// slow handshake as it does slow headers.
func (c *conn) handshake() (net.Conn, error) {
	stream := tls.Server(c, c.listener.tls)
	err := stream.HandshakeContext(context.Background())
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && header.Conn != nil {
		_, _ = io.WriteString(c, "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\nThis port speaks HTTPS.\n")
	}
	if err == nil && stream.ConnectionState().NegotiatedProtocol == ChallengeProtocol {
		return nil, errors.New("it was a certificate authority's challenge")
	}
	return stream, err
}

// OverTLS reports whether the request came to this server's own TLS port.
func OverTLS(ctx context.Context) bool {
	conn := connOf(ctx)
	return conn != nil && conn.secure
}

// IsHTTPS reports whether the client used HTTPS: to this server, or to a trusted proxy.
func IsHTTPS(ctx context.Context, c *app.RequestContext) bool {
	return OverTLS(ctx) || FromTrustedProxy(ctx) && strings.HasPrefix(strings.ToLower(c.Request.Header.Get("X-Forwarded-Proto")), "https")
}

// FromThisMachine reports whether a request crossed no network, and no proxy that says so.
func FromThisMachine(ctx context.Context, c *app.RequestContext) bool {
	conn := connOf(ctx)
	if conn == nil || isForwarded(c) {
		return false
	}
	local, _ := netip.ParseAddrPort(conn.LocalAddr().String())
	return conn.peer.IsLoopback() || conn.peer == local.Addr().Unmap().WithZone("")
}
