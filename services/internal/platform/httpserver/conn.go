package httpserver

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"runtime"
	"sync"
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

// state is the listener's clock when a phase began, above the bit interrupted and
// the phase. It is one word, so that the sweep can end the very wait that it saw.
type state int64

const interrupted = 1 << 2

func (s state) phase() phase { return phase(s & 3) }
func (s state) since() int64 { return int64(s >> 3) }

// conn notes what it is waiting for and since when, and leaves it to the
// listener's sweep to end a wait that is too long. That costs a request far
// less than moving a timer twice.
type conn struct {
	net.Conn
	listener *listener
	peer     netip.Addr
	trusted  bool
	secure   bool // it came to the TLS port

	state   atomic.Int64 // a state
	writing atomic.Int64 // the clock when a write began, or zero
	// deadlines is held while the sweep marks a wait as over and sets the deadline
	// that ends it, so that whoever finds the mark lifts the deadline afterwards.
	deadlines sync.Mutex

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

// enter begins a phase, which an interruption of the last one must not reach.
func (c *conn) enter(p phase) {
	if c.state.Swap(c.listener.clock.Load()<<3|int64(p))&interrupted == 0 {
		return
	}
	c.deadlines.Lock()
	defer c.deadlines.Unlock()
	_ = c.SetReadDeadline(time.Time{}) // fails only if it is closed already
}

func (c *conn) awaitRequest() {
	c.metered = false
	c.enter(idle)
}

// interrupt fails the read that is waiting, unless the connection has left the
// state that was seen. Unlike closing, it lets a request that has just been read
// get its answer.
func (c *conn) interrupt(seen state) {
	c.deadlines.Lock()
	defer c.deadlines.Unlock()
	if c.state.CompareAndSwap(int64(seen), int64(seen|interrupted)) {
		_ = c.SetReadDeadline(time.Unix(1, 0)) // fails only if it is closed already
	}
}

func (c *conn) Read(p []byte) (int, error) {
	switch state(c.state.Load()).phase() {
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
	defer c.writing.Store(0)
	for written < len(p) {
		c.writing.Store(c.listener.clock.Load())
		n, err := c.Conn.Write(p[written:min(written+piece, len(p))])
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c *conn) Close() error {
	c.listener.forget(c)
	return c.Conn.Close()
}
