package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/inflight"
)

type linkRoutes struct {
	links *links.Service
	turns inflight.Turns
}

// MountLinks adds the routes for links, tags and groups.
func MountLinks(r *Router, service *links.Service) {
	h := linkRoutes{service, inflight.NewTurns()}
	r.Handle(http.MethodPost, "/api/shorten", h.shorten)
	r.Handle(http.MethodPost, "/api/v1/links", h.create)
	r.Handle(http.MethodPost, "/api/v1/links/batch", h.createBatch, Long)
	r.Handle(http.MethodGet, "/api/v1/links", h.list)
	r.Handle(http.MethodGet, "/api/v1/links/{code}", h.get)
	r.Handle(http.MethodPatch, "/api/v1/links/{code}", h.update)
	r.Handle(http.MethodDelete, "/api/v1/links/{code}", h.remove(link.Delete))
	r.Handle(http.MethodPost, "/api/v1/links/{code}/purge", h.remove(link.Purge))
	r.Handle(http.MethodPost, "/api/v1/links/{code}/restore", h.change(link.Restore))
	r.Handle(http.MethodPost, "/api/v1/links/{code}/block", h.change(link.Block))
	r.Handle(http.MethodPost, "/api/v1/links/{code}/unblock", h.change(link.Unblock))
	r.Handle(http.MethodGet, "/api/v1/admin/blocked-links", listed(blockedLinkOf, service.Blocked))
	r.Handle(http.MethodPost, "/api/v1/links/{code}/revert", h.revert)
	r.Handle(http.MethodGet, "/api/v1/links/{code}/history", h.history)
	r.Handle(http.MethodGet, "/api/v1/links/{code}/qr", h.qr)
	r.Handle(http.MethodGet, "/api/v1/tags", h.tags)
	r.Handle(http.MethodPatch, "/api/v1/tags", h.renameTag, Long)
	r.Handle(http.MethodDelete, "/api/v1/tags", h.removeTag, Long)
	r.Handle(http.MethodPost, "/api/v1/groups", h.createGroup)
	r.Handle(http.MethodGet, "/api/v1/groups", h.groups)
	r.Handle(http.MethodDelete, "/api/v1/groups/{id}", h.deleteGroup)
	r.Handle(http.MethodGet, "/api/v1/groups/{id}", h.group)
	r.Handle(http.MethodPatch, "/api/v1/groups/{id}", h.updateGroup)
}

// IdempotencyKey returns the request's key, or "".
func (c *Call) IdempotencyKey() string { return c.Request.Header.Get("Idempotency-Key") }

func (h linkRoutes) shorten(ctx context.Context, c *Call) error {
	var body struct {
		LongURL string `json:"long_url"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	result, err := h.links.Create(ctx, c.Actor, link.Draft{Settings: link.Settings{URL: body.LongURL}, Reuse: true}, "")
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, map[string]string{"short_url": result.Link.ShortURL})
}

func (h linkRoutes) create(ctx context.Context, c *Call) error {
	data, err := httpserver.ReadBody(c.RequestContext, maxBodyBytes)
	if err != nil {
		return err
	}
	draft, err := decodeDraft(data)
	if err != nil {
		return err
	}
	result, err := h.links.Create(ctx, c.Actor, draft, c.IdempotencyKey())
	if err != nil {
		return err
	}
	setETag(c, result.Link)
	if result.Reused {
		return c.Reply(http.StatusOK, linkOf(result.Link))
	}
	return c.Reply(http.StatusCreated, linkOf(result.Link))
}

// LinkFilter returns the filter that a list or an export is asked for.
func (c *Call) LinkFilter() links.Filter {
	return links.Filter{Group: c.Query("group"), Domain: c.Query("domain"), Text: c.Query("q"), Tag: c.Query("tag"), State: c.Query("state")}
}

func (h linkRoutes) list(ctx context.Context, c *Call) error {
	return replyPage(c, linkOf, func(cursor string, limit int) (paging.Page[link.Link], error) {
		return h.links.List(ctx, c.Actor, links.Query{
			Filter: c.LinkFilter(), ExternalID: c.Query("external_id"), Sort: c.Query("sort"), Cursor: cursor, Limit: limit,
		})
	})
}

func (c *Call) replyLink(l link.Link, err error) error {
	if err != nil {
		return err
	}
	setETag(c, l)
	return c.Reply(http.StatusOK, linkOf(l))
}

func (h linkRoutes) get(ctx context.Context, c *Call) error {
	return c.replyLink(h.links.Get(ctx, c.Actor, c.Ref()))
}

func (h linkRoutes) update(ctx context.Context, c *Call) error {
	data, err := httpserver.ReadBody(c.RequestContext, maxBodyBytes)
	if err != nil {
		return err
	}
	patch, fixed, err := decodePatch(data)
	if err != nil {
		return err
	}
	if len(fixed) > 0 {
		l, err := h.links.Get(ctx, c.Actor, c.Ref())
		if err != nil {
			return err
		}
		// Naming one of these as it is changes nothing. Any other value is refused.
		stored := map[string]string{"code": l.Code, "domain": l.Domain, "group": link.FormatID(l.GroupID)}
		for name, value := range fixed {
			if value != stored[name] {
				patch.Fields = append(patch.Fields, name)
			}
		}
	}
	ref, err := h.conditional(ctx, c)
	if err != nil {
		return err
	}
	return c.replyLink(h.links.Update(ctx, c.Actor, ref, patch))
}

// act makes a change that is not an edit, subject to If-Match.
func (h linkRoutes) act(ctx context.Context, c *Call, action link.Action, version int64) (link.Link, error) {
	ref, err := h.conditional(ctx, c)
	if err != nil {
		return link.Link{}, err
	}
	return h.links.Change(ctx, c.Actor, ref, action, version)
}

func (h linkRoutes) change(action link.Action) Handler {
	return func(ctx context.Context, c *Call) error {
		return c.replyLink(h.act(ctx, c, action, 0))
	}
}

func (h linkRoutes) remove(action link.Action) Handler {
	return func(ctx context.Context, c *Call) error {
		_, err := h.act(ctx, c, action, 0)
		return c.done(err)
	}
}

func (h linkRoutes) revert(ctx context.Context, c *Call) error {
	var body struct {
		Version int64 `json:"version"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.replyLink(h.act(ctx, c, link.Revert, body.Version))
}

func (h linkRoutes) history(ctx context.Context, c *Call) error {
	return replyPage(c, revisionOf, func(cursor string, limit int) (paging.Page[link.Revision], error) {
		return h.links.History(ctx, c.Actor, c.Ref(), cursor, limit)
	})
}

func (h linkRoutes) qr(ctx context.Context, c *Call) error {
	size, err := c.Number("size", links.DefaultQRSize, links.MinQRSize, links.MaxQRSize)
	if err != nil {
		return err
	}
	image, err := h.links.QR(ctx, c.Actor, c.Ref(), links.QROptions{Format: c.Query("format"), Size: size, Correction: c.Query("error_correction")})
	if err != nil {
		return err
	}
	c.Data(http.StatusOK, image.ContentType, image.Data)
	return nil
}
