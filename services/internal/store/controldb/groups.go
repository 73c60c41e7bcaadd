package controldb

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const (
	groupColumns = "id, workspace_id, shard, name, code_strategy, code_length, archived, created_at, deleted_at"
	// maxListed is the most values in one IN list.
	maxListed = 1000
)

// selectGroups reads link_groups as g.
func selectGroups(db store.DB) string {
	return "SELECT " + groupColumns + ", (SELECT 1 FROM $.link_groups o" + db.UseIndex("link_groups_by_name") + `
		WHERE o.workspace_id = g.workspace_id AND o.deleted_at = 0 AND o.name = g.name AND o.id <> g.id LIMIT 1) IS NOT NULL AS shares_name
		FROM $.link_groups g`
}

// Group returns a group, even a deleted one, or an error that satisfies
// store.IsMissing.
func Group(ctx context.Context, db store.DB, id int64) (g link.Group, err error) {
	err = db.Get(ctx, &g, selectGroups(db)+" WHERE id = ?", id)
	return g, err
}

// GroupsByID returns those of the groups that exist or once did.
func GroupsByID(ctx context.Context, db store.DB, ids []int64) (map[int64]link.Group, error) {
	groups, err := groupsIn(ctx, db, " WHERE id IN ", ids)
	byID := make(map[int64]link.Group, len(groups))
	for _, group := range groups {
		byID[group.ID] = group
	}
	return byID, err
}

// GroupsNamed returns the workspace's groups that have one of the names. Those
// of one name come oldest first.
func GroupsNamed(ctx context.Context, db store.DB, workspaceID int64, names []string) ([]link.Group, error) {
	return groupsIn(ctx, db, db.UseIndex("link_groups_by_name")+" WHERE workspace_id = ? AND deleted_at = 0 AND name IN ", names, workspaceID)
}

func groupsIn[T int64 | string](ctx context.Context, db store.DB, where string, values []T, first ...any) (all []link.Group, err error) {
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), maxListed) {
		var groups []link.Group
		list, args := store.In(some)
		if err := db.Select(ctx, &groups, selectGroups(db)+where+list+" ORDER BY id", slices.Concat(first, args)...); err != nil {
			return nil, err
		}
		all = append(all, groups...)
	}
	return all, nil
}

// GroupQuery asks for some of a workspace's groups that are not deleted.
type GroupQuery struct {
	WorkspaceID int64
	// Text, if set, is part of a group's label.
	Text string
	// Shards, if set, are the only ones to look in.
	Shards []int
	// Open leaves out archived groups.
	Open        bool
	NewestFirst bool
	After       int64 // the last id of the page before, or zero
	Limit       int
}

func (q GroupQuery) where(db store.DB) (string, []any) {
	where, args := db.UseIndex("link_groups_by_age")+" WHERE workspace_id = ? AND deleted_at = 0", []any{q.WorkspaceID}
	if q.Text != "" {
		// A label may end in " #" and the group's id.
		name, id := q.Text, int64(0)
		if i := strings.LastIndexByte(q.Text, '#'); i >= 0 {
			name = strings.TrimSpace(q.Text[:i])
			id, _ = link.ParseGroupID(q.Text[i+1:])
		}
		where += " AND (INSTR(search, ?) > 0 OR (id = ? AND INSTR(search, ?) > 0))"
		args = append(args, link.Fold(q.Text), id, link.Fold(name))
	}
	if len(q.Shards) > 0 {
		list, shards := store.In(q.Shards)
		where, args = where+" AND shard IN "+list, append(args, shards...)
	}
	if q.Open {
		where += " AND archived = 0"
	}
	return where, args
}

// ListGroups returns the groups that q asks for.
func ListGroups(ctx context.Context, db store.DB, q GroupQuery) (groups []link.Group, err error) {
	where, args := q.where(db)
	after, order := " AND id > ?", " ORDER BY id"
	if q.NewestFirst {
		after, order = " AND id < ?", " ORDER BY id DESC"
	}
	if q.After != 0 {
		where, args = where+after, append(args, q.After)
	}
	err = db.Select(ctx, &groups, selectGroups(db)+where+order+" LIMIT ?", append(args, q.Limit)...)
	return groups, err
}

// CountGroups counts the groups on all of q's pages. It reads each of them.
func CountGroups(ctx context.Context, db store.DB, q GroupQuery) (n int64, err error) {
	where, args := q.where(db)
	err = db.Get(ctx, &n, "SELECT COUNT(*) FROM $.link_groups"+where, args...)
	return n, err
}

// GroupCount returns how many groups a workspace has, without reading them.
func GroupCount(ctx context.Context, db store.DB, workspaceID int64) (n int64, err error) {
	err = db.Get(ctx, &n, "SELECT group_count FROM $.workspaces WHERE id = ?", workspaceID)
	return n, err
}

// WorkspaceShards returns the shards in which a workspace has or had a group.
func WorkspaceShards(ctx context.Context, db store.DB, workspaceID int64) (shards []int, err error) {
	err = db.Select(ctx, &shards, "SELECT shard FROM $.shards s WHERE (SELECT 1 FROM $.link_groups g"+db.UseIndex("link_groups_by_shard")+
		" WHERE g.workspace_id = ? AND g.shard = s.shard LIMIT 1) IS NOT NULL ORDER BY shard", workspaceID)
	return shards, err
}

// InsertGroup gives a clean group its id, shard and date, and stores it. tx
// comes from Store.Change.
func InsertGroup(ctx context.Context, s *store.Store, tx store.DB, g *link.Group) (err error) {
	if g.ID, err = store.Next(ctx, tx, "group", 1); err != nil {
		return err
	}
	g.Shard, g.CreatedAt = int((g.ID-1)%int64(len(s.Shards()))), time.Now().UnixMilli()
	_, err = tx.Insert(ctx, "link_groups", groupColumns+", search",
		[]any{g.ID, g.WorkspaceID, g.Shard, g.Name, string(g.Strategy), g.CodeLength, g.Archived, g.CreatedAt, 0, link.Fold(g.Name)}, "")
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "UPDATE $.workspaces SET group_count = group_count + 1 WHERE id = ?", g.WorkspaceID)
	return err
}

// UpdateGroup stores the fields of g that users set. tx comes from Store.Change.
func UpdateGroup(ctx context.Context, tx store.DB, g link.Group) error {
	_, err := tx.Exec(ctx, "UPDATE $.link_groups SET name = ?, search = ?, code_strategy = ?, code_length = ?, archived = ? WHERE id = ? AND deleted_at = 0",
		g.Name, link.Fold(g.Name), string(g.Strategy), g.CodeLength, g.Archived, g.ID)
	return err
}

func init() { store.RegisterBackfill("foldGroupNames", foldGroupNames) }

func foldGroupNames(ctx context.Context, s store.Slice) error {
	var groups []link.Group
	where, args := s.Where("")
	if err := s.Tx.Select(ctx, &groups, "SELECT id, name FROM $.link_groups WHERE "+where, args...); err != nil {
		return err
	}
	for _, g := range groups {
		if _, err := s.Tx.Exec(ctx, "UPDATE $.link_groups SET search = ? WHERE id = ?", link.Fold(g.Name), g.ID); err != nil {
			return err
		}
	}
	return nil
}
