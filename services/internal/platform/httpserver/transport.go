package httpserver

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/cloudwego/hertz/pkg/network"
)

// transport hands a listener's connections to Hertz, each on a goroutine.
//
// Neither of Hertz's own will do. The standard one frees buffers in finalizers,
// so a stream of new connections takes hundreds of megabytes, and a panic in the
// parser, which "Trailer: ," causes, ends the process. Netpoll buffers whatever
// a client sends while a handler is busy, and takes no listener of ours.
type transport struct {
	listener *listener
	log      *slog.Logger
}

// ListenAndServe returns once the listener is closed.
func (t transport) ListenAndServe(serve network.OnData) error {
	for c := t.listener.next(); c != nil; c = t.listener.next() {
		go t.serve(c, serve)
	}
	return nil
}

func (t transport) serve(c *conn, serve network.OnData) {
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Debug("dropped a connection whose request could not be parsed", "panic", cause)
			_ = c.Close()
		}
	}()
	b := newBuffered(c)
	_ = serve(context.WithValue(context.Background(), connKey{}, c), b) // Hertz logs the error, and closes c
	b.free()
}

// Close stops accepting.
func (t transport) Close() error {
	if err := t.listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Shutdown also waits for the connections to end.
func (t transport) Shutdown(ctx context.Context) error {
	if err := t.Close(); err != nil {
		return err
	}
	// It always waits once, for a connection that was being accepted.
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
		if t.listener.count() == 0 {
			return nil
		}
	}
}
