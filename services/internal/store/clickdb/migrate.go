package clickdb

import (
	"context"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// The backfills of schema/shard/0002_clicks.sql.
func init() {
	store.RegisterBackfill("numberClickedChoices", numberClickedChoices)
	store.RegisterBackfill("addGroupsToWorkspaces", addGroupsToWorkspaces)
	store.RegisterBackfill("addTalliesToWorkspaces", addTalliesToWorkspaces)
}

func addGroupsToWorkspaces(ctx context.Context, s store.Slice) error {
	condition, args := s.Where("")
	var heads []Head
	if err := s.Tx.Select(ctx, &heads, "SELECT group_id, seq, last_at, expired_before FROM $.click_groups WHERE "+condition, args...); err != nil {
		return err
	}
	ids := make([]int64, len(heads))
	for i := range heads {
		ids[i] = heads[i].GroupID
	}
	workspaceOf := map[int64]int64{}
	err := eachIn(ctx, s.Store.Control(), "SELECT id, workspace_id FROM $.link_groups WHERE id IN ", nil, ids, func(rows *sqlx.Rows) error {
		var group, workspace int64
		err := rows.Scan(&group, &workspace)
		workspaceOf[group] = workspace
		return err
	})
	if err != nil {
		return err
	}
	var values []any
	for i := range heads {
		h := &heads[i]
		h.WorkspaceID = workspaceOf[h.GroupID]
		values = append(values, h.GroupID, h.WorkspaceID)
	}
	set := s.Tx.Upsert("group_id", "logged = seq, workspace_id = "+s.Tx.Inserted("workspace_id"))
	if _, err := s.Tx.Insert(ctx, "click_groups", "group_id, workspace_id", values, set); err != nil {
		return err
	}
	return followGroups(ctx, s.Tx, heads)
}

func addTalliesToWorkspaces(ctx context.Context, s store.Slice) error {
	condition, args := s.Where("t")
	leaves, err := groupLeaves(ctx, s.Tx, condition, args)
	if err != nil {
		return err
	}
	return addToWorkspaces(ctx, s.Tx, leaves)
}
