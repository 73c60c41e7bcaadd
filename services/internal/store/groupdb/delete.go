// Package groupdb deletes groups.
//
// A deletion is three steps, each safe to repeat: Delete marks the group in the
// control schema, Close ends its links in their shard at one stroke, and Clear
// then blanks them a slice at a time. As after a purge, the rows of links stay,
// so that their codes stay taken, and so do their clicks, which totals cannot
// subtract.
package groupdb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// dueNow is earlier than any clock.
const dueNow = 1

// Delete marks a group as deleted, unless it is already, and makes it Due.
func Delete(ctx context.Context, s *store.Store, g link.Group, at int64) error {
	return s.Change(ctx, func(tx store.DB) error {
		changed, err := tx.Exec(ctx, "UPDATE $.link_groups SET deleted_at = ?, clear_at = ?, archived = 1 WHERE id = ? AND deleted_at = 0", at, dueNow, g.ID)
		if err != nil || changed == 0 {
			return err
		}
		if _, err := tx.Exec(ctx, "DELETE FROM $.shares WHERE group_id = ?", g.ID); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, "UPDATE $.workspaces SET group_count = group_count - 1 WHERE id = ?", g.WorkspaceID)
		return err
	})
}

// Close makes every link of a deleted group count as purged, even one that is
// inserted later, tells all nodes, and drops the group's jobs. Erasures
// stay, since they may have work in other groups. It reports whether the group
// was still open.
func Close(ctx context.Context, shard store.DB, groupID, at int64) (wasOpen bool, err error) {
	err = shard.Tx(ctx, func(tx store.DB) error {
		added, err := tx.Insert(ctx, "deleted_groups", "group_id, deleted_at", []any{groupID, at}, tx.KeepExisting("group_id"))
		if err != nil {
			return err
		}
		wasOpen = added > 0
		_, err = tx.Exec(ctx, "UPDATE $.deleted_groups SET unwiped = 1 WHERE group_id = ? AND EXISTS (SELECT 1 FROM $.jobs WHERE group_id = ? AND kind = ?)",
			groupID, groupID, string(campaign.KindCampaign))
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "DELETE FROM $.jobs WHERE group_id = ? AND kind <> ?", groupID, string(campaign.KindErasure)); err != nil || !wasOpen {
			return err
		}
		if err := reportClosed(ctx, tx, groupID); err != nil {
			return err
		}
		return linkdb.LogEdits(ctx, tx, []uint64{link.GroupHash(groupID), link.AllRuns(groupID).Hash()})
	})
	return wasOpen, err
}

// Unwiped reports whether a group was closed with a campaign in it, and has not
// been marked as wiped since.
func Unwiped(ctx context.Context, shard store.DB, groupID int64) (unwiped bool, err error) {
	err = shard.Get(ctx, &unwiped, "SELECT EXISTS (SELECT 1 FROM $.deleted_groups WHERE group_id = ? AND unwiped = 1)", groupID)
	return unwiped, err
}

// MarkWiped records that neither Redis nor a free page holds a closed group's recipients.
func MarkWiped(ctx context.Context, shard store.DB, groupID int64) error {
	_, err := shard.Exec(ctx, "UPDATE $.deleted_groups SET unwiped = 0 WHERE group_id = ?", groupID)
	return err
}

// Due returns some of the deleted groups that are waiting to be closed and
// cleared, with their ID, Shard and DeletedAt.
func Due(ctx context.Context, control store.DB, now time.Time) (groups []link.Group, err error) {
	err = control.Select(ctx, &groups, "SELECT id, shard, deleted_at FROM $.link_groups"+control.UseIndex("link_groups_to_clear")+
		" WHERE clear_at BETWEEN ? AND ? ORDER BY clear_at LIMIT 100", dueNow, now.UnixMilli())
	return groups, err
}

// Take keeps other creators off a due group until the given time, and reports
// whether none was quicker. It only saves work.
func Take(ctx context.Context, control store.DB, groupID int64, now, until time.Time) (bool, error) {
	changed, err := control.Exec(ctx, "UPDATE $.link_groups SET clear_at = ? WHERE id = ? AND clear_at BETWEEN ? AND ?",
		until.UnixMilli(), groupID, dueNow, now.UnixMilli())
	return changed == 1, err
}

// Finish drops what the control schema holds of a cleared group's conversions, and
// records that the group is never due again.
func Finish(ctx context.Context, control store.DB, groupID int64) (err error) {
	for more := true; more; {
		if more, err = control.DeleteSome(ctx, "conversion_claims", groupID, sliceRows); err != nil {
			return err
		}
	}
	_, err = control.Exec(ctx, "UPDATE $.link_groups SET clear_at = 0 WHERE id = ?", groupID)
	return err
}
