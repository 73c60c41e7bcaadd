package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/problem"
)

// Scrub leaves nothing that was overwritten or deleted in a SQLite file or in its
// write-ahead log. It writes the file anew, which other writers wait for; readers
// do not. secure_delete would miss the copies that a page split leaves behind, and
// all that was freed before it was set. On MySQL it does nothing.
func (db DB) Scrub(ctx context.Context) (err error) {
	if db.Server.mysql {
		return nil
	}
	conn, err := db.Server.writer.Connx(ctx)
	if err != nil {
		return classify(err)
	}
	defer conn.Close()
	var patience int
	if err := conn.GetContext(ctx, &patience, "PRAGMA busy_timeout"); err != nil {
		return classify(err)
	}
	// The copy is as large as the file, so it must not be made in memory. Writers wait
	// as long as a checkpoint does.
	defer func() {
		_, restoring := conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = ", patience))
		err = errors.Join(err, classify(restoring))
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA temp_store = FILE; PRAGMA busy_timeout = 1000"); err != nil {
		return classify(err)
	}
	// Otherwise each attempt during a long read would add a copy of the file to the log.
	if err := db.emptyLog(ctx, conn); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "VACUUM"); err != nil {
		return fmt.Errorf("rewrite %s: %w", db, classify(err))
	}
	return db.emptyLog(ctx, conn)
}

func (db DB) emptyLog(ctx context.Context, conn *sqlx.Conn) error {
	var busy, pages, moved int
	if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil {
		return fmt.Errorf("empty the log of %s: %w", db, classify(err))
	}
	if busy != 0 {
		return problem.Outage("the database", fmt.Errorf("a long read, such as a backup, holds the log of %s", db))
	}
	return nil
}
