package jobs

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// sliceLinks is the most links that a job locks at a time.
const sliceLinks = 1000

// editor decides what becomes of some locked links of one group, and counts them.
// Shown links that it has changed before, it must count them and not change them again.
type editor func(ctx context.Context, tx store.DB, links []link.Link, p *campaign.Progress) ([]linkdb.Change, error)

// slice is the links of one commit.
type slice struct {
	place
	ids []int64
}

// edit changes links, given by group, a slice at a time. The last commit moves
// the job to next, and adds the counts of them all.
func (r *run) edit(ctx context.Context, ids map[int64][]int64, next int64, change editor) error {
	all, err := r.slices(ctx, ids)
	if err != nil {
		return err
	}
	var counted campaign.Progress
	for i, s := range all {
		var progress campaign.Progress
		commit := func(tx store.DB) error {
			links, err := linkdb.Lock(ctx, tx, s.group.ID, s.ids)
			if err != nil {
				return err
			}
			progress = counted
			changes, err := change(ctx, tx, links, &progress)
			if err != nil {
				return err
			}
			if i == len(all)-1 {
				err = campaigndb.Advance(ctx, tx, r.job, next, progress)
			} else if s.group.ID == r.job.GroupID {
				err = campaigndb.Pin(ctx, tx, r.job)
			}
			if err != nil || len(changes) == 0 {
				return err
			}
			return linkdb.Save(ctx, tx, changes, r.cause())
		}
		if err := r.inTurn(ctx, s.db, func() error { return s.db.Tx(ctx, commit) }); err != nil {
			return err
		}
		counted = progress
		r.handled.WithLabelValues(string(r.job.Kind)).Add(float64(len(s.ids)))
	}
	r.job.Position = next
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
