package campaigndb

import (
	"context"
	"encoding/json"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Exclusively runs fn while no other call does for that workspace, in any
// process, so that what fn has checked still holds when it starts a job. fn
// reaches a shard only through on.
//
// The lock is the workspace's row, since an import's groups lie on several
// servers. What fn writes to another server commits before the lock is given up.
func Exclusively(ctx context.Context, s *store.Store, workspaceID int64, fn func(on func(store.DB) store.DB) error) error {
	return s.Control().Tx(ctx, func(tx store.DB) error {
		if err := tx.Get(ctx, new(int64), "SELECT id FROM $.workspaces WHERE id = ?"+tx.ForUpdate(), workspaceID); err != nil {
			return err
		}
		return fn(func(shard store.DB) store.DB {
			if shard.Server == tx.Server {
				return tx.With(shard)
			}
			return shard
		})
	})
}

// Fixes returns the fixes that were started in some groups of one shard.
func Fixes(ctx context.Context, db store.DB, groupIDs ...int64) ([]campaign.Job, error) {
	list, args := store.In(groupIDs)
	return selectJobs(ctx, db, "SELECT "+jobColumns+" FROM $.jobs WHERE group_id IN "+list+" AND kind = ?", append(args, string(campaign.KindFix))...)
}

// RecordedFixes returns the ids of the fixes that are in the history of a group's links.
func RecordedFixes(ctx context.Context, db store.DB, groupID int64) (ids []int64, err error) {
	err = db.Select(ctx, &ids, "SELECT DISTINCT rewrite_id FROM $.link_history WHERE group_id = ? AND rewrite_id <> 0", groupID)
	return ids, err
}

// Candidates looks at up to limit of the group's links after j.Position, and
// returns those that the fix may match. last is zero at the group's end.
func Candidates(ctx context.Context, db store.DB, j campaign.Job, limit int) (ids []int64, last int64, err error) {
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var possible bool
		err := rows.Scan(&last, &possible)
		if possible {
			ids = append(ids, last)
		}
		return err
	}, "SELECT id, life = 0 AND (extra <> '' OR INSTR(url, ?) > 0) FROM $.links"+db.UsePrimaryKey("links")+
		" WHERE group_id = ? AND id > ? ORDER BY id LIMIT ?", j.Spec.Needle(), j.GroupID, j.Position, limit)
	return ids, last, err
}

// Fixed returns, in order, up to limit of the group's links after j.Position
// that a fix changed.
func Fixed(ctx context.Context, db store.DB, j campaign.Job, limit int) (ids []int64, err error) {
	err = db.Select(ctx, &ids, "SELECT link_id FROM $.link_history WHERE group_id = ? AND link_id > ? AND rewrite_id = ? AND action = ? ORDER BY link_id LIMIT ?",
		j.GroupID, j.Position, j.ID, string(link.Fix), limit)
	return ids, err
}

// FixRecord is what a link's history says about one fix.
type FixRecord struct {
	Before link.Settings
	// After is what the fix made, or nil if the link has not changed since.
	After  *link.Settings
	Undone bool
}

// FixRecords returns the records of those of a group's links that a fix has
// changed. ids must not be empty.
func FixRecords(ctx context.Context, db store.DB, groupID, fixID int64, ids []int64) (map[int64]FixRecord, error) {
	records := map[int64]FixRecord{}
	list, args := store.In(ids)
	return records, db.Each(ctx, func(rows *sqlx.Rows) error {
		var id int64
		var action link.Action
		var before, after []byte
		if err := rows.Scan(&id, &action, &before, &after); err != nil {
			return err
		}
		record := FixRecord{Undone: action == link.Undo || records[id].Undone}
		if err := json.Unmarshal(before, &record.Before); err != nil {
			return err
		}
		if len(after) > 0 {
			if err := json.Unmarshal(after, &record.After); err != nil {
				return err
			}
		}
		records[id] = record
		return nil
	}, `SELECT h.link_id, h.action, h.settings, n.settings FROM $.link_history h
		LEFT JOIN $.link_history n ON n.group_id = h.group_id AND n.link_id = h.link_id AND n.version = h.version + 1
		WHERE h.link_id IN `+list+" AND h.group_id = ? AND h.rewrite_id = ?", append(args, groupID, fixID)...)
}

// FixedAgain reports whether a later fix changed any of the group's links that
// an earlier one changed, and that no undo has put back.
func FixedAgain(ctx context.Context, db store.DB, groupID, earlierID, laterID int64) (bool, error) {
	const sameLink = "SELECT 1 FROM $.link_history o WHERE o.group_id = h.group_id AND o.link_id = h.link_id AND o.rewrite_id = ? AND o.action = ?"
	var ids []int64
	err := db.Select(ctx, &ids, "SELECT h.link_id FROM $.link_history h WHERE h.group_id = ? AND h.rewrite_id = ? AND h.action = ?"+
		" AND EXISTS ("+sameLink+" AND o.version < h.version) AND NOT EXISTS ("+sameLink+") LIMIT 1",
		groupID, laterID, string(link.Fix), earlierID, string(link.Fix), earlierID, string(link.Undo))
	return len(ids) > 0, err
}
