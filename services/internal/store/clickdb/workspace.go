package clickdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// workspace is a locked workspace, and what a transaction adds to its tree. It
// gains the very leaves that its groups do, so the two always agree.
type workspace struct {
	*Head
	gained tally.Leaves
}

// withWorkspaces locks workspaces, lets change work on them, and saves them.
func withWorkspaces(ctx context.Context, tx store.DB, ids []int64, change func(map[int64]workspace) error) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	locked := make(map[int64]workspace, len(ids))
	for _, id := range ids {
		head, err := lockHead(ctx, tx, Scope{WorkspaceID: id})
		if err != nil {
			return fmt.Errorf("locking workspace %d: %w", id, err)
		}
		locked[id] = workspace{head, tally.Leaves{}}
	}
	if err := change(locked); err != nil {
		return err
	}
	for _, id := range ids {
		w := locked[id]
		if err := grow(ctx, tx, w.Head, w.gained, nil); err != nil {
			return fmt.Errorf("totals of workspace %d: %w", id, err)
		}
		if err := w.save(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// RebuildWorkspaces makes a shard's workspace heads and totals anew from those
// of its groups. Nothing else may use the shard meanwhile.
func RebuildWorkspaces(ctx context.Context, shard store.DB) error {
	for _, table := range []string{"click_workspaces", "click_workspace_tallies"} {
		if _, err := shard.Exec(ctx, "DELETE FROM $."+table); err != nil {
			return err
		}
	}
	var heads []Head
	if err := shard.Select(ctx, &heads, selectGroupHeads); err != nil {
		return err
	}
	if err := shard.Tx(ctx, func(tx store.DB) error { return followGroups(ctx, tx, heads) }); err != nil {
		return err
	}
	const sliceRows = 1000
	for group, node := int64(0), int64(0); ; {
		after, args := shard.Compare("t.group_id", "t.node", ">", group, node)
		leaves, err := groupLeaves(ctx, shard, after+" ORDER BY t.group_id, t.node LIMIT ?", append(args, sliceRows))
		if err != nil || len(leaves) == 0 {
			return err
		}
		if err := shard.Tx(ctx, func(tx store.DB) error { return addToWorkspaces(ctx, tx, leaves) }); err != nil {
			return err
		}
		last := leaves[len(leaves)-1]
		group, node = last.GroupID, int64(last.bucket)
	}
}

func followGroups(ctx context.Context, tx store.DB, groups []Head) error {
	ids := make([]int64, len(groups))
	for i := range groups {
		ids[i] = groups[i].WorkspaceID
	}
	return withWorkspaces(ctx, tx, ids, func(locked map[int64]workspace) error {
		for i := range groups {
			locked[groups[i].WorkspaceID].follow(&groups[i])
		}
		return nil
	})
}

// groupLeaf is a leaf of a group's own tree.
type groupLeaf struct {
	Scope
	bucket tally.Bucket
	tally  tally.Tally
}

// groupLeaves reads those that meet a condition on click_tallies, whose alias is
// t. It passes over a damaged one, which Verify reports.
func groupLeaves(ctx context.Context, db store.DB, condition string, args []any) (leaves []groupLeaf, err error) {
	query := fmt.Sprintf(`SELECT g.workspace_id, t.group_id, t.node, t.tally FROM $.click_tallies t%s$.click_groups g
		ON g.group_id = t.group_id WHERE t.node >= 0 AND t.node < %d AND %s`, db.OrderedJoin(), tally.FirstParent, condition)
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var leaf groupLeaf
		var stored []byte
		if err := rows.Scan(&leaf.WorkspaceID, &leaf.GroupID, &leaf.bucket, &stored); err != nil {
			return err
		}
		leaf.tally, _ = tally.Parse(stored)
		leaves = append(leaves, leaf)
		return nil
	}, query, args...)
	return leaves, err
}

func addToWorkspaces(ctx context.Context, tx store.DB, leaves []groupLeaf) error {
	ids := map[int64]bool{}
	for _, leaf := range leaves {
		ids[leaf.WorkspaceID] = true
	}
	return withWorkspaces(ctx, tx, slices.Collect(maps.Keys(ids)), func(locked map[int64]workspace) error {
		for _, leaf := range leaves {
			locked[leaf.WorkspaceID].gained.Add(leaf.bucket, leaf.tally)
		}
		return nil
	})
}
