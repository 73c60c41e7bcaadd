package api

import (
	"context"
	"net/http"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
)

// jobWait is how long a request waits for its job before it answers that the
// job is still under way.
const jobWait = 15 * time.Minute

// fixRoutes serves the fixes of campaigns, of imports or, if kind is empty, of groups.
type fixRoutes struct {
	service *campaigns.Service
	kind    campaign.Kind
}

func (h fixRoutes) scope(c *Call) campaigns.Scope {
	return campaigns.Scope{Kind: h.kind, ID: c.id("id")}
}

func (h fixRoutes) mount(r *Router, collection string) {
	path := collection + "/{id}/rewrites"
	r.Handle(http.MethodPost, path, h.create, Long)
	r.Handle(http.MethodGet, path, h.list)
	r.Handle(http.MethodGet, path+"/{rewrite}", h.get)
	r.Handle(http.MethodPost, path+"/{rewrite}/undo", h.undo, Long)
}

func (h fixRoutes) create(ctx context.Context, c *Call) error {
	var body struct {
		Find    string  `json:"find"`
		Replace *string `json:"replace"`
		DryRun  bool    `json:"dry_run"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	if body.Replace == nil {
		return problem.Field("replace", "missing_field", `is needed; give "" to remove the text`)
	}
	replacement := campaign.Replacement{Find: body.Find, Replace: *body.Replace}
	if !body.DryRun {
		return h.run(ctx, c, func() (campaign.Job, error) {
			return h.service.Fix(ctx, c.Actor, h.scope(c), replacement, c.IdempotencyKey())
		})
	}
	preview, err := h.service.PreviewFix(ctx, c.Actor, h.scope(c), replacement)
	return replyWith(c, http.StatusOK, fixPreviewOf, preview, err)
}

func (h fixRoutes) undo(ctx context.Context, c *Call) error {
	return h.run(ctx, c, func() (campaign.Job, error) {
		return h.service.Undo(ctx, c.Actor, h.scope(c), c.id("rewrite"))
	})
}

// run answers 200 only for a fix or an undo that is in force.
func (h fixRoutes) run(ctx context.Context, c *Call, start func() (campaign.Job, error)) error {
	wait, err := c.choice("wait")
	if err != nil {
		return err
	}
	job, err := start()
	if err != nil {
		return err
	}
	if wait == nil || *wait {
		if job, err = awaitJob(ctx, h.service, job); err != nil {
			return err
		}
	}
	switch {
	case job.Busy():
		return c.Reply(http.StatusAccepted, fixOf(job))
	case job.State == campaign.Failed:
		return problem.New(problem.Internal, "rewrite_failed", "the fix {id} stopped part of the way ({cause}); undo it", job.ID, job.Reason())
	}
	return c.Reply(http.StatusOK, fixOf(job))
}

func awaitJob(ctx context.Context, service *campaigns.Service, job campaign.Job) (campaign.Job, error) {
	ctx, cancel := stream.Bound(ctx, jobWait)
	defer cancel()
	return service.Wait(ctx, job)
}

func (h fixRoutes) get(ctx context.Context, c *Call) error {
	job, err := h.service.GetFix(ctx, c.Actor, h.scope(c), c.id("rewrite"))
	return replyWith(c, http.StatusOK, fixOf, job, err)
}

func (h fixRoutes) list(ctx context.Context, c *Call) error {
	return replyPage(c, fixOf, func(cursor string, limit int) (paging.Page[campaign.Job], error) {
		return h.service.Fixes(ctx, c.Actor, h.scope(c), cursor, limit)
	})
}
