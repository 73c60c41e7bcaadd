package links

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// CreateGroup makes a group from the Name, Strategy and CodeLength of group.
func (s *Service) CreateGroup(ctx context.Context, actor account.Actor, group link.Group) (link.Group, error) {
	return s.creator.CreateGroup(as(ctx, actor), group)
}

// UpdateGroup renames or archives a group, or changes how its codes are made.
func (s *Service) UpdateGroup(ctx context.Context, actor account.Actor, id string, patch link.GroupPatch) (link.Group, error) {
	groupID, err := link.ParseGroupID(id)
	if err != nil {
		return link.Group{}, err
	}
	return s.creator.UpdateGroup(as(ctx, actor), groupID, patch)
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

// Groups returns the workspace's groups, oldest first, so that its default
// group leads. Archived groups are among them.
func (s *Service) Groups(ctx context.Context, actor account.Actor, cursor string, limit int) (paging.Page[link.Group], error) {
	after, err := paging.Number(cursor, 0)
	if err != nil {
		return paging.Page[link.Group]{}, err
	}
	groups, err := s.groupsIn(ctx, actor, "")
	groups = slices.DeleteFunc(slices.Clone(groups), func(g link.Group) bool { return g.ID <= after })
	return paging.Cut(groups, limit, func(last link.Group) string { return link.FormatID(last.ID) }), err
}

// groupsIn returns the group with an id, or all of the workspace's if id is "".
func (s *Service) groupsIn(ctx context.Context, actor account.Actor, id string) ([]link.Group, error) {
	if id != "" {
		group, err := s.Group(ctx, actor, id)
		return []link.Group{group}, err
	}
	if err := actor.Require(account.Viewer); err != nil {
		return nil, err
	}
	return s.directory.Current().Groups(ctx, actor.WorkspaceID)
}

// Tag is a tag, and how many links have it.
type Tag struct {
	Name  string
	Links int64
}

// Tags returns the tags of a group, or of the workspace if group is "", by name.
func (s *Service) Tags(ctx context.Context, actor account.Actor, group, cursor string, limit int) (paging.Page[Tag], error) {
	groups, err := s.groupsIn(ctx, actor, group)
	if err != nil {
		return paging.Page[Tag]{}, err
	}
	after, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || link.CheckText("cursor", string(after), link.MaxTagLength) != nil {
		return paging.Page[Tag]{}, paging.BadCursor()
	}
	counts, err := linkdb.CountTags(ctx, s.store, groups, string(after), limit+1)
	var tags []Tag
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tags = append(tags, Tag{name, counts[name]})
	}
	return paging.Cut(tags, limit, func(last Tag) string { return base64.RawURLEncoding.EncodeToString([]byte(last.Name)) }), err
}

// RenameTag is link.Creator's RenameTag.
func (s *Service) RenameTag(ctx context.Context, actor account.Actor, from, to string) (int64, error) {
	return s.creator.RenameTag(as(ctx, actor), from, to)
}
