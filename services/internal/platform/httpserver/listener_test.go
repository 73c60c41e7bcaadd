package httpserver

import (
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"
)

// pausedConn stops the sweep between its look at a connection and its deadline.
type pausedConn struct {
	net.Conn
	reached, resume chan struct{}
}

func (c pausedConn) SetReadDeadline(deadline time.Time) error {
	if !deadline.IsZero() {
		close(c.reached)
		<-c.resume
	}
	return c.Conn.SetReadDeadline(deadline)
}

// idleConn returns a connection that has been idle for one sweep, and whose client
// sends a byte to whoever reads.
func idleConn(t *testing.T, cfg Config, wrap func(net.Conn) net.Conn) *conn {
	ours, theirs := net.Pipe()
	t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
	go func() { _, _ = theirs.Write([]byte("b")) }()
	cfg.MaxConnections, cfg.ClientTimeout = 1, time.Hour
	c := newListener(cfg).adopt(wrap(ours))
	c.awaitRequest()
	c.listener.clock.Add(1)
	return c
}

func unwrapped(c net.Conn) net.Conn { return c }

func readBody(c *conn) error {
	c.enter(handling)
	_, err := c.Read(make([]byte, 1))
	return err
}

func TestARequestThatBeginsAfterTheSweepLookedKeepsItsBody(t *testing.T) {
	c := idleConn(t, Config{}, unwrapped)
	seen := state(c.state.Load())
	c.enter(receiving)
	c.interrupt(seen)
	if err := readBody(c); err != nil {
		t.Error(err)
	}
}

func TestARequestThatBeginsWhileTheSweepInterruptsKeepsItsBody(t *testing.T) {
	paused := pausedConn{reached: make(chan struct{}), resume: make(chan struct{})}
	c := idleConn(t, Config{}, func(c net.Conn) net.Conn { paused.Conn = c; return paused })
	swept, begun := make(chan struct{}), make(chan struct{})
	go func() { c.listener.sweep(true); close(swept) }()
	<-paused.reached
	go func() { c.enter(receiving); close(begun) }()
	for state(c.state.Load()).phase() != receiving {
		time.Sleep(time.Millisecond)
	}
	close(paused.resume)
	<-swept
	<-begun
	if err := readBody(c); err != nil {
		t.Error(err)
	}
}

func TestAnIdleConnectionLastsForTheIdleTimeout(t *testing.T) {
	for idleFor, kept := range map[time.Duration]bool{610 * time.Second: true, 630 * time.Second: false} {
		c := idleConn(t, Config{IdleTimeout: 620 * time.Second}, unwrapped)
		c.listener.clock.Add(int64(idleFor / sweepInterval))
		c.listener.sweep(false)
		if _, err := c.Read(make([]byte, 1)); (err == nil) != kept {
			t.Errorf("after %s: %v", idleFor, err)
		}
	}
}

func TestOnlyASteadyFlowOfForwardedHeadersSuggestsAProxy(t *testing.T) {
	for peer, logged := range map[string]string{"10.0.0.7": "peer=10.0.0.7", "203.0.113.9": "a public address"} {
		var log strings.Builder
		u, now := newUnlistedProxy(Config{Log: slog.New(slog.NewTextHandler(&log, nil))}), time.Now()
		for _, c := range []struct {
			gap       time.Duration
			suspected bool
		}{{time.Minute, false}, {time.Second, true}, {time.Minute, false}} {
			for range 100 {
				now = now.Add(c.gap)
				u.note(netip.MustParseAddr(peer), now)
			}
			if u.suspected(now) != c.suspected {
				t.Errorf("one request every %s: suspected is %v", c.gap, !c.suspected)
			}
		}
		if strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), logged) {
			t.Errorf("the log is %q", log.String())
		}
	}
}
