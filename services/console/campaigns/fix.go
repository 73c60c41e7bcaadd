package campaigns

import (
	"context"
	"fmt"
	"slices"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	scanLinks      = 1000
	previewChanges = 10
)

// eachLink visits the links of a group that pass the filter, a page at a time.
func eachLink(ctx context.Context, db store.DB, groupID int64, filter linkdb.Filter, visit func(*link.Link) error) error {
	for after := int64(0); ; {
		links, err := linkdb.Scan(ctx, db, groupID, filter, after, scanLinks)
		for i := 0; err == nil && i < len(links); i++ {
			after, err = links[i].ID, visit(&links[i])
		}
		if err != nil || len(links) < scanLinks {
			return err
		}
	}
}

func (s *Service) groupFor(ctx context.Context, actor account.Actor, groupID int64, role account.Role) (link.Group, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return link.Group{}, err
	}
	if groupID <= 0 { // never the default group by accident
		return link.Group{}, problem.New(problem.NotFound, "group_not_found", "there is no such group")
	}
	group, err := s.group(ctx, actor, groupID)
	if err == nil {
		err = actor.Require(role)
	}
	return group, err
}

// PreviewFix tries a replacement on every link of a group, and changes
// nothing.
func (s *Service) PreviewFix(ctx context.Context, actor account.Actor, groupID int64, r campaign.Replacement) (*FixPreview, error) {
	group, err := s.groupFor(ctx, actor, groupID, account.Editor)
	if err == nil {
		err = r.Check()
	}
	if err != nil {
		return nil, err
	}
	return s.try(ctx, group, r)
}

func (s *Service) try(ctx context.Context, group link.Group, r campaign.Replacement) (*FixPreview, error) {
	view := s.cfg.Directory.Current()
	var p FixPreview
	err := eachLink(ctx, s.cfg.Store.Shard(group.Shard), group.ID, linkdb.Filter{}, func(l *link.Link) error {
		after, matched, invalid := r.Apply(s.policy(view), l.Settings)
		if !matched {
			return nil
		}
		p.Matched++
		place, reason := len(p.Samples), ""
		if invalid != nil {
			place, reason = int(p.Invalid), problem.From(invalid).Detail
			p.Invalid++
		}
		if place < previewChanges {
			view.Name(l)
			change := Change{ShortURL: l.ShortURL, Error: reason}
			change.Before, change.After = campaign.FirstChange(l.Settings, after)
			p.Samples = slices.Insert(p.Samples, place, change)[:min(len(p.Samples)+1, previewChanges)]
		}
		return nil
	})
	return &p, err
}

// Fix checks the result for every link of a group and, if all are valid,
// starts replacing. It is in force once Wait returns it as done.
func (s *Service) Fix(ctx context.Context, actor account.Actor, groupID int64, r campaign.Replacement, idempotencyKey string) (campaign.Job, error) {
	group, err := s.groupFor(ctx, actor, groupID, account.Editor)
	if err == nil {
		err = r.Check()
	}
	if err != nil {
		return campaign.Job{}, err
	}
	t, err := s.newSubmission(ctx, actor, campaign.KindFix, idempotencyKey, fmt.Appendf(nil, "%d %q %q", group.ID, r.Find, r.Replace))
	if err != nil {
		return campaign.Job{}, err
	}
	if job, started, err := t.started(ctx); started || err != nil {
		return job, err
	}
	if t.job.Total, err = s.validate(ctx, group, r); err != nil {
		return campaign.Job{}, err
	}
	t.job.Name, t.job.State, t.job.Spec.Replacement = group.Name, campaign.Running, r
	if err := t.reserve(ctx, group); err != nil {
		return campaign.Job{}, err
	}
	// Asked again, because checking takes long enough for a second click.
	err = s.cfg.Store.Shard(group.Shard).Tx(ctx, func(tx store.DB) error {
		if err := requireIdle(ctx, tx, group.ID, t.job.ID); err != nil {
			return err
		}
		return campaigndb.Insert(ctx, tx, t.job)
	})
	if err != nil {
		return campaign.Job{}, err
	}
	s.cfg.Wake()
	s.record(ctx, actor, t.job, "create", fmt.Sprintf("%q to %q in %d links", r.Find, r.Replace, t.job.Total))
	return t.job, nil
}

func (s *Service) validate(ctx context.Context, group link.Group, r campaign.Replacement) (matched int64, err error) {
	if err := requireIdle(ctx, s.cfg.Store.Shard(group.Shard), group.ID, 0); err != nil {
		return 0, err
	}
	p, err := s.try(ctx, group, r)
	if err == nil && p.Invalid > 0 {
		err = problem.Field("replace", "invalid_result", "nothing was changed, because {invalid} of the {matched} results would be invalid. For {example}, {cause}",
			p.Invalid, p.Matched, p.Samples[0].ShortURL, p.Samples[0].Error)
	}
	return p.Matched, err
}

// requireIdle refuses while another job makes or changes the group's links,
// some of which a fix would then miss.
func requireIdle(ctx context.Context, db store.DB, groupID, ownID int64) error {
	jobs, err := campaigndb.Busy(ctx, db, groupID)
	for _, job := range jobs {
		if job.ID != ownID && !job.Spec.DryRun {
			return stillRunning(job)
		}
	}
	return err
}

// Undo starts putting back what a fix replaced, except in links whose
// destinations have been edited since. Repeating it tries those again, which
// matters when a later fix that stood in the way has been undone.
func (s *Service) Undo(ctx context.Context, actor account.Actor, groupID, id int64) (campaign.Job, error) {
	job, err := s.GetFix(ctx, actor, groupID, id)
	if err != nil {
		return campaign.Job{}, err
	}
	group, err := s.groupFor(ctx, actor, groupID, account.Editor)
	if err != nil || job.State == campaign.Undoing || (job.State == campaign.Undone && job.Restored >= job.Done) {
		return job, err
	}
	if err := requireIdle(ctx, s.cfg.Store.Shard(group.Shard), group.ID, 0); err != nil {
		return job, err
	}
	if job, err = s.start(ctx, job, campaign.Undoing, 0); err == nil {
		s.record(ctx, actor, job, "undo", fmt.Sprintf("%q to %q", job.Spec.Find, job.Spec.Replace))
	}
	return job, err
}

// GetFix returns one of a group's fixes.
func (s *Service) GetFix(ctx context.Context, actor account.Actor, groupID, id int64) (campaign.Job, error) {
	job, err := s.Get(ctx, actor, campaign.KindFix, id)
	if err == nil && job.GroupID != groupID {
		return campaign.Job{}, notFound(campaign.KindFix, id)
	}
	return job, err
}

// Fixes returns a page of a group's fixes.
func (s *Service) Fixes(ctx context.Context, actor account.Actor, groupID int64, cursor string, limit int) (paging.Page[campaign.Job], error) {
	group, err := s.groupFor(ctx, actor, groupID, account.Viewer)
	if err != nil {
		return paging.Page[campaign.Job]{}, err
	}
	filter := campaigndb.Filter{WorkspaceID: actor.WorkspaceID, Kind: campaign.KindFix, GroupID: group.ID}
	return page(ctx, []store.DB{s.cfg.Store.Shard(group.Shard)}, filter, cursor, limit)
}
