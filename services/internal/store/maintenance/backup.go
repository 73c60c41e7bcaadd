package maintenance

import (
	"context"
	"io"
	"time"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/backupfile"
)

// Contents counts the rows of a backup by table.
type Contents map[string]int64

// Backup writes the installation to w. It blocks no work but a shard move or
// another backup, and waits for one that is under way.
//
// Each shard is read at one moment, and a group lies within one shard, so its
// links, clicks and totals agree. The control schema is read last, so that it
// has every group, domain and number that the shards refer to.
func Backup(ctx context.Context, s *store.Store, w io.Writer) (contents Contents, err error) {
	err = withShardsInPlace(ctx, s, func() error {
		contents, err = writeBackup(ctx, s, w)
		return err
	})
	return contents, err
}

func writeBackup(ctx context.Context, s *store.Store, w io.Writer) (Contents, error) {
	out, err := backupfile.NewWriter(w, backupfile.Header{Schema: store.SchemaVersion, Started: time.Now().UTC(), Secret: s.Installation.Secret})
	if err != nil {
		return nil, err
	}
	contents := Contents{}
	for _, db := range s.Schemas() {
		if err := snapshot(ctx, db, func(tx store.DB) error { return dump(ctx, tx, out, contents) }); err != nil {
			return nil, err
		}
	}
	return contents, out.Close()
}

func dump(ctx context.Context, tx store.DB, out *backupfile.Writer, contents Contents) error {
	tables, err := dataTables(ctx, tx)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if err := out.Table(backupfile.Table{Name: t.name, Sharded: tx.Index >= 0, Columns: t.columnNames()}); err != nil {
			return err
		}
		err := t.each(ctx, tx, func(row []any) error {
			contents[t.name]++
			return out.Row(row)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
