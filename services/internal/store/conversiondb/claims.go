package conversiondb

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/store"
)

// Claim settles what each of at most MaxBatch ids is credited to: the source that was
// asked for first. A claim whose conversion never followed needs no repair, since a
// repeat completes it.
func Claim(ctx context.Context, control store.DB, asked map[string]conversion.Source) (settled map[string]conversion.Source, err error) {
	ids := slices.Sorted(maps.Keys(asked))
	var values []any
	for _, id := range ids {
		s := asked[id]
		values = append(values, id, s.GroupID, s.LinkID, s.Variant, int64(s.Nonce), s.ClickedAt)
	}
	err = control.Tx(ctx, func(tx store.DB) error {
		list, args := store.In(ids)
		_, err := tx.Exec(ctx, "DELETE FROM $.conversion_claims WHERE id IN "+list+
			" AND (SELECT g.deleted_at FROM $.link_groups g WHERE g.id = conversion_claims.group_id) <> 0", args...)
		if err != nil {
			return err
		}
		if _, err := tx.Insert(ctx, "conversion_claims", "id, "+sourceColumns, values, tx.KeepExisting("id")); err != nil {
			return err
		}
		settled, err = Claims(ctx, tx, ids...)
		return err
	})
	return settled, err
}

// Claims returns the sources of those ids that have been claimed.
func Claims(ctx context.Context, control store.DB, ids ...string) (map[string]conversion.Source, error) {
	sources := map[string]conversion.Source{}
	list, args := store.In(ids)
	return sources, control.Each(ctx, func(rows *sqlx.Rows) error {
		var id string
		var s conversion.Source
		err := rows.Scan(&id, &s.GroupID, &s.LinkID, &s.Variant, &s.Nonce, &s.ClickedAt)
		sources[id] = s
		return err
	}, "SELECT id, "+sourceColumns+" FROM $.conversion_claims WHERE id IN "+list, args...)
}

// DropClaims frees the ids that were claimed for a lost link.
func DropClaims(ctx context.Context, control store.DB, groupID, linkID int64) error {
	_, err := control.Exec(ctx, "DELETE FROM $.conversion_claims WHERE group_id = ? AND link_id = ?", groupID, linkID)
	return err
}
