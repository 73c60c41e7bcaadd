package campaigns

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/sharedb"
)

// Kept is what the erasure of a campaign leaves.
type Kept struct {
	// Columns are headers, letters or numbers.
	Columns []string
	// Links leaves destinations as they are. Otherwise they lose the parts that were
	// made from erased cells.
	Links bool
}

// Erase starts taking a campaign's cells for good out of its rows and links, along
// with the links' history and the addresses in their clicks. It returns the erasure,
// which is over once Wait returns it as done. A later one can keep less.
func (s *Service) Erase(ctx context.Context, actor account.Actor, id int64, kept Kept) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return job, err
	}
	if job.Busy() {
		return job, stillRunning(job)
	}
	erasure := campaign.Erasure{Targets: []campaign.ErasureTarget{wholeOf(job)}, KeepLinks: kept.Links}
	if erasure.Keep, err = job.Spec.Layout.ColumnsToKeep(kept.Columns); err != nil {
		return job, err
	}
	started, err := s.startErasure(ctx, actor, erasure)
	if err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "erase", describeKept(&job.Spec.Layout, &erasure))
	return started, nil
}

func wholeOf(job campaign.Job) campaign.ErasureTarget {
	return campaign.ErasureTarget{GroupID: job.GroupID, JobID: job.ID, Chunks: job.Spec.Chunks}
}

// describeKept gives the detail of an audit entry.
func describeKept(layout *campaign.Layout, e *campaign.Erasure) string {
	var details, labels []string
	if e.KeepLinks {
		details = append(details, "keep_links=true")
	}
	for _, column := range e.Keep {
		labels = append(labels, layout.Label(column))
	}
	if len(labels) > 0 {
		details = append(details, "keep="+strings.Join(labels, ", "))
	}
	return strings.Join(details, " ")
}

// newErasure returns a job in the group of the first target.
func (s *Service) newErasure(ctx context.Context, actor account.Actor, e campaign.Erasure) (campaign.Job, error) {
	id, err := store.Next(ctx, s.cfg.Store.Control(), "job", 1)
	return campaign.Job{
		ID: id, GroupID: e.Targets[0].GroupID, WorkspaceID: actor.WorkspaceID, Kind: campaign.KindErasure, State: campaign.Deleting,
		CreatedBy: actor.AccountID, CreatedAt: time.Now().UnixMilli(), Spec: campaign.Spec{Erasure: e},
	}, err
}

func (s *Service) startErasure(ctx context.Context, actor account.Actor, e campaign.Erasure) (campaign.Job, error) {
	job, err := s.newErasure(ctx, actor, e)
	if err != nil {
		return job, err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	// A follow-up either starts before this or sees it; see startCopy.
	err = campaigndb.Exclusively(ctx, s.cfg.Store, job.WorkspaceID, func(on through) error { return campaigndb.Insert(ctx, on(db), job) })
	if err != nil {
		return job, err
	}
	s.cfg.Wake()
	return job, nil
}

// beingErased reports whether an erasure of the whole campaign is under way.
func beingErased(ctx context.Context, db store.DB, job campaign.Job) (bool, error) {
	busy, err := campaigndb.Busy(ctx, db, job.WorkspaceID)
	return slices.ContainsFunc(busy, func(other campaign.Job) bool {
		return slices.ContainsFunc(other.Spec.Erasure.Targets, func(t campaign.ErasureTarget) bool { return t.JobID == job.ID && t.Whole() })
	}), err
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
	if err := s.optOuts().Keep(ctx, job); err != nil {
		return job, err
	}
	if job, err = s.startAlone(ctx, job, campaign.Deleting); err != nil {
		return job, err
	}
	if job.State != campaign.Deleting { // it was resumed meanwhile
		return job, stillRunning(job)
	}
	s.record(ctx, actor, job, "delete", "")
	return job, sharedb.DeleteOfCampaign(ctx, s.cfg.Store.Control(), job.GroupID, job.ID)
}
