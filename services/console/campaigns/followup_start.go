package campaigns

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// erasureIn returns an erasure that is under way in some of a campaign's rows, or nil.
func erasureIn(ctx context.Context, db store.DB, job campaign.Job) (*campaign.Job, error) {
	busy, err := campaigndb.Busy(ctx, db, job.WorkspaceID)
	for _, other := range busy {
		if slices.ContainsFunc(other.Spec.Erasure.Targets, func(t campaign.ErasureTarget) bool { return t.JobID == job.ID }) {
			return &other, nil
		}
	}
	return nil, err
}

// beginCopy comes before a follow-up reads the rows of its source.
func (t *submission) beginCopy(ctx context.Context, source *campaign.Job) error {
	db, err := t.service.shard(ctx, source.GroupID)
	if err != nil {
		return err
	}
	t.source = source
	t.job.Spec.CopiedAfter, err = campaigndb.ErasedChunks(ctx, db, *source)
	return err
}

// startCopy starts a stored follow-up, or deletes it if an erasure has begun in its
// source since beginCopy. Erasures begin under the same lock, so any later one can
// find the follow-up.
func (t *submission) startCopy(ctx context.Context, job campaign.Job) (campaign.Job, error) {
	s := t.service
	from, err := s.shard(ctx, t.source.GroupID)
	if err != nil {
		return job, err
	}
	home, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	var found bool
	err = campaigndb.Exclusively(ctx, s.cfg.Store, job.WorkspaceID, func(on through) (err error) {
		// The stored rows, and so the CopiedAfter that counts, may be an earlier attempt's.
		if job, found, err = campaigndb.Get(ctx, on(home), t.job.GroupID, t.job.ID); !found || job.State != campaign.Staging {
			return err
		}
		state, err := t.nextState(ctx, on(from), job.Spec.CopiedAfter)
		if err != nil {
			return err
		}
		err = campaigndb.Start(ctx, on(home), job, state, 0)
		job.State = state
		return err
	})
	if err != nil {
		return job, err
	}
	s.cfg.Wake()
	if found && job.State != campaign.Deleting {
		return job, nil
	}
	if t.key != "" {
		if err := controldb.ForgetAnswer(ctx, s.cfg.Store.Control(), t.request); err != nil {
			return job, err
		}
	}
	refusal := problem.New(problem.Conflict, "erased:while_copying", "recipients of the campaign {id} were erased while the follow-up was being made; try again", t.source.ID)
	refusal.RetryAfter = time.Second
	return job, refusal
}

// nextState looks for an erasure first, so that one which ends meanwhile has been counted.
func (t *submission) nextState(ctx context.Context, from store.DB, copiedAfter int64) (campaign.State, error) {
	if erasure, err := erasureIn(ctx, from, *t.source); erasure != nil || err != nil {
		return campaign.Deleting, err
	}
	if erased, err := campaigndb.ErasedChunks(ctx, from, *t.source); erased < 0 || erased != copiedAfter || err != nil {
		return campaign.Deleting, err
	}
	return campaign.Running, nil
}
