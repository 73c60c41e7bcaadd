package clickdb

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// expirySlice is how many rows one transaction deletes.
const expirySlice = 500

// Expiry says what is too old to keep.
type Expiry struct {
	// Rows go if their bucket ends by this time, and Visitors if their day has a
	// lower number than this.
	Rows, Visitors int64
}

// DueGroups lists the groups of a shard that have something to expire.
func DueGroups(ctx context.Context, db store.DB, before Expiry) (groups []Scope, err error) {
	// Each subquery reads one row, at the start of the group's primary keys.
	err = db.Select(ctx, &groups, `SELECT workspace_id AS workspaceid, group_id AS groupid FROM $.click_groups g
		WHERE (SELECT l.at FROM $.click_log l WHERE l.group_id = g.group_id ORDER BY l.group_id, l.at LIMIT 1) < ?
		OR (SELECT v.day FROM $.click_visitors v WHERE v.group_id = g.group_id ORDER BY v.group_id, v.day LIMIT 1) < ?
		ORDER BY group_id`, floor(before.Rows), before.Visitors)
	return groups, err
}

// ExpireRows does one short transaction's worth of deleting a group's rows from
// the buckets that end by `before`. Every link keeps their totals. Call it again
// until it deletes none.
func ExpireRows(ctx context.Context, db store.DB, group Scope, before int64) (deleted int64, err error) {
	from, args := group.fromLog(db, Span{0, floor(before)})
	var due []int
	if err := db.Select(ctx, &due, "SELECT 1"+from+" LIMIT 1", args...); err != nil || len(due) == 0 {
		return 0, err
	}
	err = db.Tx(ctx, func(tx store.DB) error {
		return withWorkspaces(ctx, tx, []int64{group.WorkspaceID}, func(locked map[int64]workspace) error {
			head, err := lockHead(ctx, tx, group)
			if err != nil {
				return err
			}
			rows, err := queryRows(ctx, tx, from+" ORDER BY at, seq LIMIT ?", append(args, expirySlice))
			if err != nil {
				return err
			}
			deleted = int64(len(rows))
			return expire(ctx, tx, locked[group.WorkspaceID], head, rows)
		})
	})
	return deleted, err
}

// expire deletes the oldest rows of a locked group.
func expire(ctx context.Context, tx store.DB, w workspace, head *Head, rows []Row) error {
	if len(rows) == 0 {
		return nil // another process was quicker
	}
	if err := keepLeaves(ctx, tx, head.GroupID, rows); err != nil {
		return err
	}
	last := rows[len(rows)-1]
	_, err := tx.Exec(ctx, "DELETE FROM $.click_log WHERE group_id = ? AND at >= ? AND at <= ? AND (at < ? OR seq <= ?)",
		head.GroupID, rows[0].At, last.At, last.At, last.Seq)
	if err != nil {
		return err
	}
	head.ExpiredBefore = max(head.ExpiredBefore, ceiling(last.At+1))
	w.follow(head)
	return head.save(ctx, tx)
}

// keepLeaves adds to click_leaves those of rows whose link has no tree.
func keepLeaves(ctx context.Context, tx store.DB, groupID int64, rows []Row) error {
	ids := make([]int64, len(rows))
	for i := range rows {
		ids[i] = rows[i].LinkID
	}
	links, err := loadLinkStates(ctx, tx, groupID, ids)
	if err != nil {
		return err
	}
	kept := map[int64]tally.Leaves{}
	for i := range rows {
		r := &rows[i]
		if l := links[r.LinkID]; l == nil || l.tree != 0 || !r.counts() {
			continue
		}
		if kept[r.LinkID] == nil {
			kept[r.LinkID] = tally.Leaves{}
		}
		var b tally.Builder
		r.addTo(&b, FirstOnLink)
		kept[r.LinkID].Add(tally.BucketOf(r.At), b.Tally())
	}
	if err := addEarlierLeaves(ctx, tx, groupID, kept, Span{rows[0].At, rows[len(rows)-1].At}); err != nil {
		return err
	}
	var values []any
	for _, id := range slices.Sorted(maps.Keys(kept)) {
		for bucket, leaf := range kept[id] {
			values = append(values, groupID, id, int64(bucket), []byte(leaf))
		}
	}
	_, err = tx.Insert(ctx, "click_leaves", "group_id, link_id, bucket, tally", values,
		tx.Upsert("group_id, link_id, bucket", "tally = "+tx.Inserted("tally")))
	return err
}

// addEarlierLeaves adds to kept what is already stored in the buckets that span
// touches, since a bucket may expire in several slices.
func addEarlierLeaves(ctx context.Context, tx store.DB, groupID int64, kept map[int64]tally.Leaves, span Span) error {
	const query = "SELECT link_id, bucket, tally FROM $.click_leaves WHERE group_id = ? AND bucket >= ? AND bucket <= ? AND link_id IN "
	args := []any{groupID, int64(tally.BucketOf(span.From)), int64(tally.BucketOf(span.To))}
	return eachIn(ctx, tx, query, args, slices.Collect(maps.Keys(kept)), func(rows *sqlx.Rows) error {
		var linkID int64
		var bucket tally.Bucket
		var stored []byte
		if err := rows.Scan(&linkID, &bucket, &stored); err != nil {
			return err
		}
		leaf, err := tally.Parse(stored)
		kept[linkID].Add(bucket, leaf)
		return err
	})
}

// keptLeaves returns what is left of the expired rows of a link with no tree,
// in the buckets that start within span.
func keptLeaves(ctx context.Context, db store.DB, link Scope, span Span) (tally.Leaves, error) {
	leaves := tally.Leaves{}
	return leaves, db.Each(ctx, scanTally(func(bucket int64, t tally.Tally) { leaves[tally.Bucket(bucket)] = t }),
		"SELECT bucket, tally FROM $.click_leaves WHERE group_id = ? AND link_id = ? AND bucket >= ? AND bucket < ?",
		link.GroupID, link.LinkID, int64(tally.BucketOf(ceiling(span.From))), int64(tally.BucketOf(ceiling(span.To))))
}

// ExpireVisitors forgets some of those who visited a group before the day
// numbered `before`. Call it again while it reports more.
func ExpireVisitors(ctx context.Context, db store.DB, groupID, before int64) (more bool, err error) {
	var keys []struct{ Day, Visitor int64 }
	err = db.Select(ctx, &keys, "SELECT day, visitor FROM $.click_visitors WHERE group_id = ? AND day < ? ORDER BY day, visitor LIMIT ?",
		groupID, before, 4*expirySlice)
	if err != nil || len(keys) == 0 {
		return false, err
	}
	day, last := keys[0].Day, keys[0].Visitor
	for _, key := range keys {
		if key.Day == day {
			last = key.Visitor
		}
	}
	_, err = db.Exec(ctx, "DELETE FROM $.click_visitors WHERE group_id = ? AND day = ? AND visitor <= ?", groupID, day, last)
	return err == nil, err
}
