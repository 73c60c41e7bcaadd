package creator

import (
	"context"
	"reflect"
	"strings"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// GetLink implements link.Creator.
func (s *Service) GetLink(ctx context.Context, ref link.Ref) (link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Viewer)
	if err != nil {
		return link.Link{}, err
	}
	l, _, err := c.view.Link(ctx, c.Actor, ref)
	if err == nil && l.Life != link.Kept {
		return link.Link{}, ref.InBin()
	}
	return l, err
}

// UpdateLink implements link.Creator.
func (s *Service) UpdateLink(ctx context.Context, ref link.Ref, patch link.Patch) (link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authorize(ctx, account.Editor)
	if err != nil {
		return link.Link{}, err
	}
	setsPassword, err := patch.Apply(&link.Settings{})
	if err != nil {
		return link.Link{}, err
	}
	var hash string
	if setsPassword {
		if hash, err = hashPassword(ctx, patch.Password); err != nil {
			return link.Link{}, err
		}
	}
	return s.edit(ctx, c, ref, link.Update, strings.Join(patch.Fields, ", "), func(tx store.DB, l *link.Link) error {
		before := *l
		if _, err := patch.Apply(&l.Settings); err != nil {
			return err
		}
		if setsPassword {
			l.PasswordHash = hash
		}
		if before.MaxClicks == 0 && l.MaxClicks != 0 {
			l.Uses = max(l.Uses, l.Clicks) // a limit that comes late counts the clicks so far
		}
		if err := s.Policy(c.view).CleanEdit(&l.Settings, before.Settings); err != nil {
			return err
		}
		return l.KeepIDs(before.Settings, func() (link.Lineage, error) { return linkdb.Lineage(ctx, tx, &before) })
	})
}

// ChangeLink implements link.Creator.
func (s *Service) ChangeLink(ctx context.Context, ref link.Ref, action link.Action, version int64) (link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	c, err := s.authenticate(ctx)
	if err != nil {
		return link.Link{}, err
	}
	if err := mayChange(c.Actor, action); err != nil {
		return link.Link{}, err
	}
	return s.edit(ctx, c, ref, action, "", func(tx store.DB, l *link.Link) error {
		switch action {
		case link.Delete:
			l.Life = link.Binned
		case link.Restore:
			l.Life = link.Kept
		case link.Purge:
			if l.Life != link.Binned {
				return problem.New(problem.Conflict, "link_not_deleted", "only a link in the recycle bin can be purged; delete it first")
			}
			l.Life, l.Settings = link.Purged, link.Settings{}
		case link.Block, link.Unblock:
			l.Blocked = action == link.Block
		case link.Revert:
			return s.revert(ctx, c, tx, l, version)
		default:
			return problem.Field("action", "invalid_option", "must be delete, restore, purge, revert, block or unblock")
		}
		return nil
	})
}

func byAdministrator(action link.Action) bool { return action == link.Block || action == link.Unblock }

func mayChange(actor account.Actor, action link.Action) error {
	if !byAdministrator(action) {
		return actor.Require(account.Editor)
	}
	if !actor.Admin || actor.ReadOnly {
		return problem.New(problem.Forbidden, "forbidden", "only an administrator can block or unblock a link")
	}
	return nil
}

func (s *Service) revert(ctx context.Context, c caller, tx store.DB, l *link.Link, version int64) error {
	history, err := linkdb.History(ctx, tx, l, version, 1)
	if err != nil || version == l.Version {
		return err
	}
	if len(history) == 0 || history[0].Version != version {
		return problem.Field("version", "unknown_version", "must be between 1 and {most}", l.Version)
	}
	lineage, err := linkdb.Lineage(ctx, tx, l)
	if err != nil {
		return err
	}
	before := l.Settings
	l.Settings = before.Reverted(lineage.Numbered(history[0]).Before, lineage)
	return s.Policy(c.view).CleanEdit(&l.Settings, before)
}

// edit locks a link, lets change alter it, and saves it if it differs. detail goes
// to the audit log, which outlasts a purge and so must never hold a destination.
func (s *Service) edit(ctx context.Context, c caller, ref link.Ref, action link.Action, detail string, change func(store.DB, *link.Link) error) (link.Link, error) {
	found, group, err := c.view.AnyLink(ctx, ref)
	if err != nil {
		return link.Link{}, err
	}
	if group.WorkspaceID != c.WorkspaceID && !byAdministrator(action) {
		return link.Link{}, ref.NotFound()
	}
	var before, after link.Link
	ids := idClaimer{store: s.cfg.Store}
	err = ids.commit(ctx, s.cfg.Store.Shard(group.Shard), func(tx store.DB) error {
		locked, err := linkdb.Lock(ctx, tx, group.ID, []int64{found.ID})
		if err != nil {
			return err
		}
		if err := editable(locked, ref, action); err != nil {
			return err
		}
		before = locked[0]
		before.Counts = found.Counts
		after = before
		after.Settings = before.Clone()
		if err := change(tx, &after); err != nil || reflect.DeepEqual(before, after) {
			return err
		}
		if after.ExternalID != "" && after.ExternalID != before.ExternalID {
			if err := ids.require(ctx, tx, &after); err != nil {
				return err
			}
		}
		changes := []linkdb.Change{{Before: before, After: after}}
		err = linkdb.Save(ctx, tx, changes, s.cause(c, action))
		after = changes[0].After
		return err
	})
	if err != nil {
		return link.Link{}, err
	}
	c.view.Name(&after)
	if after.Version != before.Version {
		c.WorkspaceID = group.WorkspaceID // so that its members see what an administrator did
		s.cfg.Guard.Record(ctx, c.Actor, "link."+string(action), after.ShortURL, detail)
		s.Announce(ctx, group.Shard)
	}
	return after, nil
}

func editable(locked []link.Link, ref link.Ref, action link.Action) error {
	switch {
	case len(locked) == 0 || locked[0].Life == link.Purged:
		return ref.NotFound()
	case locked[0].Life == link.Binned && action != link.Restore && action != link.Purge && !byAdministrator(action):
		return ref.InBin()
	case ref.IfVersion != 0 && ref.IfVersion != locked[0].Version:
		return ref.Conflict(locked[0].Version)
	}
	return nil
}

func (s *Service) cause(c caller, action link.Action) linkdb.Cause {
	return linkdb.Cause{At: s.cfg.Now().UnixMilli(), By: c.AccountID, Action: action}
}

// Announce makes a shard's edits hold at once for the redirects of this
// process, which shares the follower. Other processes learn of them at their
// next poll, as this one does if the catch-up fails.
func (s *Service) Announce(ctx context.Context, shard int) {
	_ = s.cfg.Follower.CatchUp(ctx, shard, s.cfg.Follower.Now())
}
