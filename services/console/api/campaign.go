package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// sheetRoutes serves campaigns or imports, which differ only in what their
// rows are for.
type sheetRoutes struct {
	service *campaigns.Service
	kind    campaign.Kind
	purpose campaign.Purpose
	submit  func(context.Context, account.Actor, *campaigns.Upload, string) (campaign.Job, error)
}

// MountCampaigns adds the routes for campaigns, fixes, imports and exports.
func MountCampaigns(r *Router, service *campaigns.Service) {
	sheetRoutes{service, campaign.KindImport, campaign.ForImport, service.Import}.mount(r, "/api/v1/imports")
	h := sheetRoutes{service, campaign.KindCampaign, campaign.ForCampaign, service.Create}
	h.mount(r, "/api/v1/campaigns")
	h.mountResults(r)
	recipientRoutes{service}.mount(r)
	r.Handle(http.MethodGet, "/api/v1/export", h.export)
	r.Handle(http.MethodDelete, "/api/v1/campaigns/{id}", h.delete, Long)
	r.Handle(http.MethodPost, "/api/v1/imports/{id}/run", h.importForReal, Long)
	fixRoutes{service: service}.mount(r, "/api/v1/groups")
}

func (h sheetRoutes) mount(r *Router, path string) {
	r.Handle(http.MethodPost, path, h.create, Long)
	r.Handle(http.MethodPost, path+"/preview", h.preview, Long)
	r.Handle(http.MethodGet, path, h.list)
	r.Handle(http.MethodGet, path+"/{id}", h.onJob(h.service.Get))
	r.Handle(http.MethodPost, path+"/{id}/cancel", h.onJob(h.service.Cancel))
	r.Handle(http.MethodPost, path+"/{id}/resume", h.onJob(h.service.Resume))
	r.Handle(http.MethodGet, path+"/{id}/sheet", h.sheet)
	r.Handle(http.MethodGet, path+"/{id}/rows", h.rows)
	fixRoutes{h.service, h.kind}.mount(r, path)
}

// receive also takes options from the query, where the form has none.
func (h sheetRoutes) receive(c *Call) (*campaigns.Upload, error) {
	limits := h.service.Limits()
	if err := limits.CheckSize(int64(c.Request.Header.ContentLength()) - campaigns.FormOverhead); err != nil {
		c.SetConnectionClose()
		return nil, err
	}
	up, err := h.service.Receive(c.Actor, string(c.ContentType()), httpserver.Body(c.RequestContext, limits.Bytes+campaigns.FormOverhead))
	if err != nil {
		return nil, err
	}
	c.QueryArgs().VisitAll(func(name, value []byte) { up.AddField(string(name), string(value)) })
	return up, nil
}

func (h sheetRoutes) create(ctx context.Context, c *Call) error {
	up, err := h.receive(c)
	if err != nil {
		return err
	}
	defer up.Close()
	job, err := h.submit(ctx, c.Actor, up, c.IdempotencyKey())
	return replyWith(c, http.StatusAccepted, sheetJobOf, job, err)
}

func (h sheetRoutes) preview(ctx context.Context, c *Call) error {
	up, err := h.receive(c)
	if err != nil {
		return err
	}
	defer up.Close()
	preview, err := h.service.Preview(ctx, c.Actor, up, h.purpose)
	return replyWith(c, http.StatusOK, sheetPreviewOf, preview, err)
}

func (h sheetRoutes) list(ctx context.Context, c *Call) error {
	return replyPage(c, sheetJobOf, func(cursor string, limit int) (paging.Page[campaign.Job], error) {
		return h.service.List(ctx, c.Actor, h.kind, cursor, limit)
	})
}

func (h sheetRoutes) onJob(do func(context.Context, account.Actor, campaign.Kind, int64) (campaign.Job, error)) Handler {
	return func(ctx context.Context, c *Call) error {
		job, err := do(ctx, c.Actor, h.kind, c.id("id"))
		return replyWith(c, http.StatusOK, sheetJobOf, job, err)
	}
}

// delete answers 204 once the campaign's links are gone, and 202 if that takes too long.
func (h sheetRoutes) delete(ctx context.Context, c *Call) error {
	job, err := h.service.Delete(ctx, c.Actor, c.id("id"))
	if err != nil {
		return err
	}
	if job, err = awaitJob(ctx, h.service, job); err != nil || !job.Busy() {
		return c.done(err)
	}
	c.SetStatusCode(http.StatusAccepted)
	return nil
}

func (h sheetRoutes) importForReal(ctx context.Context, c *Call) error {
	allow, err := c.choice("allow_unprotected")
	if err != nil {
		return err
	}
	job, err := h.service.ImportForReal(ctx, c.Actor, c.id("id"), allow != nil && *allow, c.IdempotencyKey())
	return replyWith(c, http.StatusAccepted, sheetJobOf, job, err)
}

func (h sheetRoutes) export(ctx context.Context, c *Call) error {
	return c.replyFile(h.service.Export(ctx, c.Actor, c.LinkFilter(), sheet.Format(c.Query("format"))))
}

func (c *Call) replyFile(file *campaigns.Download, err error) error {
	if err != nil {
		return err
	}
	stream.File(c.RequestContext, file.FileName, file.ContentType, file)
	return nil
}
