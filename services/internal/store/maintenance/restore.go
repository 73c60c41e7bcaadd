package maintenance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/backupfile"
)

// Verify reads a whole backup, and returns an error unless it can be restored.
func Verify(ctx context.Context, r io.Reader) (backupfile.Header, Contents, error) {
	in, err := openBackup(r)
	if err != nil {
		return backupfile.Header{}, nil, err
	}
	contents := Contents{}
	err = in.Each(func(t *backupfile.Table, _ backupfile.Row) error {
		contents[t.Name]++
		return ctx.Err()
	})
	return in.Header, contents, err
}

func openBackup(r io.Reader) (*backupfile.Reader, error) {
	in, err := backupfile.NewReader(r)
	if err == nil && in.Header.Schema > store.SchemaVersion {
		err = fmt.Errorf("the backup was written by a newer Hopline (schema version %d; this program knows %d): upgrade this program",
			in.Header.Schema, store.SchemaVersion)
	}
	return in, err
}

// Restore fills an empty store, of either engine and any number of shards, from
// a backup that has passed Verify. If it fails it empties the store again. The
// store keeps its own id and epochs, so nothing that was cached of the original
// is believed. It must be opened anew afterwards, because its secret changes.
func Restore(ctx context.Context, s *store.Store, r io.Reader) error {
	in, err := openBackup(r)
	if err != nil {
		return err
	}
	if err := requireEmpty(ctx, s); err != nil {
		return err
	}
	if err = identify(ctx, s, store.Restoring); err == nil {
		err = fill(ctx, s, in)
	}
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		if undoErr := empty(ctx, s); undoErr != nil {
			return fmt.Errorf("%w; remove the partly restored data, which could not be undone: %w", err, undoErr)
		}
	}
	return errors.Join(err, identify(ctx, s, s.Installation.ID))
}

func requireEmpty(ctx context.Context, s *store.Store) error {
	return eachTable(ctx, s, func(db store.DB, t table) error {
		var found []int
		if err := db.Select(ctx, &found, "SELECT 1 FROM $."+t.name+" LIMIT 1"); err != nil || len(found) == 0 {
			return err
		}
		return fmt.Errorf("%s is not empty, and a restore overwrites nothing: give a new --data folder, or a new database name in --mysql", describe(db))
	})
}

func eachTable(ctx context.Context, s *store.Store, visit func(store.DB, table) error) error {
	for _, db := range slices.Backward(schemas(s)) {
		tables, err := dataTables(ctx, db)
		if err != nil {
			return err
		}
		for _, t := range tables {
			if err := visit(db, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func identify(ctx context.Context, s *store.Store, installation string) error {
	for _, shard := range s.Shards() {
		if _, err := shard.Exec(ctx, "UPDATE $.shard_identity SET installation = ?", installation); err != nil {
			return fmt.Errorf("%s: %w", describe(shard), err)
		}
	}
	return nil
}

func empty(ctx context.Context, s *store.Store) error {
	for _, shard := range s.Shards() {
		if err := truncate(ctx, shard, "routes"); err != nil {
			return err
		}
		if err := rebuildRouteLog(ctx, shard); err != nil {
			return err
		}
	}
	return eachTable(ctx, s, func(db store.DB, t table) error { return truncate(ctx, db, t.name) })
}

func truncate(ctx context.Context, db store.DB, table string) error {
	verb := "DELETE FROM"
	if onMySQL(db) {
		verb = "TRUNCATE TABLE"
	}
	_, err := db.Exec(ctx, verb+" $."+table)
	return err
}

func fill(ctx context.Context, s *store.Store, in *backupfile.Reader) error {
	l, err := newLoader(ctx, s)
	if err != nil {
		return err
	}
	if err := in.Each(func(t *backupfile.Table, row backupfile.Row) error { return l.add(ctx, t, row) }); err != nil {
		return err
	}
	if err := l.flush(ctx); err != nil {
		return err
	}
	return s.Change(ctx, func(tx store.DB) error {
		// An answer from after the start may name a link that the backup lacks.
		if _, err := tx.Exec(ctx, "DELETE FROM $.requests WHERE created_at >= ?", in.Header.Started.UnixMilli()); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "UPDATE $.installation SET secret = ?", in.Header.Secret); err != nil {
			return err
		}
		return noteLoss(ctx, tx, time.Since(in.Header.Started).Abs()+clockError)
	})
}
