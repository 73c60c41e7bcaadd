package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Cancel stops a campaign or an import. The links that it has made stay, and
// Resume lets it go on.
func (s *Service) Cancel(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, kind, id)
	if err != nil || job.State != campaign.Running || kind == campaign.KindFix {
		return job, err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	if err := campaigndb.Cancel(ctx, db, job, problem.New(problem.Conflict, "cancelled", "it was cancelled")); err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "cancel", "")
	return s.reload(ctx, job)
}

// Resume lets a failed job go on from where it stopped.
func (s *Service) Resume(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, kind, id)
	if err != nil || job.State != campaign.Failed {
		return job, err
	}
	n, err := s.resumable(ctx, job)
	if err != nil {
		return job, err
	}
	err = n.exclusively(ctx, n.requireUnfixed, func(db store.DB) error { return campaigndb.Start(ctx, db, job, campaign.Running, job.Position) })
	if job, err = s.started(ctx, job, campaign.Running, job.Position, err); err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "resume", "")
	return job, nil
}

// CheckResume returns the Conflict with which Resume would now refuse a failed
// job that the service gave out, or nil.
func (s *Service) CheckResume(ctx context.Context, job campaign.Job) error {
	n, err := s.resumable(ctx, job)
	if err != nil {
		return err
	}
	return n.requireUnfixed(ctx, directly)
}

func (s *Service) resumable(ctx context.Context, job campaign.Job) (*neighbourhood, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	group, err := view.Group(ctx, job.GroupID)
	if err != nil {
		return nil, err
	}
	erasing, err := beingErased(ctx, s.cfg.Store.Shard(group.Shard), job)
	switch {
	case err != nil:
		return nil, err
	case job.ErasedAt != 0 || erasing:
		return nil, problem.New(problem.Conflict, "erased", "the campaign's rows have been erased, so it cannot go on")
	case job.Kind == campaign.KindFix:
		return nil, problem.New(problem.Conflict, "not_resumable", "a failed fix cannot go on; undo it")
	case group.Archived:
		return nil, problem.New(problem.Conflict, "group_archived:resume", "its group is archived, and takes no new links; bring the group back first")
	}
	return s.neighbourhood(ctx, job)
}

// requireUnfixed refuses a job whose remaining rows would miss a fix that
// its first links have had.
func (n *neighbourhood) requireUnfixed(ctx context.Context, on through) error {
	fixes, err := n.fixes(ctx, on)
	for _, fix := range fixes {
		if fix.Covers(&n.job) && fix.State != campaign.Undone {
			return problem.New(problem.Conflict, "fixed_meanwhile",
				"the remaining rows would miss fix {id}; undo it, resume, and fix again when all links are made", fix.ID)
		}
	}
	return err
}
