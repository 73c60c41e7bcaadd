package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// move takes a link from the variant that its row drew to the winner. Either is
// empty if the row's cells do not make a URL that is allowed.
type move struct{ from, to string }

// sendToWinner takes a fix with a winner through its campaign's chunks before next. It
// passes over a link that has been edited or erased, whose destination is no
// longer a matter of the test.
func (r *run) sendToWinner(ctx context.Context, next int64) error {
	moves := map[int64]move{}
	for seq := r.job.Position; seq < next; seq++ {
		if err := r.addMoves(ctx, moves, seq); err != nil {
			return err
		}
	}
	ids := map[int64][]int64{r.job.GroupID: slices.Sorted(maps.Keys(moves))}
	return r.edit(ctx, ids, next, func(ctx context.Context, tx store.DB, links []link.Link, p *campaign.Progress) (changes []linkdb.Change, err error) {
		records, err := r.records(ctx, tx, links)
		for _, l := range links {
			_, moved := records[l.ID]
			switch m := moves[l.ID]; {
			case moved:
				p.Done++
			case l.URL == m.to:
			case l.Life != link.Kept || l.URL != m.from || m.to == "":
				p.Failed++
			default:
				p.Done++
				after := l.Settings
				after.URL = m.to
				changes = append(changes, changeTo(l, after))
			}
		}
		return changes, err
	})
}

// addMoves adds those of a chunk, by link.
func (r *run) addMoves(ctx context.Context, moves map[int64]move, seq int64) error {
	db := r.home.db
	source, found, err := campaigndb.Get(ctx, db, r.job.GroupID, r.job.Spec.Source.ID)
	if !found {
		return err
	}
	mapper, mapperErr := source.Spec.Layout.Mapper()
	fixes, fixesErr := replacementsIn(ctx, db, &source)
	rows, rowsErr := campaigndb.Rows(ctx, db, source, seq)
	outcomes, err := campaigndb.Outcomes(ctx, db, source, seq)
	if err = cmp.Or(mapperErr, fixesErr, rowsErr, err); err != nil {
		return err
	}
	policy := r.cfg.Creator.Policy(r.view)
	for i, o := range outcomes {
		if len(o.Links) == 0 || o.Variant == r.job.Spec.Winner {
			continue
		}
		var m move
		m.from, _ = mapper.VariantURL(policy, rows[i], o.Variant, fixes)
		if to, err := mapper.VariantURL(policy, rows[i], r.job.Spec.Winner, fixes); err == nil {
			m.to = to
		}
		moves[o.Links[source.Spec.Layout.Send.Main()].ID] = m
	}
	return nil
}

// replacementsIn returns those that are in force in a campaign's links, oldest
// first. The winner's own links have had them, so the others must too.
func replacementsIn(ctx context.Context, db store.DB, source *campaign.Job) (all []campaign.Replacement, err error) {
	fixes, err := campaigndb.Fixes(ctx, db, source.GroupID)
	slices.SortFunc(fixes, func(a, b campaign.Job) int { return cmp.Compare(a.ID, b.ID) })
	for _, fix := range fixes {
		if fix.Spec.Winner == "" && fix.State != campaign.Undone && fix.Covers(source) {
			all = append(all, fix.Spec.Replacement)
		}
	}
	return all, err
}
