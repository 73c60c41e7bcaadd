package store

import (
	"context"
	"database/sql/driver"
	"time"
)

// endPatience is how long the end of a transaction may outlast its context.
const endPatience = 3 * time.Second

// mysqlTx replaces the driver's transaction, whose end watches no context. On a
// silent server that would keep a stopping process for the whole read timeout.
type mysqlTx struct {
	ctx  context.Context
	conn driver.ExecerContext
}

func (c *primaryConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if _, err := c.driverConn.BeginTx(ctx, options); err != nil {
		return nil, err
	}
	return mysqlTx{ctx, c.driverConn}, nil
}

func (tx mysqlTx) Commit() error { return tx.end("COMMIT") }

func (tx mysqlTx) Rollback() error { return tx.end("ROLLBACK") }

// end gives up by closing the connection. The outcome of a commit is then unknown.
func (tx mysqlTx) end(statement string) error {
	ctx, giveUp := context.WithCancel(context.WithoutCancel(tx.ctx))
	defer giveUp()
	defer context.AfterFunc(tx.ctx, func() { time.AfterFunc(endPatience, giveUp) })()
	_, err := tx.conn.ExecContext(ctx, statement, nil)
	return err
}
