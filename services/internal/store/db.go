package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/problem"
)

// DB runs statements on one schema, inside a transaction or outside one. It is
// a small value, to be passed by copy.
//
// Errors that mean that the server did not answer are problem.Unavailable. The
// outcome of a write that fails that way is unknown.
type DB struct {
	// Index is the shard's number, or -1 for the control schema.
	Index  int
	Server *Server
	// Schema is the name of the MySQL schema, and empty on SQLite.
	Schema string

	store     *Store
	qualifier string         // what "$." stands for
	tx        *sqlx.Tx       // nil outside a transaction
	stale     bool           // reads may go to the replica
	wrote     *bool          // whether tx has changed a row
	outboxes  map[int]outbox // what tx has yet to write, by shard
	urgent    bool
	unheld    bool
	untimed   bool // a transaction's statements may take any time
}

// String names the schema and its server, for messages.
func (db DB) String() string {
	if db.Index < 0 {
		return "the control schema on " + db.Server.Name
	}
	return fmt.Sprintf("shard %d on %s", db.Index, db.Server.Name)
}

// Replica returns a DB whose reads may lag, for lists, statistics and exports.
// It reads from the primary when there is no replica, or it is silent or behind.
func (db DB) Replica() DB {
	db.stale = true
	return db
}

// Urgent returns a DB that reads on a connection of its own. It is for the
// follower of the change logs, which must not queue behind slow queries.
func (db DB) Urgent() DB {
	db.urgent = true
	return db
}

// Unheld returns a DB whose Exec also works on a server that has gone back in
// time. It is for notes about that, which are no part of anyone's data.
func (db DB) Unheld() DB {
	db.unheld = true
	return db
}

// With returns other inside db's transaction. Both must be on one server.
func (db DB) With(other DB) DB {
	if db.Server != other.Server {
		panic("store: a transaction cannot span servers")
	}
	other.tx, other.wrote, other.outboxes = db.tx, db.wrote, db.outboxes
	return other
}

// Qualify replaces each "$." in query with db's schema. Only a statement that
// spans several schemas of a server needs to call it.
func (db DB) Qualify(query string) string {
	return strings.ReplaceAll(query, "$.", db.qualifier)
}

// Exec runs a statement and returns the number of rows it changed. MySQL does
// not count a row that an update leaves as it was; SQLite does.
func (db DB) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	var conn sqlx.ExecerContext = db.Server.writer
	if db.tx != nil {
		conn = db.tx
	} else if err := db.Held(); err != nil && !db.unheld {
		return 0, err
	}
	defer db.observe(ctx, query, time.Now())
	return db.changed(conn.ExecContext(ctx, db.Qualify(query), args...))
}

// changed takes the outcome of a statement, and notes whether the transaction has written.
func (db DB) changed(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, classify(err)
	}
	changed, err := result.RowsAffected()
	if changed > 0 && db.tx != nil {
		*db.wrote = true
	}
	return changed, err
}

// Get scans one row into dest. It returns sql.ErrNoRows if there is none.
func (db DB) Get(ctx context.Context, dest any, query string, args ...any) error {
	release, err := db.read(ctx, query, func(ctx context.Context, conn sqlx.QueryerContext) error {
		return sqlx.GetContext(ctx, conn, dest, db.Qualify(query), args...)
	})
	release()
	if IsMissing(err) {
		return cmp.Or(db.Held(), err)
	}
	return err
}

// Select scans every row into the slice that dest points to.
func (db DB) Select(ctx context.Context, dest any, query string, args ...any) error {
	release, err := db.read(ctx, query, func(ctx context.Context, conn sqlx.QueryerContext) error {
		return sqlx.SelectContext(ctx, conn, dest, db.Qualify(query), args...)
	})
	release()
	return err
}

// Each calls scan for every row. It holds a connection meanwhile, so scan must
// be quick and must run no statement.
func (db DB) Each(ctx context.Context, scan func(*sqlx.Rows) error, query string, args ...any) error {
	var rows *sqlx.Rows
	release, err := db.read(ctx, query, func(ctx context.Context, conn sqlx.QueryerContext) (err error) {
		rows, err = conn.QueryxContext(ctx, db.Qualify(query), args...)
		return err
	})
	defer release()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return classify(err)
		}
	}
	return classify(rows.Err())
}

// read chooses where to run a query. Call release once its rows have been read.
func (db DB) read(ctx context.Context, query string, run func(context.Context, sqlx.QueryerContext) error) (release func(), err error) {
	defer db.observe(ctx, query, time.Now())
	var conn sqlx.QueryerContext = db.Server.reader
	switch replica := db.Server.replica; {
	case db.tx != nil:
		conn = db.tx
	case db.urgent:
		conn = db.Server.urgent
	case db.stale && replica != nil:
		bound, release := replica.bind(ctx)
		// After any failure the primary is asked, which also has the newest
		// columns and rows.
		if run(bound, replica.pool) == nil {
			return release, nil
		}
		release()
	}
	return func() {}, classify(run(ctx, conn))
}

// observe logs a slow statement without its arguments, which may be secret.
func (db DB) observe(ctx context.Context, query string, start time.Time) {
	db.store.queries.Inc()
	limit := db.store.cfg.SlowQuery
	if took := time.Since(start); limit > 0 && took >= limit {
		db.store.slow.Inc()
		text := strings.Join(strings.Fields(query[:min(len(query), 400)]), " ")
		level := slog.LevelWarn
		if db.untimed {
			level = slog.LevelDebug
		}
		db.store.cfg.Log.Log(ctx, level, "slow query", "server", db.Server.Name, "shard", db.Index, "took", took, "query", text)
	}
}

const txAttempts = 8

// Tx runs fn in a transaction, and commits if it returns nil. After a deadlock
// fn runs again, so it must not keep state from an earlier try. Inside fn use
// only the DB that it is given: SQLite has one writing connection. Tx on a DB
// that is already in a transaction just calls fn.
func (db DB) Tx(ctx context.Context, fn func(tx DB) error) error {
	if db.tx != nil {
		return fn(db)
	}
	if err := db.Held(); err != nil {
		return err
	}
	pool := db.Server.writer
	if db.untimed && db.Server.mysql {
		pool = db.Server.untimed
	}
	for attempt := 1; ; attempt++ {
		err := db.attempt(ctx, pool, nil, fn)
		if !isDeadlock(err) {
			return err
		}
		if attempt == txAttempts {
			return problem.Outage("the database", err)
		}
		time.Sleep(rand.N(time.Duration(attempt) * 5 * time.Millisecond))
	}
}

// Snapshot runs fn in a read-only transaction that sees one moment of db's
// server, and blocks no writer.
func (db DB) Snapshot(ctx context.Context, fn func(tx DB) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.Server.mysql {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.attempt(ctx, db.Server.reader, options, fn)
}

func (db DB) attempt(ctx context.Context, pool *sqlx.DB, options *sql.TxOptions, fn func(tx DB) error) error {
	tx, err := pool.BeginTxx(ctx, options)
	if err != nil {
		return classify(err)
	}
	defer tx.Rollback()
	db.tx, db.wrote, db.outboxes = tx, new(bool), map[int]outbox{}
	if err := fn(db); err != nil {
		return err
	}
	if err := db.writeOutbox(ctx); err != nil {
		return err
	}
	committed, err := db.countCommit(ctx)
	if err != nil {
		return err
	}
	defer db.observe(ctx, "COMMIT", time.Now())
	if err := tx.Commit(); err != nil {
		return classify(err)
	}
	committed()
	return nil
}
