package links

import (
	"context"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// CreateGroup makes a group from the Name, Strategy and CodeLength of group.
func (s *Service) CreateGroup(ctx context.Context, actor account.Actor, group link.Group) (link.Group, error) {
	return s.CreateGroupOnce(ctx, actor, group, "")
}

// CreateGroupOnce is CreateGroup for a request that may be repeated: with the same
// idempotency key, which may be empty, it returns the same group.
func (s *Service) CreateGroupOnce(ctx context.Context, actor account.Actor, group link.Group, idempotencyKey string) (link.Group, error) {
	return s.creator.CreateGroup(as(ctx, actor), group, idempotencyKey)
}

// UpdateGroup renames or archives a group, or changes how its codes are made.
func (s *Service) UpdateGroup(ctx context.Context, actor account.Actor, id string, patch link.GroupPatch) (link.Group, error) {
	groupID, err := link.ParseGroupID(id)
	if err != nil {
		return link.Group{}, err
	}
	return s.creator.UpdateGroup(as(ctx, actor), groupID, patch)
}

// DeleteGroup is link.Creator's DeleteGroup.
func (s *Service) DeleteGroup(ctx context.Context, actor account.Actor, id string) error {
	groupID, err := link.ParseGroupID(id)
	if err != nil {
		return err
	}
	return s.creator.DeleteGroup(as(ctx, actor), groupID)
}

// Group returns a group of the caller's workspace; the default one if id is "".
func (s *Service) Group(ctx context.Context, actor account.Actor, id string) (link.Group, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return link.Group{}, err
	}
	groupID, err := link.ParseGroupID(id)
	if err != nil {
		return link.Group{}, err
	}
	return s.directory.Current().GroupIn(ctx, actor.WorkspaceID, groupID)
}

// GroupQuery asks for a page of groups.
type GroupQuery struct {
	// Text, if set, is part of a group's name.
	Text string
	// Open leaves out archived groups.
	Open        bool
	NewestFirst bool
	Cursor      string
	Limit       int
}

// FindGroups returns a page of the workspace's groups. Oldest first, its default
// group leads.
func (s *Service) FindGroups(ctx context.Context, actor account.Actor, q GroupQuery) (page paging.Page[link.Group], err error) {
	if err := actor.Require(account.Viewer); err != nil {
		return page, err
	}
	text := strings.TrimSpace(q.Text)
	if err := link.CheckText("q", text, 2*link.MaxGroupName); err != nil {
		return page, err
	}
	return paging.ByNumber(q.Cursor, 0, q.Limit, func(g link.Group) int64 { return g.ID }, func(after int64, limit int) ([]link.Group, error) {
		return controldb.ListGroups(ctx, s.store.Control(), controldb.GroupQuery{
			WorkspaceID: actor.WorkspaceID, Text: text, Open: q.Open, NewestFirst: q.NewestFirst, After: after, Limit: limit,
		})
	})
}

// GroupsOf returns, by id and in one query, the groups of links that the caller
// has been allowed to read.
func (s *Service) GroupsOf(ctx context.Context, links []link.Link) (map[int64]link.Group, error) {
	ids := make([]int64, len(links))
	for i := range links {
		ids[i] = links[i].GroupID
	}
	return controldb.GroupsByID(ctx, s.store.Control(), ids)
}

// GroupsIn returns the newest few of the workspace's groups in some shards, and
// how many it has there. They are what an answer that lacks those shards lacks.
func (s *Service) GroupsIn(ctx context.Context, actor account.Actor, shards []int, few int) ([]link.Group, int64, error) {
	if err := actor.Require(account.Viewer); err != nil || len(shards) == 0 {
		return nil, 0, err
	}
	q := controldb.GroupQuery{WorkspaceID: actor.WorkspaceID, Shards: shards, NewestFirst: true, Limit: few}
	groups, err := controldb.ListGroups(ctx, s.store.Control(), q)
	if err != nil {
		return nil, 0, err
	}
	total, err := controldb.CountGroups(ctx, s.store.Control(), q)
	return groups, total, err
}
