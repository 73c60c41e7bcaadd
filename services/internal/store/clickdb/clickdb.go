// Package clickdb stores the access log and the totals that are made from it.
package clickdb

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Span is the times from From up to but not including To, in Unix milliseconds.
type Span struct{ From, To int64 }

// AllTime returns the Span that holds every row.
func AllTime() Span { return Span{0, tally.EndOfTime.Start()} }

// Head is the state of one group's clicks.
type Head struct {
	GroupID int64 `db:"group_id"`
	// Seq is that of the last row added to the log.
	Seq int64 `db:"seq"`
	// LastAt is the latest time in the log.
	LastAt int64 `db:"last_at"`
	// Rows from before ExpiredBefore may be gone.
	ExpiredBefore int64        `db:"expired_before"`
	Newest        tally.Bucket `db:"newest"`
	Trees         int64        `db:"trees"`
}

const selectHeads = "SELECT group_id, seq, last_at, expired_before, newest, trees FROM $.click_groups"

// Heads returns the heads of those of the groups that have had a request.
func Heads(ctx context.Context, db store.DB, groupIDs []int64) (heads []Head, err error) {
	err = eachIn(ctx, db, selectHeads+" WHERE group_id IN ", nil, groupIDs, func(rows *sqlx.Rows) error {
		heads = append(heads, Head{})
		return rows.StructScan(&heads[len(heads)-1])
	})
	return heads, err
}

// lockHead makes every other writer of the group wait until tx ends.
func lockHead(ctx context.Context, tx store.DB, groupID int64) (head Head, err error) {
	query := selectHeads + " WHERE group_id = ?" + tx.ForUpdate()
	if err = tx.Get(ctx, &head, query, groupID); !store.IsMissing(err) {
		return head, err
	}
	if _, err = tx.Exec(ctx, "INSERT INTO $.click_groups (group_id) VALUES (?)"+tx.KeepExisting("seq"), groupID); err == nil {
		err = tx.Get(ctx, &head, query, groupID)
	}
	return head, err
}

func saveHead(ctx context.Context, tx store.DB, h *Head) error {
	_, err := tx.Exec(ctx, "UPDATE $.click_groups SET seq = ?, last_at = ?, expired_before = ?, newest = ?, trees = ? WHERE group_id = ?",
		h.Seq, h.LastAt, h.ExpiredBefore, int64(h.Newest), h.Trees, h.GroupID)
	return err
}

// maxIn stays below the 1,000 values from which MariaDB turns a list into a
// temporary table.
const maxIn = 900

// eachIn runs a query that ends in "IN " for any number of values, which
// follow args. It overwrites values.
func eachIn(ctx context.Context, db store.DB, query string, args []any, values []int64, scan func(*sqlx.Rows) error) error {
	slices.Sort(values)
	for chunk := range slices.Chunk(slices.Compact(values), maxIn) {
		list, listArgs := store.In(chunk)
		if err := db.Each(ctx, scan, query+list, slices.Concat(args, listArgs)...); err != nil {
			return err
		}
	}
	return nil
}
