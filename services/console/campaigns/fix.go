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
)

const previewChanges = 10

// FixPreview shows what a replacement would do.
type FixPreview struct {
	Matched int64
	// Invalid counts the results that are not allowed. Unless it is zero, the
	// fix is refused.
	Invalid int64
	// Samples holds the first few changes, those that are invalid first.
	Samples []Change
}

// Change is one link's destination before and after a replacement, as people read it.
type Change struct {
	ShortURL      string
	Before, After string
	Error         *problem.Error // nil if the result is allowed
}

// PreviewFix tries a replacement on every link of a scope, and changes nothing.
func (s *Service) PreviewFix(ctx context.Context, actor account.Actor, scope Scope, r campaign.Replacement) (*FixPreview, error) {
	t, err := s.target(ctx, actor, scope, account.Editor)
	if err != nil {
		return nil, err
	}
	if err := r.Check(); err != nil {
		return nil, err
	}
	return s.try(ctx, t, r)
}

func (s *Service) try(ctx context.Context, t target, r campaign.Replacement) (*FixPreview, error) {
	view := s.cfg.Directory.Current()
	var p FixPreview
	err := s.eachLink(ctx, t, func(l *link.Link) bool {
		after, matched, invalid := r.Apply(s.policy(view), l.Settings)
		if !matched {
			return true
		}
		p.Matched++
		place, change := len(p.Samples), Change{}
		if invalid != nil {
			place, change.Error = int(p.Invalid), problem.From(invalid)
			p.Invalid++
		}
		if place < previewChanges {
			view.Name(l)
			from, to := campaign.FirstChange(l.Settings, after)
			change.ShortURL, change.Before, change.After = l.ShortURL, campaign.Readable(from), campaign.Readable(to)
			p.Samples = slices.Insert(p.Samples, place, change)[:min(len(p.Samples)+1, previewChanges)]
		}
		return true
	})
	return &p, err
}

// Fix checks the result for every link of a scope and, if all are valid, starts
// replacing. It is in force once Wait returns it as done.
func (s *Service) Fix(ctx context.Context, actor account.Actor, scope Scope, r campaign.Replacement, idempotencyKey string) (campaign.Job, error) {
	t, err := s.target(ctx, actor, scope, account.Editor)
	if err != nil {
		return campaign.Job{}, err
	}
	if err := r.Check(); err != nil {
		return campaign.Job{}, err
	}
	sub, err := s.newSubmission(ctx, actor, campaign.KindFix, idempotencyKey, fmt.Appendf(nil, "%s%d %q %q", scope.Kind, scope.ID, r.Find, r.Replace))
	if err != nil {
		return campaign.Job{}, err
	}
	if job, started, err := sub.started(ctx); started || err != nil {
		return job, err
	}
	sub.job.Spec.Replacement = r
	return s.startFix(ctx, sub, t, func() (int64, error) { return s.validate(ctx, t, r) })
}

// startFix starts a submitted fix of a target, unless count, which says how many
// links it is to change, refuses it.
func (s *Service) startFix(ctx context.Context, sub *submission, t target, count func() (int64, error)) (campaign.Job, error) {
	sub.job = t.confine(sub.job)
	sub.job.State = campaign.Running
	n, err := s.neighbourhood(ctx, sub.job)
	if err != nil {
		return campaign.Job{}, err
	}
	if err := n.requireIdle(ctx, directly); err != nil {
		return campaign.Job{}, err
	}
	if sub.job.Total, err = count(); err != nil {
		return campaign.Job{}, err
	}
	if err := sub.reserve(ctx, t.group); err != nil {
		return campaign.Job{}, err
	}
	// Asked again, because checking takes long enough for a second click.
	n.job = sub.job
	if err := n.exclusively(ctx, n.requireIdle, func(db store.DB) error { return campaigndb.Insert(ctx, db, sub.job) }); err != nil {
		return campaign.Job{}, err
	}
	s.cfg.Wake()
	s.record(ctx, sub.actor, sub.job, "create", sub.job.Spec.Winner)
	return sub.job, nil
}

func (s *Service) validate(ctx context.Context, t target, r campaign.Replacement) (matched int64, err error) {
	p, err := s.try(ctx, t, r)
	if err != nil {
		return 0, err
	}
	if p.Invalid > 0 {
		return 0, problem.Field("replace", "invalid_result", "nothing was changed, because {invalid} of the {matched} results would be invalid. For {example}, {cause}",
			p.Invalid, p.Matched, p.Samples[0].ShortURL, p.Samples[0].Error.Detail)
	}
	return p.Matched, nil
}

// has reports whether a fix that shares a group with the target reaches its links.
func (t target) has(fix *campaign.Job) bool { return t.source.ID == 0 || fix.Covers(&t.source) }

// GetFix returns one of the fixes that Fixes lists.
func (s *Service) GetFix(ctx context.Context, actor account.Actor, scope Scope, id int64) (campaign.Job, error) {
	fixes, err := s.allFixes(ctx, actor, scope)
	if err != nil {
		return campaign.Job{}, err
	}
	if i := slices.IndexFunc(fixes, func(fix campaign.Job) bool { return fix.ID == id }); i >= 0 {
		return fixes[i], nil
	}
	return campaign.Job{}, notFound(campaign.KindFix, id)
}

// Fixes returns a page of the fixes that reach a scope's links, newest first.
func (s *Service) Fixes(ctx context.Context, actor account.Actor, scope Scope, cursor string, limit int) (paging.Page[campaign.Job], error) {
	fixes, err := s.allFixes(ctx, actor, scope)
	if err != nil {
		return paging.Page[campaign.Job]{}, err
	}
	return page(cursor, limit, func(before int64, _ int) ([]campaign.Job, error) {
		return slices.DeleteFunc(fixes, func(fix campaign.Job) bool { return before != 0 && fix.ID >= before }), nil
	})
}

func (s *Service) allFixes(ctx context.Context, actor account.Actor, scope Scope) ([]campaign.Job, error) {
	t, err := s.target(ctx, actor, scope, account.Viewer)
	if err != nil {
		return nil, err
	}
	n, err := s.neighbourhood(ctx, t.confine(campaign.Job{}))
	if err != nil {
		return nil, err
	}
	concealed, err := s.conceals(ctx, actor, t)
	if err != nil {
		return nil, err
	}
	fixes, err := n.fixes(ctx, directly)
	for i := 0; concealed && i < len(fixes); i++ {
		fixes[i].Spec.Replacement = campaign.Replacement{Find: "…", Replace: "…"}
	}
	return slices.DeleteFunc(fixes, func(fix campaign.Job) bool { return !t.has(&fix) }), err
}
