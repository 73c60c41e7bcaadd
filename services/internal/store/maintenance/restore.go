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
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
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
	if err != nil {
		return nil, err
	}
	if in.Header.Schema > store.SchemaVersion {
		return nil, fmt.Errorf("the backup was written by a newer Hopline (schema version %d; this program knows %d): upgrade this program",
			in.Header.Schema, store.SchemaVersion)
	}
	return in, nil
}

// Restore fills an empty store, of either engine and any number of shards, from
// a backup that has passed Verify. If it fails it empties the store again. The
// store keeps its own id and epochs, so nothing that was cached of the original
// is believed. Nothing else may use it meanwhile.
func Restore(ctx context.Context, s *store.Store, r io.Reader) error {
	in, err := openBackup(r)
	if err != nil {
		return err
	}
	if err := requireEmpty(ctx, s); err != nil {
		return err
	}
	err = fill(ctx, s, in)
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		if undoErr := reset(ctx, s, store.SchemaVersion); undoErr != nil {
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
		return fmt.Errorf("%s is not empty, and a restore overwrites nothing: give a new --data folder, or a new database name in --mysql", db)
	})
}

func eachTable(ctx context.Context, s *store.Store, visit func(store.DB, table) error) error {
	for _, db := range slices.Backward(s.Schemas()) {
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
			return fmt.Errorf("%s: %w", shard, err)
		}
	}
	return nil
}

// identityTables say which installation a schema belongs to, and outlast a reset.
var identityTables = []string{"installation", "shards", "shard_identity", "log_heads"}

// reset leaves the store with the empty tables of a version.
func reset(ctx context.Context, s *store.Store, version int) error {
	for _, db := range s.Schemas() {
		tables, err := allTables(ctx, db)
		if err != nil {
			return err
		}
		for _, t := range tables {
			if slices.Contains(identityTables, t.name) {
				continue
			}
			if _, err := db.Exec(ctx, "DROP TABLE $."+t.name); err != nil {
				return fmt.Errorf("%s: %w", db, err)
			}
		}
	}
	if err := (store.Migration{Schemas: s.Schemas(), Version: version, Empty: true}).Run(ctx); err != nil {
		return err
	}
	for _, shard := range s.Shards() {
		if err := rebuildRouteLog(ctx, shard); err != nil {
			return err
		}
	}
	return nil
}

// fill loads a backup into the tables of its own version, and then upgrades
// them as it would the installation that the backup was taken from.
func fill(ctx context.Context, s *store.Store, in *backupfile.Reader) error {
	if err := identify(ctx, s, store.Restoring); err != nil {
		return err
	}
	if in.Header.Schema < store.SchemaVersion {
		if err := reset(ctx, s, in.Header.Schema); err != nil {
			return err
		}
	}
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
	if err := s.Change(ctx, func(tx store.DB) error { return adopt(ctx, tx, in.Header) }); err != nil {
		return err
	}
	s.Installation.Secret = in.Header.Secret
	if err := (store.Migration{Schemas: s.Schemas(), Version: store.SchemaVersion}).Run(ctx); err != nil {
		return err
	}
	for _, shard := range s.Shards() {
		if err := clickdb.RebuildWorkspaces(ctx, shard); err != nil {
			return fmt.Errorf("sum up the workspaces of %s: %w", shard, err)
		}
	}
	if err := deliverydb.NoteRestore(ctx, s.Control()); err != nil {
		return err
	}
	// A group that was deleted during the backup is still open in its shard.
	return groupdb.Reconcile(ctx, s)
}

// adopt makes the control schema carry on from a backup.
func adopt(ctx context.Context, tx store.DB, header backupfile.Header) error {
	// An answer from after the start may name a link that the backup lacks.
	if _, err := tx.Exec(ctx, "DELETE FROM $.requests WHERE created_at >= ?", header.Started.UnixMilli()); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "UPDATE $.installation SET secret = ?", header.Secret); err != nil {
		return err
	}
	return noteLoss(ctx, tx, time.Since(header.Started).Abs()+clockError)
}
