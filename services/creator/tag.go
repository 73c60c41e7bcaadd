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
// short is finished by calling it again. Links in the recycle bin keep the tag.
func (s *Service) RenameTag(ctx context.Context, from, to string) (changed int64, err error) {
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
	groups, err := c.view.Groups(ctx, c.WorkspaceID)
	for _, group := range groups {
		for n := sliceSize; n > 0 && err == nil; changed += int64(n) {
			n, err = s.retagSlice(ctx, c, group, from, to)
		}
	}
	if changed > 0 {
		s.cfg.Guard.Record(ctx, c.Actor, action, from, to)
	}
	return changed, err
}

func (s *Service) retagSlice(ctx context.Context, c caller, group link.Group, from, to string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	shard := s.cfg.Store.Shard(group.Shard)
	ids, err := linkdb.Tagged(ctx, shard, group.ID, from, sliceSize)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	var changes []linkdb.Change
	err = shard.Tx(ctx, func(tx store.DB) error {
		links, err := linkdb.Lock(ctx, tx, group.ID, ids)
		if err != nil {
			return err
		}
		changes = changes[:0]
		for _, before := range links {
			if i := slices.Index(before.Tags, from); i >= 0 && before.Life == link.Kept {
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
	if err != nil {
		return 0, err
	}
	return len(changes), nil
}
