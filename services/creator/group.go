package creator

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// maxGroups is the most groups in a workspace. Lists read each of them.
const maxGroups = 10_000

// CreateGroup implements link.Creator.
func (s *Service) CreateGroup(ctx context.Context, given link.Group) (link.Group, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Editor)
	if err != nil {
		return link.Group{}, err
	}
	group := link.Group{WorkspaceID: c.WorkspaceID, Name: given.Name, Strategy: given.Strategy, CodeLength: given.CodeLength}
	if err := group.Clean(); err != nil {
		return link.Group{}, err
	}
	existing, err := c.view.Groups(ctx, c.WorkspaceID)
	if err != nil {
		return link.Group{}, err
	}
	if len(existing) >= maxGroups {
		return link.Group{}, problem.New(problem.Conflict, "too_many_groups", "a workspace can have at most {limit} groups", maxGroups)
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error { return controldb.InsertGroup(ctx, s.cfg.Store, tx, &group) })
	if err != nil {
		return link.Group{}, err
	}
	s.cfg.Guard.Record(ctx, c.Actor, "group.create", group.Name, "")
	return group, nil
}

// UpdateGroup implements link.Creator.
func (s *Service) UpdateGroup(ctx context.Context, id int64, patch link.GroupPatch) (group link.Group, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Editor)
	if err != nil {
		return group, err
	}
	old, err := c.view.GroupIn(ctx, c.WorkspaceID, id)
	if err != nil {
		return group, err
	}
	workspace, err := c.view.Workspace(ctx, c.WorkspaceID)
	if err != nil {
		return group, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if group, err = controldb.Group(ctx, tx, old.ID); err != nil {
			return err
		}
		if err := patch.Apply(&group); err != nil {
			return err
		}
		if group.Archived && group.ID == workspace.DefaultGroupID {
			return problem.Field("archived", "invalid_option:default_group", "the workspace's default group cannot be archived")
		}
		return controldb.UpdateGroup(ctx, tx, group)
	})
	if err != nil {
		return link.Group{}, err
	}
	s.cfg.Guard.Record(ctx, c.Actor, "group.update", group.Name, "")
	return group, nil
}
