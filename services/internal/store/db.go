package store

import (
	"context"
	"database/sql"
	"fmt"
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
	qualifier string   // what "$." stands for
	tx        *sqlx.Tx // nil outside a transaction
	stale     bool     // reads may go to the replica
	urgent    bool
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
// It reads from the primary when there is no replica or it does not answer.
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

// With returns other inside db's transaction. Both must be on one server.
func (db DB) With(other DB) DB {
	if db.Server != other.Server {
		panic("store: a transaction cannot span servers")
	}
	other.tx = db.tx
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
	}
	defer db.observe(ctx, query, time.Now())
	result, err := conn.ExecContext(ctx, db.Qualify(query), args...)
	if err != nil {
		return 0, classify(err)
	}
	return result.RowsAffected()
}

// Get scans one row into dest. It returns sql.ErrNoRows if there is none.
func (db DB) Get(ctx context.Context, dest any, query string, args ...any) error {
	return db.read(ctx, query, func(conn sqlx.QueryerContext) error {
		return sqlx.GetContext(ctx, conn, dest, db.Qualify(query), args...)
	})
}

// Select scans every row into the slice that dest points to.
func (db DB) Select(ctx context.Context, dest any, query string, args ...any) error {
	return db.read(ctx, query, func(conn sqlx.QueryerContext) error {
		return sqlx.SelectContext(ctx, conn, dest, db.Qualify(query), args...)
	})
}

// Each calls scan for every row. It holds a connection meanwhile, so scan must
// be quick and must run no statement.
func (db DB) Each(ctx context.Context, scan func(*sqlx.Rows) error, query string, args ...any) error {
	var rows *sqlx.Rows
	err := db.read(ctx, query, func(conn sqlx.QueryerContext) (err error) {
		rows, err = conn.QueryxContext(ctx, db.Qualify(query), args...)
		return err
	})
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

func (db DB) read(ctx context.Context, query string, run func(sqlx.QueryerContext) error) error {
	defer db.observe(ctx, query, time.Now())
	if db.tx != nil {
		return classify(run(db.tx))
	}
	if db.urgent {
		return classify(run(db.Server.urgent))
	}
	if db.stale && db.Server.replica != nil {
		if err := classify(run(db.Server.replica)); !problem.Is(err, problem.Unavailable) {
			return err
		}
	}
	return classify(run(db.Server.reader))
}

// observe logs a slow statement without its arguments, which may be secret.
func (db DB) observe(ctx context.Context, query string, start time.Time) {
	db.store.queries.Inc()
	limit := db.store.cfg.SlowQuery
	if took := time.Since(start); limit > 0 && took >= limit {
		db.store.slow.Inc()
		text := strings.Join(strings.Fields(query[:min(len(query), 400)]), " ")
		db.store.cfg.Log.WarnContext(ctx, "slow query", "server", db.Server.Name, "shard", db.Index, "took", took, "query", text)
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
	db.tx = tx
	if err := fn(db); err != nil {
		return err
	}
	defer db.observe(ctx, "COMMIT", time.Now())
	return classify(tx.Commit())
}
