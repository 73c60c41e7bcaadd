package campaigns

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Create checks a whole file and starts a campaign, in a new group unless the
// field "group" names one. A refused file creates nothing. A repeat with the
// same key returns the job as it was when it started.
func (s *Service) Create(ctx context.Context, actor account.Actor, up *Upload, idempotencyKey string) (campaign.Job, error) {
	return s.submit(ctx, actor, up, campaign.KindCampaign, idempotencyKey, nil)
}

// submit takes a campaign, or an import if it is given that import's survey.
func (s *Service) submit(ctx context.Context, actor account.Actor, up *Upload, kind campaign.Kind, key string, survey *importSurvey) (campaign.Job, error) {
	if err := actor.Require(account.Editor); err != nil {
		return campaign.Job{}, err
	}
	sub, err := s.newSubmission(ctx, actor, kind, key, slices.Concat(up.digest, []byte(up.Fields.Encode())))
	if err != nil {
		return campaign.Job{}, err
	}
	if job, started, err := sub.started(ctx); started || err != nil {
		return asStarted(job), err
	}
	group, err := s.describe(ctx, actor, up, &sub.job)
	if err != nil {
		return campaign.Job{}, err
	}
	st, err := s.stage(ctx, actor, up, survey)
	if err != nil {
		return campaign.Job{}, err
	}
	defer st.file.Close()
	return sub.launch(ctx, group, st, survey)
}

// asStarted takes back all that has happened to a job since it started. Nothing
// else in a job ever changes, so the first answer need not be stored.
func asStarted(job campaign.Job) campaign.Job {
	job.State, job.Progress, job.Position = campaign.Running, campaign.Progress{}, 0
	job.Error, job.FinishedAt, job.ErasedAt = nil, 0, 0
	return job
}

func (up *Upload) field(name string) string { return strings.TrimSpace(up.Fields.Get(name)) }

// describe fills in the job from the form, and returns its group. The group's
// ID is zero if it is yet to be created.
func (s *Service) describe(ctx context.Context, actor account.Actor, up *Upload, job *campaign.Job) (link.Group, error) {
	if err := link.CheckText("name", up.field("name"), link.MaxGroupName); err != nil {
		return link.Group{}, err
	}
	job.Name, job.Spec.FileName = cmp.Or(up.field("name"), stem(up.Name), string(job.Kind)), up.Name
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return link.Group{}, err
	}
	if host := up.field("domain"); host != "" {
		if domain := view.Domain(host); domain == nil || !domain.UsableBy(actor.WorkspaceID) {
			return link.Group{}, problem.Field("domain", "unknown_domain", "{host:.64q} is not a domain of this workspace", host)
		}
		job.Spec.Domain = host
	}
	if up.field("group") == "" && job.Kind == campaign.KindCampaign {
		return newGroup(up, job.Name)
	}
	return s.existingGroup(ctx, actor, up)
}

func newGroup(up *Upload, name string) (group link.Group, err error) {
	group = link.Group{Name: name, Strategy: link.Strategy(up.field("code_strategy"))}
	if group.CodeLength, err = strconv.Atoi(cmp.Or(up.field("code_length"), "0")); err != nil {
		return group, problem.Field("code_length", "invalid_option:number", "must be a number")
	}
	err = group.Clean()
	return group, err
}

func (s *Service) existingGroup(ctx context.Context, actor account.Actor, up *Upload) (link.Group, error) {
	id, err := strconv.ParseInt(cmp.Or(up.field("group"), "0"), 10, 64)
	if err != nil {
		return link.Group{}, problem.Field("group", "invalid_id", "must be the id of a group")
	}
	if up.field("code_strategy")+up.field("code_length") != "" {
		return link.Group{}, problem.Field("group", "conflicting_options:group_codes", "has its own code_strategy and code_length; leave those out")
	}
	group, err := s.group(ctx, actor, id)
	if err != nil {
		return link.Group{}, err
	}
	if group.Archived {
		return link.Group{}, problem.Field("group", "group_archived:choice", "is archived, and takes no new links")
	}
	return group, nil
}
