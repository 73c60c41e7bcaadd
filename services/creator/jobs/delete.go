package jobs

import (
	"context"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// deleteStep purges the links of a campaign's next chunk.
func (r *run) deleteStep(ctx context.Context) error {
	db := r.home.db
	if err := campaigndb.DeleteChunks(ctx, db, r.job, r.job.Position); err != nil {
		return err
	}
	ids, err := campaigndb.OwnLinks(ctx, db, r.job, r.job.Position)
	if err != nil {
		return err
	}
	// Nothing could find these recipients again, to erase them.
	if err := r.inTurn(ctx, db, func() error { return clickdb.Anonymize(ctx, db, r.job.GroupID, ids[r.job.GroupID]) }); err != nil {
		return err
	}
	return r.edit(ctx, ids, r.job.Position+1, purge)
}

func (r *run) deletionIsWritten() bool {
	return r.job.Kind != campaign.KindErasure && r.job.State == campaign.Deleting && r.job.Position >= r.job.Spec.Chunks
}

// endDeletion clears Redis and the files as an erasure does. It removes the campaign
// last, since its record is what makes a broken-off deletion go on.
func (r *run) endDeletion(ctx context.Context) error {
	db := r.home.db
	if err := campaigndb.DeleteChunks(ctx, db, r.job, r.job.Position); err != nil {
		return err
	}
	if err := r.announce(ctx); err != nil {
		return err
	}
	if err := deleteFixes(ctx, db, r.job.GroupID, r.job.ID); err != nil {
		return err
	}
	if err := r.cfg.Creator.EvictPurged(ctx, r.home.group); err != nil {
		return err
	}
	if err := conversiondb.AnonymizeJob(ctx, db, r.job.GroupID, r.job.ID); err != nil {
		return err
	}
	if err := r.scrub(ctx, db); err != nil {
		return err
	}
	if err := r.remove(ctx); err != nil {
		return err
	}
	r.job.State = campaign.Done
	return nil
}

// remove takes the campaign's group with it, if that was made for it and has no other use.
func (r *run) remove(ctx context.Context) error {
	db, group := r.home.db, r.home.group
	// Format 1 did not record OwnGroup, but a chosen group is older than its campaign.
	if !r.job.Spec.OwnGroup && group.CreatedAt <= r.job.CreatedAt {
		return campaigndb.Discard(ctx, db, r.job)
	}
	shared, err := campaigndb.SharesGroup(ctx, db, r.job)
	if err != nil {
		return err
	}
	if shared {
		return campaigndb.Discard(ctx, db, r.job)
	}
	if ended, err := r.cfg.Creator.RemoveGroup(ctx, group); err != nil || !ended { // which drops its jobs
		return err
	}
	return groupdb.MarkWiped(ctx, db, group.ID) // endDeletion has done that
}

// eraseIfDeleted finishes an erasure in a campaign whose group was deleted under it.
func (r *run) eraseIfDeleted(ctx context.Context, at place, target campaign.ErasureTarget) error {
	if _, found, err := campaigndb.Get(ctx, at.db, target.GroupID, target.JobID); found || err != nil {
		return err
	}
	return r.cfg.Creator.WipeGroup(ctx, at.group)
}

func purge(_ context.Context, _ store.DB, links []link.Link, _ *campaign.Progress) (changes []linkdb.Change, _ error) {
	for _, l := range links {
		if l.Life != link.Purged {
			change := changeTo(l, link.Settings{})
			change.After.Life = link.Purged
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// deleteFixes removes those fixes of one campaign that have ended.
func deleteFixes(ctx context.Context, db store.DB, groupID, campaignID int64) error {
	fixes, err := campaigndb.Fixes(ctx, db, groupID)
	if err != nil {
		return err
	}
	for _, fix := range fixes {
		if fix.Spec.Source.ID != campaignID || fix.Busy() {
			continue
		}
		if err := campaigndb.Discard(ctx, db, fix); err != nil {
			return err
		}
	}
	return deleteSpentFixes(ctx, db, groupID)
}
