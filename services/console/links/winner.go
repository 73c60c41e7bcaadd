package links

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// undoDepth is how many of a link's versions are searched for its test.
const undoDepth = 100

// ChooseWinner sends all of a link's visitors to the variant with an id, by removing
// the others. Their figures stay.
func (s *Service) ChooseWinner(ctx context.Context, actor account.Actor, ref link.Ref, variant string) error {
	return s.Edit(ctx, actor, ref, func(settings link.Settings) (patch link.Patch, err error) {
		if err := actor.Require(account.Editor); err != nil {
			return patch, err
		}
		if !settings.Tested() {
			return patch, abtest.NoTest()
		}
		var ids []string
		for _, v := range settings.Variants {
			if strconv.Itoa(v.ID) == variant {
				return link.Patch{Fields: []string{"variants"}, Settings: link.Settings{Variants: []link.Variant{v}}}, nil
			}
			ids = append(ids, strconv.Itoa(v.ID))
		}
		return patch, abtest.UnknownVariant(variant, ids)
	})
}

// UndoWinner reverts a link to when it last had several variants, unless that would
// lose a later change to its destinations.
func (s *Service) UndoWinner(ctx context.Context, actor account.Actor, ref link.Ref) error {
	l, err := s.Get(ctx, actor, ref)
	if err != nil {
		return err
	}
	if err := actor.Require(account.Editor); err != nil {
		return err
	}
	history, err := s.History(ctx, actor, ref, "", undoDepth)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(history.Items, func(r link.Revision) bool { return len(r.Before.Variants) > 1 })
	if len(l.Variants) != 1 || at < 0 {
		return abtest.NoWinner()
	}
	chosen := history.Items[at].Before.Clone()
	chosen.Variants = slices.DeleteFunc(chosen.Variants, func(v link.Variant) bool { return v.ID != l.Variants[0].ID })
	if slices.ContainsFunc(link.Options, func(o link.Option) bool { return o.Destination && !o.Equal(&chosen, &l.Settings) }) {
		return problem.New(problem.Conflict, "edited_since_winner", "the link's destinations have been edited since; go back to an earlier version in its history instead")
	}
	ref.IfVersion = cmp.Or(ref.IfVersion, l.Version)
	_, err = s.Change(ctx, actor, ref, link.Revert, history.Items[at].Version)
	return err
}
