package groupdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Reconcile carries through every deletion that either the control schema or a
// shard knows of. After a restore one may be older than the other, and a
// deletion cannot be undone.
func Reconcile(ctx context.Context, s *store.Store) error {
	for _, shard := range s.Shards() {
		undeleted, open, err := disagreements(ctx, s, shard, "deleted_at <> 0")
		if err != nil {
			return err
		}
		for _, g := range undeleted {
			if err := Delete(ctx, s, g, g.DeletedAt); err != nil {
				return err
			}
		}
		for _, g := range open {
			if _, err := Close(ctx, shard, g.ID, g.DeletedAt); err != nil {
				return err
			}
		}
	}
	// A shard may also have gone back to before a group was cleared.
	_, err := s.Control().Exec(ctx, "UPDATE $.link_groups SET clear_at = ? WHERE deleted_at <> 0", dueNow)
	return err
}

// Verify describes each deletion on which a shard and the control schema
// disagree. One that is under way is no finding.
func Verify(ctx context.Context, s *store.Store, shard store.DB) (findings []string, err error) {
	undeleted, open, err := disagreements(ctx, s, shard, "deleted_at <> 0 AND clear_at = 0")
	for _, g := range undeleted {
		findings = append(findings, fmt.Sprintf("group %d is deleted in shard %d, but not in the control schema", g.ID, shard.Index))
	}
	for _, g := range open {
		findings = append(findings, fmt.Sprintf("group %d is deleted in the control schema, but not in shard %d", g.ID, shard.Index))
	}
	return findings, err
}

// disagreements returns the groups that the shard has closed and the control
// schema has not deleted, and those that meet a condition and are not closed.
// It reads against the order in which a deletion writes.
func disagreements(ctx context.Context, s *store.Store, shard store.DB, deleted string) (undeleted, open []link.Group, err error) {
	const groupsWhere = "SELECT id, workspace_id, deleted_at FROM $.link_groups WHERE shard = ? AND "
	if err := s.Control().Select(ctx, &open, groupsWhere+deleted, shard.Index); err != nil {
		return nil, nil, err
	}
	var closed []link.Group
	if err := shard.Select(ctx, &closed, "SELECT group_id AS id, deleted_at FROM $.deleted_groups WHERE deleted_at > 0"); err != nil {
		return nil, nil, err
	}
	closedAt := make(map[int64]int64, len(closed))
	for _, g := range closed {
		closedAt[g.ID] = g.DeletedAt
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(closedAt)), sliceRows) {
		var some []link.Group
		list, args := store.In(ids)
		if err := s.Control().Select(ctx, &some, groupsWhere+"deleted_at = 0 AND id IN "+list, append([]any{shard.Index}, args...)...); err != nil {
			return nil, nil, err
		}
		for _, g := range some {
			g.DeletedAt = closedAt[g.ID]
			undeleted = append(undeleted, g)
		}
	}
	return undeleted, slices.DeleteFunc(open, func(g link.Group) bool { return closedAt[g.ID] != 0 }), nil
}
