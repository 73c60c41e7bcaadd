package creator

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// RenameTag implements link.Creator. It commits in slices, so one that is cut
// short is finished by calling it again. It reaches into the recycle bin, or a
// restored link would bring the old tag back.
func (s *Service) RenameTag(ctx context.Context, from, to string) (int64, error) {
	c, err := s.authorize(ctx, account.Editor)
	if err != nil {
		return 0, err
	}
	if from, err = link.CleanTag("tag", from); err != nil {
		return 0, err
	}
	action := "tag.remove"
	if to != "" {
		action = "tag.rename"
		if to, err = link.CleanTag("name", to); err != nil || to == from {
			return 0, err
		}
	}
	changed, err := s.retagWorkspace(ctx, c, from, to)
	if changed > 0 {
		s.cfg.Guard.Record(ctx, c.Actor, action, from, to)
	}
	return changed, err
}

func (s *Service) retagWorkspace(ctx context.Context, c caller, from, to string) (changed int64, err error) {
	shards, err := c.view.Shards(ctx, c.WorkspaceID)
	if err != nil {
		return 0, err
	}
	// So that a server that is down does not leave the tag with two names.
	if err := store.Reach(ctx, shards); err != nil {
		return 0, err
	}
	for _, shard := range shards {
		for n := sliceSize; n > 0; changed += int64(n) {
			if n, err = s.retagSlice(ctx, c, shard, from, to); err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}

func (s *Service) retagSlice(ctx context.Context, c caller, shard store.DB, from, to string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var changes []linkdb.Change
	err := shard.Tx(ctx, func(tx store.DB) error {
		links, err := linkdb.LockTagged(ctx, tx, c.WorkspaceID, from, sliceSize)
		if err != nil {
			return err
		}
		changes = changes[:0]
		for _, before := range links {
			if i := slices.Index(before.Tags, from); i >= 0 {
				after := before
				after.Tags = slices.Delete(slices.Clone(before.Tags), i, i+1)
				if to != "" && !slices.Contains(after.Tags, to) {
					after.Tags = slices.Insert(after.Tags, i, to)
				}
				changes = append(changes, linkdb.Change{Before: before, After: after})
			}
		}
		return linkdb.Save(ctx, tx, changes, s.cause(c, link.Update))
	})
	return len(changes), err
}
