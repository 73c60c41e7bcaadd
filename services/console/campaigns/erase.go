package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Erase removes the recipients' own columns from a campaign for good. The
// links, their clicks and the columns that they were made from stay.
func (s *Service) Erase(ctx context.Context, actor account.Actor, id int64) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, campaign.KindCampaign, id)
	if err != nil || job.ErasedAt != 0 {
		return job, err
	}
	if job.Busy() {
		return job, stillRunning(job)
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	for seq := range job.Spec.Chunks {
		if err := eraseChunk(ctx, db, job, seq); err != nil {
			return job, err
		}
	}
	// Marked last, so that an erasure that breaks off is seen to need repeating.
	if err := campaigndb.MarkErased(ctx, db, job); err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "erase", "")
	return s.reload(ctx, job)
}

func eraseChunk(ctx context.Context, db store.DB, job campaign.Job, seq int64) error {
	rows, err := campaigndb.Rows(ctx, db, job, seq)
	if err != nil {
		return err
	}
	for i, row := range rows {
		rows[i] = job.Spec.Layout.Erase(row)
	}
	if err := campaigndb.ReplaceRows(ctx, db, job, seq, rows); err != nil {
		return err
	}
	outcomes, err := campaigndb.Outcomes(ctx, db, job, seq)
	changed := false
	for i := range outcomes {
		changed = outcomes[i].Erase(&job.Spec.Layout) || changed
	}
	if err != nil || !changed {
		return err
	}
	return campaigndb.ReplaceOutcomes(ctx, db, job, seq, outcomes)
}

// Delete starts removing a campaign for good: its rows, its links, whose codes
// stay taken, and its group, if that was made for it and holds nothing else. It
// is gone once Wait returns it as done.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id int64) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return job, err
	}
	if job.Busy() {
		return job, stillRunning(job)
	}
	if job, err = s.startAlone(ctx, job, campaign.Deleting); err != nil {
		return job, err
	}
	if job.State != campaign.Deleting { // it was resumed meanwhile
		return job, stillRunning(job)
	}
	s.record(ctx, actor, job, "delete", "")
	return job, nil
}
