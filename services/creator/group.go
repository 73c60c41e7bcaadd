package creator

import (
	"context"
	"fmt"
	"strings"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// CreateGroup implements link.Creator.
func (s *Service) CreateGroup(ctx context.Context, given link.Group, idempotencyKey string) (link.Group, error) {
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
	var request controldb.Request
	if idempotencyKey != "" {
		body := fmt.Appendf(nil, "group %q %q %d", given.Name, given.Strategy, given.CodeLength)
		if request, err = controldb.ClaimRequest(ctx, s.cfg.Store, c.WorkspaceID, idempotencyKey, body); err != nil {
			return link.Group{}, err
		}
	}
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) { return s.insertGroup(ctx, tx, group) })
	if err != nil {
		return link.Group{}, err
	}
	if group, err = controldb.Group(ctx, s.cfg.Store.Control(), id); err != nil {
		return link.Group{}, err
	}
	if group.DeletedAt != 0 {
		return link.Group{}, link.GroupNotFound(link.FormatID(id))
	}
	if !repeat {
		s.cfg.Guard.Record(ctx, c.Actor, "group.create", group.Label(), "")
	}
	return group, nil
}

func (s *Service) insertGroup(ctx context.Context, tx store.DB, group link.Group) (id int64, err error) {
	existing, err := controldb.GroupCount(ctx, tx, group.WorkspaceID)
	if err != nil {
		return 0, err
	}
	if existing >= link.MaxGroups {
		return 0, problem.New(problem.Conflict, "too_many_groups", "a workspace can have at most {limit} groups; delete a group or campaign that you no longer need", link.MaxGroups)
	}
	err = controldb.InsertGroup(ctx, s.cfg.Store, tx, &group)
	return group.ID, err
}

// ListGroups returns at most limit of the workspace's groups that have text in their
// name, oldest first, from the one after the given id.
func (s *Service) ListGroups(ctx context.Context, text string, after int64, limit int) ([]link.Group, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Viewer)
	if err != nil {
		return nil, err
	}
	text = strings.TrimSpace(text)
	if err := link.CheckText("q", text, 2*link.MaxGroupName); err != nil {
		return nil, err
	}
	return controldb.ListGroups(ctx, s.cfg.Store.Control(), controldb.GroupQuery{WorkspaceID: c.WorkspaceID, Text: text, After: after, Limit: limit})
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
