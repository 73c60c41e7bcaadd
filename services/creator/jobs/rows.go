package jobs

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// place is a group and its shard. It is looked up for each slice, because a
// shard can move.
type place struct {
	group link.Group
	db    store.DB
}

func (w *Worker) place(ctx context.Context, groupID int64) (place, error) {
	group, err := w.cfg.Directory.Current().Group(ctx, groupID)
	if err != nil {
		return place{}, err
	}
	return place{group, w.cfg.Store.Shard(group.Shard)}, nil
}

// A campaign works on two chunks at once, so that one's codes are claimed while
// the other's links are inserted, and notes its position after every few.
const (
	chunksAtOnce  = 2
	chunksPerStep = 8
)

// chunks makes the links of the next chunks. Rows that bring their own codes
// go strictly in order, so that the first to ask for a code gets it.
func (r *run) chunks(ctx context.Context) (err error) {
	if r.home.group.Archived {
		return problem.New(problem.Conflict, "group_archived", "the group has been archived")
	}
	if r.mapper, err = r.job.Spec.Layout.Mapper(); err != nil {
		return err
	}
	end := r.job.Position + 1
	if r.job.Kind == campaign.KindCampaign && r.job.Spec.Layout.Column(campaign.Code) < 0 {
		end = min(r.job.Position+chunksPerStep, r.job.Spec.Chunks)
	}
	all, together := errgroup.WithContext(ctx)
	all.SetLimit(chunksAtOnce)
	for seq := r.job.Position; seq < end; seq++ {
		all.Go(func() error { return r.chunk(together, seq) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	if err := campaigndb.Advance(ctx, r.home.db, r.job, end, campaign.Progress{}); err != nil {
		return err
	}
	r.job.Position = end
	return nil
}

func (r *run) chunk(ctx context.Context, seq int64) (err error) {
	defer contain(&err)
	if done, err := campaigndb.Outcomes(ctx, r.home.db, r.job, seq); done != nil || err != nil {
		return err
	}
	rows, err := campaigndb.Rows(ctx, r.home.db, r.job, seq)
	if err != nil {
		return err
	}
	if r.job.Kind == campaign.KindImport {
		err = r.importRows(ctx, rows)
	} else {
		err = r.createRows(ctx, seq, rows)
	}
	if err != nil {
		return err
	}
	r.handled.WithLabelValues(string(r.job.Kind)).Add(float64(len(rows)))
	return nil
}

func (r *run) create(ctx context.Context, group link.Group, drafts []link.Draft, commit func(store.DB, []link.Result) error) error {
	return r.createBulk(ctx, creator.Bulk{Group: group, Drafts: drafts, Commit: commit})
}

func (r *run) createBulk(ctx context.Context, bulk creator.Bulk) error {
	bulk.AccountID = r.job.CreatedBy
	return r.inTurn(ctx, r.home.db, func() error {
		_, err := r.cfg.Creator.CreateBulk(ctx, bulk)
		return err
	})
}

func made(l *link.Link) campaign.Made {
	return campaign.Made{ID: l.ID, DomainID: l.DomainID, Code: l.Code}
}

func tally(outcomes []campaign.Outcome) (p campaign.Progress) {
	for _, o := range outcomes {
		switch {
		case len(o.Errors) > 0:
			p.Failed++
		case o.Existing:
			p.Existing++
		case len(o.Links) > 0:
			p.Done++
		}
	}
	return p
}
