package httpserver

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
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
	var wg sync.WaitGroup
	if t.listener.secure != nil {
		wg.Go(func() { t.accept(t.listener.secure, true, serve) })
	}
	t.accept(t.listener.Listener, false, serve)
	wg.Wait()
	return nil
}

// maxSpare is how many goroutines wait for another connection once theirs has ended. A
// new one would have to grow its stack several times to get through Hertz.
const maxSpare = 64

func (t transport) accept(port net.Listener, secure bool, serve network.OnData) {
	var spare atomic.Int32
	handed := make(chan *conn)
	defer close(handed)
	work := func(c *conn) {
		for c != nil {
			t.serve(c, serve)
			if c = nil; spare.Add(1) <= maxSpare {
				c = <-handed
			}
			spare.Add(-1)
		}
	}
	for c := t.listener.next(port); c != nil; c = t.listener.next(port) {
		c.secure = secure
		select {
		case handed <- c:
		default:
			go work(c)
		}
	}
}

func (t transport) serve(c *conn, serve network.OnData) {
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Debug("dropped a connection whose request could not be parsed", "panic", cause)
			_ = c.Close()
		}
	}()
	var stream net.Conn = c
	if c.secure {
		var err error
		if stream, err = c.handshake(); err != nil {
			t.log.Debug("dropped a connection after its TLS handshake", "reason", err)
			_ = c.Close()
			return
		}
	}
	b := newBuffered(c, stream)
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
