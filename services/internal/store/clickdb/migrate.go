package clickdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// The backfills of schema/shard/0002_sends.sql.
func init() {
	store.RegisterBackfill("numberClickedChoices", numberClickedChoices)
	store.RegisterBackfill("addGroupsToWorkspaces", addGroupsToWorkspaces)
	store.RegisterBackfill("addTalliesToWorkspaces", addTalliesToWorkspaces)
	store.RegisterBackfill("addClicksToWorkspaces", addClicksToWorkspaces)
	store.RegisterBackfill("countScanners", countScanners)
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

// addClicksToWorkspaces writes only the rows that are not of workspace 1, which
// is the column's default.
func addClicksToWorkspaces(ctx context.Context, s store.Slice) error {
	span, args := s.Span("group_id")
	var others []Head
	err := s.Tx.Select(ctx, &others, "SELECT group_id, workspace_id FROM $.click_groups WHERE workspace_id <> 1 AND "+span, args...)
	if err != nil || len(others) == 0 {
		return err
	}
	var cases strings.Builder
	for _, h := range others {
		fmt.Fprintf(&cases, " WHEN %d THEN %d", h.GroupID, h.WorkspaceID)
	}
	workspace := "CASE group_id" + cases.String() + " ELSE 1 END"
	condition, args := s.Where("")
	_, err = s.Tx.Exec(ctx, "UPDATE $.click_log"+s.Tx.UsePrimaryKey("click_log")+" SET workspace_id = "+workspace+
		" WHERE "+condition+" AND "+workspace+" <> 1", args...)
	return err
}

// countScanners adds the slice's clicks by scanners to the counters of their links.
func countScanners(ctx context.Context, s store.Slice) error {
	type linkKey struct{ group, id int64 }
	found := map[linkKey]int64{}
	condition, args := s.Where("")
	err := s.Tx.Each(ctx, func(rows *sqlx.Rows) error {
		var l linkKey
		err := rows.Scan(&l.group, &l.id)
		found[l]++
		return err
	}, "SELECT group_id, link_id FROM $.click_log"+s.Tx.UsePrimaryKey("click_log")+" WHERE "+condition+" AND bot_reason = 'scanner' AND outcome IN (1, 10)", args...)
	if err != nil {
		return err
	}
	type raise struct{ group, by int64 }
	links := map[raise][]int64{}
	for l, n := range found {
		links[raise{l.group, n}] = append(links[raise{l.group, n}], l.id)
	}
	for r, ids := range links {
		list, args := s.Tx.InNumbers(ids)
		_, err := s.Tx.Exec(ctx, "UPDATE $.link_counts"+s.Tx.UsePrimaryKey("link_counts")+" SET scanner_clicks = scanner_clicks + ?"+
			" WHERE group_id = ? AND bot_clicks > 0 AND link_id IN "+list, append([]any{r.by, r.group}, args...)...)
		if err != nil {
			return err
		}
	}
	return nil
}
