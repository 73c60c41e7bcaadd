package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
)

// serverState is what a MySQL server says of its place among its replicas.
type serverState struct {
	Identity string `db:"server_identity"`
	// ReadOnly lists the settings that forbid writes, each "0" or "OFF" if it does not.
	ReadOnly string `db:"server_read_only"`
}

const serverStateColumns = `CONCAT_WS(' ', @@server_id, @@hostname, @@port) AS server_identity,
	CONCAT_WS(' ', @@global.read_only, @@global.innodb_read_only) AS server_read_only`

func (s serverState) readOnly() bool {
	for setting := range strings.FieldsSeq(s.ReadOnly) {
		if setting != "0" && setting != "OFF" {
			return true
		}
	}
	return false
}

var errReadOnly = errors.New("the server is read-only, so it may not be the primary")

// primary follows which server answers at an address. After a switchover, DNS or
// a proxy sends only new connections to the new primary, and the old one goes on
// answering the others with data that no longer changes. So all connections are
// given up once one of them shows a read-only server, or a different one.
type primary struct {
	// required refuses a read-only server. A backup may be taken from one.
	required atomic.Bool
	// generation rises when the connections made so far must not be used again.
	generation atomic.Int64

	mu       sync.Mutex // guards identity, and changes of generation
	identity string
}

// admit judges the server at the end of a connection, and returns the
// connection's generation.
func (p *primary) admit(state serverState) (generation int64, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state.readOnly() && p.required.Load() {
		if state.Identity == p.identity {
			p.generation.Add(1)
		}
		return 0, errReadOnly
	}
	if state.Identity != p.identity {
		p.identity = state.Identity
		p.generation.Add(1)
	}
	return p.generation.Load(), nil
}

// driverConn is what database/sql uses of the MySQL driver's connections.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// primaryConn is a connection that its pool drops when its generation has passed.
type primaryConn struct {
	driverConn
	primary    *primary
	generation int64
}

func (p *primary) adopt(ctx context.Context, conn driverConn) (driver.Conn, error) {
	rows, err := conn.QueryContext(ctx, "SELECT "+serverStateColumns, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	row := make([]driver.Value, 2)
	if err := rows.Next(row); err != nil {
		return nil, err
	}
	generation, err := p.admit(serverState{fmt.Sprintf("%s", row[0]), fmt.Sprintf("%s", row[1])})
	return &primaryConn{conn, p, generation}, err
}

// ResetSession is called each time that the connection is taken from its pool.
func (c *primaryConn) ResetSession(ctx context.Context) error {
	if c.generation != c.primary.generation.Load() {
		return driver.ErrBadConn
	}
	return c.driverConn.ResetSession(ctx)
}

// IsValid is called each time that the connection is given back.
func (c *primaryConn) IsValid() bool {
	return c.generation == c.primary.generation.Load() && c.driverConn.IsValid()
}
