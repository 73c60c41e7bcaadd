package delivery

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
)

// network stands between a client and the real broker, and fails on demand.
type network struct {
	// down refuses new connections and breaks the open ones.
	down atomic.Bool
	// silent lets requests through and loses the replies.
	silent atomic.Bool
	// loseAck breaks the next connection that carries a large request, once the
	// broker has answered it.
	loseAck atomic.Bool
}

var errDown = errors.New("the network is down")

func interpose(c *cluster) *network {
	n, dial := new(network), c.transport.Dial
	c.transport.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		if n.down.Load() {
			return nil, errDown
		}
		conn, err := dial(ctx, kind, address)
		if err != nil {
			return nil, err
		}
		return &faultyConn{Conn: conn, network: n}, nil
	}
	return n
}

type faultyConn struct {
	net.Conn
	network *network
	doomed  atomic.Bool
}

func (c *faultyConn) Write(b []byte) (int, error) {
	if c.network.down.Load() {
		return 0, errors.Join(errDown, c.Close())
	}
	if len(b) > 1000 && c.network.loseAck.CompareAndSwap(true, false) {
		c.doomed.Store(true)
	}
	return c.Conn.Write(b)
}

func (c *faultyConn) Read(b []byte) (int, error) {
	for {
		n, err := c.Conn.Read(b)
		if c.doomed.Load() || c.network.down.Load() {
			return 0, errors.Join(errDown, c.Close())
		}
		if err != nil || !c.network.silent.Load() {
			return n, err
		}
	}
}
