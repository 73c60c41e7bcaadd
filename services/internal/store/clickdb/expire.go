package clickdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
)

const (
	// expirySlice is how many rows one transaction deletes.
	expirySlice = 500
	// KeptClicks is the number of clicks from which a link is given a tree
	// before its rows expire. Fewer make no chart worth its storage.
	KeptClicks = 10
)

// GroupIDs lists the groups of a shard that have had a request.
func GroupIDs(ctx context.Context, db store.DB) (ids []int64, err error) {
	err = db.Select(ctx, &ids, "SELECT group_id FROM $.click_groups ORDER BY group_id")
	return ids, err
}

// ExpireRows does one short transaction's worth of deleting a group's rows from
// the buckets that end by `before`. Call it again while it reports more.
func ExpireRows(ctx context.Context, db store.DB, groupID, before int64) (deleted int64, more bool, err error) {
	before = floor(before)
	if oldest, err := oldestRows(ctx, db, groupID, before, 1); err != nil || len(oldest) == 0 {
		return 0, false, err
	}
	err = db.Tx(ctx, func(tx store.DB) (err error) {
		deleted, err = expireRows(ctx, tx, groupID, before)
		return err
	})
	return deleted, err == nil, err
}

type rowKey struct {
	At     int64 `db:"at"`
	Seq    int64 `db:"seq"`
	LinkID int64 `db:"link_id"`
}

func oldestRows(ctx context.Context, db store.DB, groupID, before int64, limit int) (keys []rowKey, err error) {
	from, args := fromLog(db, groupID, 0, Span{0, before})
	err = db.Select(ctx, &keys, "SELECT at, seq, link_id"+from+" ORDER BY at, seq LIMIT ?", append(args, limit)...)
	return keys, err
}

func expireRows(ctx context.Context, tx store.DB, groupID, before int64) (deleted int64, err error) {
	head, err := lockHead(ctx, tx, groupID)
	if err != nil {
		return 0, err
	}
	keys, err := oldestRows(ctx, tx, groupID, before, expirySlice)
	if err != nil || len(keys) == 0 {
		return 0, err
	}
	left, err := keepHistories(ctx, tx, &head, keys)
	if err != nil {
		return 0, err
	}
	if left == 0 {
		last := keys[len(keys)-1]
		head.ExpiredBefore = max(head.ExpiredBefore, ceiling(last.At+1))
		deleted, err = tx.Exec(ctx, "DELETE FROM $.click_log WHERE group_id = ? AND at >= ? AND at <= ? AND (at < ? OR seq <= ?)",
			groupID, keys[0].At, last.At, last.At, last.Seq)
		if err != nil {
			return 0, err
		}
	}
	return deleted, saveHead(ctx, tx, &head)
}

// keepHistories starts the trees that are due before these rows go, and
// returns how many are still due.
func keepHistories(ctx context.Context, tx store.DB, head *Head, keys []rowKey) (left int, err error) {
	ids := make([]int64, len(keys))
	for i, key := range keys {
		ids[i] = key.LinkID
	}
	links, err := loadLinkStates(ctx, tx, head.GroupID, ids)
	if err != nil {
		return 0, err
	}
	var due []*linkState
	for _, l := range links {
		if l.tree == 0 && l.counted >= KeptClicks {
			due = append(due, l)
		}
	}
	if left, err = startTrees(ctx, tx, head, due, maxTreeStartRows); err != nil {
		return 0, err
	}
	return left, grow(ctx, tx, head, nil, links)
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
