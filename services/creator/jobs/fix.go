package jobs

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// sliceLinks is the most links that a fix locks at a time.
const sliceLinks = 1000

// fixSlice checks each result again: a link may have been edited, or a
// host blocked, since the console checked them all.
func (r *run) fixSlice(ctx context.Context) error {
	ids, last, err := campaigndb.Candidates(ctx, r.home.db, r.job, sliceLinks)
	if err != nil {
		return err
	}
	if last == 0 {
		return r.finishEdits(ctx, campaign.Done)
	}
	policy := r.cfg.Creator.Policy(r.view)
	return r.edit(ctx, link.Fix, ids, last, func(l *link.Link, p *campaign.Progress) (link.Settings, bool) {
		after, matched, err := r.job.Spec.Apply(policy, l.Settings)
		switch {
		case !matched || l.Life != link.Kept:
			return after, false
		case err != nil:
			p.Failed++
			return after, false
		}
		p.Done++
		return after, true
	})
}

func (r *run) undoSlice(ctx context.Context) error {
	before, last, err := campaigndb.Fixed(ctx, r.home.db, r.job, sliceLinks)
	if err != nil {
		return err
	}
	if last == 0 {
		return r.finishEdits(ctx, campaign.Undone)
	}
	return r.edit(ctx, link.Undo, slices.Collect(maps.Keys(before)), last, func(l *link.Link, p *campaign.Progress) (link.Settings, bool) {
		restored, ok := r.job.Spec.Undo(before[l.ID], l.Settings)
		if ok {
			p.Restored++
		}
		return restored, ok
	})
}

// edit changes some links and moves the job to last, in one commit.
func (r *run) edit(ctx context.Context, action link.Action, ids []int64, last int64, change func(*link.Link, *campaign.Progress) (link.Settings, bool)) error {
	slice := func(tx store.DB) error {
		links, err := linkdb.Lock(ctx, tx, r.job.GroupID, ids)
		if err != nil {
			return err
		}
		var progress campaign.Progress
		changes := make([]linkdb.Change, 0, len(links))
		for i := range links {
			if settings, changed := change(&links[i], &progress); changed {
				changes = append(changes, linkdb.Change{Before: links[i], After: links[i]})
				changes[len(changes)-1].After.Settings = settings
			}
		}
		if err := campaigndb.Advance(ctx, tx, r.job, last, progress); err != nil || len(changes) == 0 {
			return err
		}
		return linkdb.Save(ctx, tx, changes, linkdb.Cause{At: time.Now().UnixMilli(), By: r.job.CreatedBy, Action: action, FixID: r.job.ID})
	}
	err := r.inTurn(ctx, r.home.db, func() error { return r.home.db.Tx(ctx, slice) })
	if err == nil {
		r.job.Position = last
		r.handled.WithLabelValues(string(r.job.Kind)).Add(float64(len(ids)))
	}
	return err
}

func (r *run) finishEdits(ctx context.Context, state campaign.State) error {
	r.cfg.Creator.Announce(ctx, r.home.group.Shard)
	return r.finish(ctx, state)
}
