package jobs

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// sliceLinks is the most links that a transaction of a job locks.
	sliceLinks = 1000
	// stepLinks is about how many a fix takes before it notes its position.
	stepLinks = chunksPerStep * sliceLinks
)

// editor decides what becomes of some locked links of one group, and counts them.
// Shown links that it has changed before, it must count them and not change them again.
type editor func(ctx context.Context, tx store.DB, links []link.Link, p *campaign.Progress) ([]linkdb.Change, error)

// slice is the links of one commit.
type slice struct {
	place
	ids []int64
}

// edit changes links, given by group, in slices, a few at once. The last commit
// comes after all others, moves the job to next, and adds the counts of them all.
func (r *run) edit(ctx context.Context, ids map[int64][]int64, next int64, change editor) error {
	all, err := r.slices(ctx, ids)
	if err != nil {
		return err
	}
	last, counts := len(all)-1, make([]campaign.Progress, len(all))
	others, together := errgroup.WithContext(ctx)
	others.SetLimit(chunksAtOnce)
	for i, s := range all[:last] {
		others.Go(func() (err error) {
			defer contain(&err)
			return r.editSlice(together, s, change, func(tx store.DB, p campaign.Progress) error {
				if counts[i] = p; s.group.ID != r.job.GroupID {
					return nil
				}
				return campaigndb.Pin(together, tx, r.job)
			})
		})
	}
	if err := others.Wait(); err != nil {
		return err
	}
	err = r.editSlice(ctx, all[last], change, func(tx store.DB, sum campaign.Progress) error {
		for _, p := range counts {
			sum.Done, sum.Failed, sum.Restored = sum.Done+p.Done, sum.Failed+p.Failed, sum.Restored+p.Restored
		}
		return campaigndb.Advance(ctx, tx, r.job, next, sum)
	})
	if err == nil {
		r.job.Position = next
	}
	return err
}

// editSlice calls counted in the slice's transaction, before its changes are saved.
func (r *run) editSlice(ctx context.Context, s slice, change editor, counted func(store.DB, campaign.Progress) error) error {
	commit := func(tx store.DB) error {
		links, err := linkdb.Lock(ctx, tx, s.group.ID, s.ids)
		if err != nil {
			return err
		}
		var progress campaign.Progress
		changes, err := change(ctx, tx, links, &progress)
		if err != nil {
			return err
		}
		if err := counted(tx, progress); err != nil || len(changes) == 0 {
			return err
		}
		return linkdb.Save(ctx, tx, changes, r.cause())
	}
	if err := r.inTurn(ctx, s.db, func() error { return s.db.Tx(ctx, commit) }); err != nil {
		return err
	}
	r.handled.WithLabelValues(string(r.job.Kind)).Add(float64(len(s.ids)))
	return nil
}

// slices ends with one of the job's own group, even if that is empty.
func (r *run) slices(ctx context.Context, ids map[int64][]int64) ([]slice, error) {
	var others, own []slice
	for groupID, ofGroup := range ids {
		at, err := r.place(ctx, groupID)
		if err != nil {
			return nil, err
		}
		for some := range slices.Chunk(ofGroup, sliceLinks) {
			if groupID == r.job.GroupID {
				own = append(own, slice{at, some})
			} else {
				others = append(others, slice{at, some})
			}
		}
	}
	if len(own) == 0 {
		own = []slice{{place: r.home}}
	}
	return append(others, own...), nil
}

// announce makes the job's edits hold at once for the redirects of this process.
func (r *run) announce(ctx context.Context) error {
	told := map[int]bool{}
	for _, groupID := range r.job.Groups() {
		at, err := r.place(ctx, groupID)
		if err != nil {
			return err
		}
		if !told[at.group.Shard] {
			told[at.group.Shard] = true
			r.cfg.Creator.Announce(ctx, at.group.Shard)
		}
	}
	return nil
}
