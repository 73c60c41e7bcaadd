package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const sweepInterval = 250 * time.Millisecond

// listener bounds connections, and outlives every error but being closed.
type listener struct {
	net.Listener
	// secure and tls are nil unless the server has a TLS port too.
	secure   net.Listener
	tls      *tls.Config
	cfg      Config
	limit    int
	stopping chan struct{}
	// clock counts sweeps, from 1. It stands still while the process is frozen,
	// which is no client's fault.
	clock    atomic.Int64
	unlisted *unlistedProxy

	mu    sync.Mutex // guards conns
	conns map[*conn]struct{}
}

func newListener(cfg Config) *listener {
	l := &listener{Listener: cheapAccepts(cfg.Listener), cfg: cfg, stopping: make(chan struct{}), conns: map[*conn]struct{}{}}
	// Clients must not take the descriptors that the database and the spool need.
	files := openFileLimit()
	l.limit = max(min(cfg.MaxConnections, files-min(files/2, 512)), 1)
	l.clock.Store(1)
	l.unlisted = newUnlistedProxy(cfg)
	return l
}

// Close closes both ports.
func (l *listener) Close() error {
	if l.secure != nil {
		_ = l.secure.Close() // fails only if it is closed already
	}
	return l.Listener.Close()
}

// next waits for a connection to one of the ports, and returns nil once that is closed.
func (l *listener) next(port net.Listener) *conn {
	for complained := false; ; complained = true {
		err := errors.New("too many connections")
		if l.count() < l.limit {
			var accepted net.Conn
			if accepted, err = port.Accept(); err == nil {
				return l.adopt(accepted)
			}
		}
		if errors.Is(err, net.ErrClosed) || l.isStopping() {
			return nil
		}
		if !complained {
			l.cfg.Log.Debug("making room for new connections", "reason", err)
		}
		l.sweep(true)
		time.Sleep(10 * time.Millisecond)
	}
}

func (l *listener) adopt(accepted net.Conn) *conn {
	c := &conn{Conn: accepted, listener: l}
	if addr, ok := accepted.RemoteAddr().(*net.TCPAddr); ok {
		c.peer = addr.AddrPort().Addr().Unmap().WithZone("")
		c.trusted = contains(l.cfg.TrustedProxies, c.peer)
	}
	c.enter(receiving)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[c] = struct{}{}
	return c
}

func (l *listener) forget(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, c)
}

func (l *listener) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

func (l *listener) isStopping() bool {
	select {
	case <-l.stopping:
		return true
	default:
		return false
	}
}

// watch sweeps until ctx ends.
func (l *listener) watch(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			l.clock.Add(1)
			l.sweep(l.isStopping())
		}
	}
}

// sweep ends the waits that have gone on too long. When pressed, because the
// server is full or stopping, it has little patience with clients that are not
// in the middle of a request.
func (l *listener) sweep(pressed bool) {
	patience := [...]time.Duration{receiving: l.cfg.ClientTimeout, reading: l.cfg.ClientTimeout, idle: l.cfg.IdleTimeout}
	if pressed {
		patience[idle], patience[receiving] = 0, min(time.Second, l.cfg.ClientTimeout)
	}
	now := l.clock.Load()
	waited := func(since int64) time.Duration { return time.Duration(now-since) * sweepInterval }
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.conns {
		if seen := state(c.state.Load()); seen.phase() != handling && waited(seen.since()) > patience[seen.phase()] {
			c.interrupt(seen)
		}
		if since := c.writing.Load(); since != 0 && waited(since) > 3*l.cfg.ClientTimeout {
			_ = c.SetWriteDeadline(time.Unix(1, 0)) // fails only if it is closed already
		}
	}
}
