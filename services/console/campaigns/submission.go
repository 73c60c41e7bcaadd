package campaigns

import (
	"context"
	"fmt"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// submission ties every attempt at a request to one job. The answer recorded under
// the idempotency key is the job's group and id, saved before the job is
// stored, so that whichever attempt gets furthest completes the same job.
type submission struct {
	service *Service
	actor   account.Actor
	key     string // empty if the caller gave none
	body    []byte
	request controldb.Request
	job     campaign.Job // its ID is zero until an attempt has reserved one
	// source is the campaign whose rows a follow-up copies, and nil for any other job.
	source *campaign.Job
}

func (s *Service) newSubmission(ctx context.Context, actor account.Actor, kind campaign.Kind, key string, body []byte) (*submission, error) {
	t := &submission{service: s, actor: actor, key: key, body: append([]byte(kind), body...), job: campaign.Job{
		WorkspaceID: actor.WorkspaceID, Kind: kind, CreatedBy: actor.AccountID, CreatedAt: time.Now().UnixMilli(),
	}}
	return t, t.refresh(ctx)
}

func (t *submission) refresh(ctx context.Context) (err error) {
	if t.key == "" {
		return nil
	}
	t.request, err = controldb.ClaimRequest(ctx, t.service.cfg.Store, t.actor.WorkspaceID, t.key, t.body)
	if err != nil || t.request.Answer == nil {
		return err
	}
	_, err = fmt.Sscan(string(t.request.Answer), &t.job.GroupID, &t.job.ID)
	return err
}

// started returns the job, if an earlier attempt got it going.
func (t *submission) started(ctx context.Context) (campaign.Job, bool, error) {
	if t.job.ID == 0 {
		return campaign.Job{}, false, nil
	}
	job, err := t.service.reload(ctx, t.job)
	if problem.Is(err, problem.NotFound) {
		return job, false, nil
	}
	return job, err == nil && job.State != campaign.Staging, err
}

// launch stores a staged file and starts its job, which is an import if survey
// is not nil. It returns the job as it was when it started.
func (t *submission) launch(ctx context.Context, group link.Group, st *staged, survey *importSurvey) (campaign.Job, error) {
	s := t.service
	if survey != nil {
		if err := s.prepareImport(ctx, t.actor, survey, st, &t.job.Spec); err != nil {
			return campaign.Job{}, err
		}
	}
	if err := t.reserve(ctx, group); err != nil {
		return campaign.Job{}, err
	}
	job, err := s.store(ctx, t.job, st)
	if err != nil {
		return campaign.Job{}, err
	}
	if job, err = t.start(ctx, job); err != nil {
		return campaign.Job{}, err
	}
	if !job.Spec.DryRun {
		s.record(ctx, t.actor, job, "create", fmt.Sprintf("%d rows", job.Total))
	}
	if t.key != "" {
		// Another attempt may have stored the job first, and repeats will see its version.
		job, err = s.reload(ctx, job)
	}
	return asStarted(job), err
}

func (t *submission) start(ctx context.Context, job campaign.Job) (campaign.Job, error) {
	if t.source != nil {
		return t.startCopy(ctx, job)
	}
	return t.service.start(ctx, job, campaign.Running, 0)
}

// reserve gives the job its id and its group, which is created if its ID is
// zero.
func (t *submission) reserve(ctx context.Context, group link.Group) (err error) {
	s := t.service
	t.job.Spec.OwnGroup = group.ID == 0
	if t.key != "" {
		turn := &s.reserving[int(t.request.RetryKey[link.RetryKeyBytes-1])%len(s.reserving)]
		turn.Lock()
		defer turn.Unlock()
	}
	if err := t.refresh(ctx); err != nil || t.job.ID != 0 {
		return err
	}
	created := group.ID == 0
	if created {
		if group, err = s.createGroup(ctx, t.actor, group); err != nil {
			return err
		}
	}
	if err := t.take(ctx, group.ID); err != nil || !created || t.job.GroupID == group.ID {
		return err
	}
	// An attempt on another console was quicker.
	return s.cfg.Creator.DeleteGroup(account.WithCredential(ctx, t.actor.Credential), group.ID)
}

func (t *submission) take(ctx context.Context, groupID int64) error {
	control := t.service.cfg.Store.Control()
	id, err := store.Next(ctx, control, "job", 1)
	if err != nil || t.key == "" {
		t.job.GroupID, t.job.ID = groupID, id
		return err
	}
	if err := controldb.SaveAnswer(ctx, control, t.request, fmt.Append(nil, groupID, id)); err != nil {
		return err
	}
	return t.refresh(ctx)
}

func (s *Service) createGroup(ctx context.Context, actor account.Actor, group link.Group) (link.Group, error) {
	return s.cfg.Creator.CreateGroup(account.WithCredential(ctx, actor.Credential), group, "")
}
