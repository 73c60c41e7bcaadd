package httpserver

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"runtime"
	"sync/atomic"
	"time"
)

// phase is what the server is doing with a connection.
type phase int64

const (
	receiving phase = iota // waiting for the rest of a request
	handling               // in a handler
	reading                // in a handler that waits for the body
	idle                   // between requests
)

// conn notes what it is waiting for and since when, and leaves it to the
// listener's sweep to end a wait that is too long. That costs a request far
// less than moving a timer twice.
type conn struct {
	net.Conn
	listener *listener
	peer     netip.Addr
	trusted  bool

	state       atomic.Int64 // the listener's clock when the phase began, shifted left by two, and the phase
	writing     atomic.Int64 // the clock when a write began, or zero
	interrupted atomic.Bool

	// Hertz buffers the framing and trailers of a chunked body without limit, so
	// while one is read, the bytes since the handler last got some are counted.
	// Only the connection's own goroutine uses these.
	metered   bool
	unclaimed int

	turns uint // idle reads so far
}

const (
	maxUnclaimed = 1 << 20
	meterKey     = "httpserver.meter"
	// pollEvery is how often a connection reads without yielding first. Go polls
	// only when nothing can run, so connections that always yielded would keep
	// those in the poller waiting for up to 10 ms.
	pollEvery = 4
)

type connKey struct{}

func connOf(ctx context.Context) *conn {
	c, _ := ctx.Value(connKey{}).(*conn)
	return c
}

func (c *conn) enter(p phase) { c.state.Store(c.listener.clock.Load()<<2 | int64(p)) }

func (c *conn) phase() (p phase, since int64) {
	state := c.state.Load()
	return phase(state & 3), state >> 2
}

func (c *conn) awaitRequest() {
	c.metered = false
	c.enter(idle)
}

func (c *conn) beginRequest() error {
	c.enter(receiving)
	if c.interrupted.Load() { // too late: a request had come
		c.interrupted.Store(false)
		return c.SetReadDeadline(time.Time{})
	}
	return nil
}

// interrupt fails the read that is waiting. Unlike closing, it lets a request
// that has just been read get its answer.
func (c *conn) interrupt() {
	_ = c.SetReadDeadline(time.Unix(1, 0)) // fails only if it is closed already
	c.interrupted.Store(true)
}

func (c *conn) Read(p []byte) (int, error) {
	switch now, _ := c.phase(); now {
	case handling:
		c.enter(reading)
		defer c.enter(handling)
	case idle:
		// Straight after a reply there is nothing to read. Letting others go first
		// saves, under load, a failed read and a trip through the poller.
		if c.turns++; c.turns%pollEvery != 0 {
			runtime.Gosched()
		}
	}
	if c.metered && c.unclaimed > maxUnclaimed {
		return 0, errors.New("a chunked body has too much that is not data")
	}
	n, err := c.Conn.Read(p)
	c.unclaimed += n
	return n, err
}

// Write goes in pieces, so that only a reader who stalls runs out of time.
func (c *conn) Write(p []byte) (written int, err error) {
	const piece = 64 << 10
	for written < len(p) && err == nil {
		c.writing.Store(c.listener.clock.Load())
		var n int
		n, err = c.Conn.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	c.writing.Store(0)
	return written, err
}

func (c *conn) Close() error {
	c.listener.forget(c)
	return c.Conn.Close()
}
