package httpserver

import (
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"
)

func TestTheTLSPortDropsWhatIsNoHandshake(t *testing.T) {
	t.Parallel()
	listen := func() net.Listener {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		return l
	}
	s, port := New(Config{Listener: listen(), ClientTimeout: time.Second, MaxConnections: 10, Log: slog.New(slog.DiscardHandler)}), listen()
	s.ServeTLS(port, func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return nil, errors.New("no hello is finished") })
	stopped := make(chan error)
	go func() { stopped <- s.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	const halfAHello = "\x16\x03\x01\x02\x00\x01"
	for sent, want := range map[string]string{"GET / HTTP/1.1\r\n\r\n": "HTTP/1.1 400", halfAHello: ""} {
		c, err := net.Dial("tcp", port.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = c.SetDeadline(time.Now().Add(30 * time.Second))
		_, _ = io.WriteString(c, sent)
		if got, err := io.ReadAll(c); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("%q got %q, %v", sent, got, err)
		}
		c.Close()
	}
}
