package campaigns

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Undo starts putting back what a fix replaced, except in links whose
// destinations have been edited since. Repeating it tries those again. It is
// refused while a later fix of the same links is in force.
func (s *Service) Undo(ctx context.Context, actor account.Actor, scope Scope, id int64) (campaign.Job, error) {
	job, err := s.GetFix(ctx, actor, scope, id)
	if err != nil {
		return job, err
	}
	if err := actor.Require(account.Editor); err != nil {
		return job, err
	}
	switch {
	case scope.Kind != "" && job.Spec.Source.ID == 0:
		return job, problem.New(problem.Conflict, "group_wide_fix", "fix {id} is of the whole group {group}; undo it there", job.ID, job.GroupID)
	case job.State == campaign.Running:
		return job, stillRunning(job)
	case job.State == campaign.Undoing || job.State == campaign.Undone && job.Restored >= job.Done:
		return job, nil
	}
	if err := s.requireLatest(ctx, job); err != nil {
		return job, err
	}
	if job, err = s.startAlone(ctx, job, campaign.Undoing); err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "undo", "")
	return job, nil
}

// requireLatest names the latest fix that keeps an undo from any of its links.
func (s *Service) requireLatest(ctx context.Context, fix campaign.Job) error {
	n, err := s.neighbourhood(ctx, fix)
	if err != nil {
		return err
	}
	fixes, err := n.fixes(ctx, directly)
	if err != nil {
		return err
	}
	for _, other := range fixes {
		if other.ID == fix.ID || other.State == campaign.Undone {
			continue
		}
		if again, err := n.fixedAgain(ctx, other); err != nil {
			return err
		} else if again {
			return problem.New(problem.Conflict, "fixed_again", "the later fix {id} ({find:.60q} to {replace:.60q}) changed some of the same links; undo that first",
				other.ID, other.Spec.Find, other.Spec.Replace)
		}
	}
	return nil
}

// fixedAgain reports whether other changed a link after n's own fix had.
func (n *neighbourhood) fixedAgain(ctx context.Context, other campaign.Job) (bool, error) {
	if other.FinishedAt != 0 && other.ID < n.job.ID && other.FinishedAt < n.job.CreatedAt {
		return false, nil
	}
	shared := other.Groups()
	for shard, groups := range n.groups {
		for _, groupID := range groups {
			if !slices.Contains(shared, groupID) {
				continue
			}
			if again, err := campaigndb.FixedAgain(ctx, n.store.Shard(shard), groupID, n.job.ID, other.ID); again || err != nil {
				return again, err
			}
		}
	}
	return false, nil
}
