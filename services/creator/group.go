package creator

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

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
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		existing, err := controldb.GroupCount(ctx, tx, c.WorkspaceID)
		if err != nil {
			return err
		}
		if existing >= link.MaxGroups {
			return problem.New(problem.Conflict, "too_many_groups", "a workspace can have at most {limit} groups; delete a group or campaign that you no longer need", link.MaxGroups)
		}
		if err := controldb.InsertGroup(ctx, s.cfg.Store, tx, &group); err != nil {
			return err
		}
		stored, err := controldb.Group(ctx, tx, group.ID)
		group.SharesName = stored.SharesName
		return err
	})
	if err != nil {
		return link.Group{}, err
	}
	s.cfg.Guard.Record(ctx, c.Actor, "group.create", group.Label(), "")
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
		if group.DeletedAt != 0 {
			return link.GroupNotFound(link.FormatID(id))
		}
		if err := patch.Apply(&group); err != nil {
			return err
		}
		if group.Archived && group.ID == workspace.DefaultGroupID {
			return problem.Field("archived", "invalid_option:default_group", "the workspace's default group cannot be archived")
		}
		if err := controldb.UpdateGroup(ctx, tx, group); err != nil {
			return err
		}
		group, err = controldb.Group(ctx, tx, old.ID)
		return err
	})
	if err != nil {
		return link.Group{}, err
	}
	s.cfg.Guard.Record(ctx, c.Actor, "group.update", group.Label(), "")
	return group, nil
}
