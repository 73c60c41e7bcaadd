package creator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
)

const (
	// clearAtOnce is how long a deletion clears before it is answered, which is
	// enough for all but a large campaign.
	clearAtOnce = time.Second
	clearPoll   = 2 * time.Second
	clearLease  = time.Minute
	// clearGrace outlasts the writes that were under way when a group was deleted.
	// It is cleared once more after that.
	clearGrace = 5 * time.Minute
)

// DeleteGroup implements link.Creator.
func (s *Service) DeleteGroup(ctx context.Context, id int64) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Editor)
	if err != nil {
		return err
	}
	// Not GroupIn: a deletion that was cut short must be found, to be finished.
	group, err := c.view.Group(ctx, id)
	if err != nil {
		return err
	}
	if group.WorkspaceID != c.WorkspaceID {
		return link.GroupNotFound(link.FormatID(id))
	}
	if group.DeletedAt == 0 {
		if err := s.keepOptOuts(ctx, c.view, group); err != nil {
			return err
		}
	}
	ended, err := s.RemoveGroup(ctx, group)
	if err != nil {
		return err
	}
	if !ended && group.DeletedAt != 0 {
		return link.GroupNotFound(link.FormatID(id))
	}
	s.cfg.Guard.Record(ctx, c.Actor, "group.delete", group.Label(), "")
	return nil
}

// keepOptOuts lets the waves in other groups go on leaving out who opted out in this one.
func (s *Service) keepOptOuts(ctx context.Context, view *directory.View, group link.Group) error {
	return campaigndb.OptOuts{Store: s.cfg.Store, Shard: func(ctx context.Context, groupID int64) (store.DB, error) {
		group, err := view.Group(ctx, groupID)
		return s.cfg.Store.Shard(group.Shard), err
	}}.KeepGroup(ctx, group.ID)
}

// RemoveGroup is DeleteGroup for a caller that has been authorized. ended is
// false if the group's links had been ended already.
func (s *Service) RemoveGroup(ctx context.Context, group link.Group) (ended bool, err error) {
	workspace, err := s.cfg.Directory.Current().Workspace(ctx, group.WorkspaceID)
	if err != nil {
		return false, err
	}
	if group.ID == workspace.DefaultGroupID {
		return false, problem.New(problem.Conflict, "default_group", "the workspace's default group cannot be deleted")
	}
	shard, at := s.cfg.Store.Shard(group.Shard), cmp.Or(group.DeletedAt, s.cfg.Now().UnixMilli())
	// Otherwise the group would vanish while its links went on.
	if err := store.Reach(ctx, []store.DB{shard}); err != nil {
		return false, err
	}
	if err := groupdb.Delete(ctx, s.cfg.Store, group, at); err != nil {
		return false, err
	}
	if ended, err = groupdb.Close(ctx, shard, group.ID, at); err != nil {
		return false, err
	}
	s.Announce(ctx, group.Shard)
	_, _ = groupdb.Clear(ctx, shard, group.ID, time.Now().Add(clearAtOnce)) // ClearGroups does the rest, and reports failures
	return ended, nil
}

// ClearGroups finishes the deletions of groups, whoever began them, until ctx ends.
func (s *Service) ClearGroups(ctx context.Context) error {
	var failing bool
	wait.Every(ctx, clearPoll, func() {
		err := s.clearDue(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.cfg.Log.Warn("cannot clear deleted groups yet", "error", err)
		}
		failing = err != nil
	})
	return nil
}

func (s *Service) clearDue(ctx context.Context) error {
	groups, err := groupdb.Due(ctx, s.cfg.Store.Control(), s.cfg.Now())
	for _, group := range groups {
		err = errors.Join(err, s.clear(ctx, group))
	}
	return err
}

// clear leaves the group due again when its lease ends, unless it has finished.
func (s *Service) clear(untimed context.Context, group link.Group) error {
	ctx, cancel := context.WithTimeout(untimed, clearLease+stepTimeout)
	defer cancel()
	control, shard, began := s.cfg.Store.Control(), s.cfg.Store.Shard(group.Shard), s.cfg.Now()
	if taken, err := groupdb.Take(ctx, control, group.ID, began, began.Add(clearLease)); err != nil || !taken {
		return err
	}
	if _, err := groupdb.Close(ctx, shard, group.ID, group.DeletedAt); err != nil {
		return err
	}
	done, err := groupdb.Clear(ctx, shard, group.ID, time.Now().Add(clearLease))
	if !done {
		return err
	}
	// A large file may need longer to be written anew.
	if err := s.WipeGroup(untimed, group); err != nil || began.Sub(time.UnixMilli(group.DeletedAt)) < clearGrace {
		return err
	}
	return groupdb.Finish(ctx, control, group.ID)
}
