package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/events"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type eventRoutes struct{ events *events.Service }

// MountEvents adds the event feed and webhooks.
func MountEvents(r *Router, service *events.Service) {
	h := eventRoutes{service}
	r.Handle(http.MethodGet, "/api/v1/events", h.list)
	r.Handle(http.MethodGet, "/api/v1/webhooks", h.webhooks)
	r.Handle(http.MethodPost, "/api/v1/webhooks", h.create)
	r.Handle(http.MethodGet, "/api/v1/webhooks/{id}", h.webhook)
	r.Handle(http.MethodDelete, "/api/v1/webhooks/{id}", h.delete)
	r.Handle(http.MethodPost, "/api/v1/webhooks/{id}/rotate", h.rotate)
	r.Handle(http.MethodPost, "/api/v1/webhooks/{id}/test", h.test)
	r.Handle(http.MethodPost, "/api/v1/webhooks/{id}/replay", h.replay)
}

func (h eventRoutes) list(ctx context.Context, c *Call) (err error) {
	q := events.Query{Types: events.SplitTypes(c.Query("types")), Cursor: c.Query("cursor")}
	if q.Limit, err = c.Number("limit", events.DefaultPage, 1, paging.MaxSize); err != nil {
		return err
	}
	if q.Since, err = ParseTime("since", orNull(c.Query("since"))); err != nil {
		return err
	}
	page, err := h.events.List(ctx, c.Actor, q)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, page)
}

type webhookJSON struct {
	ID         string        `json:"id"`
	URL        string        `json:"url"`
	Types      []string      `json:"types"`
	Secret     string        `json:"secret,omitempty"`
	CreatedAt  Time          `json:"created_at"`
	Delivered  int64         `json:"delivered"`
	LagSeconds int64         `json:"lag_seconds"`
	RetryAt    Time          `json:"retry_at"`
	LastGapAt  Time          `json:"last_gap_at"`
	LastError  *attemptJSON  `json:"last_error,omitempty"`
	Deliveries []attemptJSON `json:"deliveries"`
}

type attemptJSON struct {
	At      Time           `json:"at"`
	OK      bool           `json:"ok"`
	Events  int            `json:"events"`
	Seconds float64        `json:"duration_seconds"`
	Status  int            `json:"status,omitempty"`
	Failure events.Failure `json:"failure,omitempty"`
	Detail  string         `json:"detail,omitempty"`
}

func attemptOf(a events.Attempt) attemptJSON {
	return attemptJSON{Time(a.At), a.Failure == "", a.Events, float64(a.Millis) / 1000, a.Status, a.Failure, a.Detail}
}

func webhookOf(w events.Webhook) webhookJSON {
	out := webhookJSON{
		ID: link.FormatID(w.ID), URL: w.URL, Types: orEmpty(w.Types), Secret: w.Secret, CreatedAt: Time(w.CreatedAt),
		Delivered: w.Delivered, LagSeconds: w.LagSeconds(), RetryAt: Time(w.RetryAt), LastGapAt: Time(w.GapAt), Deliveries: listOf(w.Attempts, attemptOf),
	}
	if w.LastError != nil {
		out.LastError = new(attemptOf(*w.LastError))
	}
	return out
}

func (h eventRoutes) webhooks(ctx context.Context, c *Call) error {
	all, err := h.events.Webhooks(ctx, c.Actor)
	return replyPart(c, webhookOf, all, err)
}

func (h eventRoutes) webhook(ctx context.Context, c *Call) error {
	w, err := h.events.Webhook(ctx, c.Actor, c.id("id"))
	return replyWith(c, http.StatusOK, webhookOf, w, err)
}

func (h eventRoutes) create(ctx context.Context, c *Call) error {
	var body struct {
		URL   string   `json:"url"`
		Types []string `json:"types"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	w, err := h.events.CreateWebhook(ctx, c.Actor, body.URL, body.Types, c.IdempotencyKey())
	return replyWith(c, http.StatusCreated, webhookOf, w, err)
}

func (h eventRoutes) delete(ctx context.Context, c *Call) error {
	return c.done(h.events.DeleteWebhook(ctx, c.Actor, c.id("id")))
}

func (h eventRoutes) rotate(ctx context.Context, c *Call) error {
	w, err := h.events.RotateSecret(ctx, c.Actor, c.id("id"))
	return replyWith(c, http.StatusOK, webhookOf, w, err)
}

func (h eventRoutes) test(ctx context.Context, c *Call) error {
	a, err := h.events.Test(ctx, c.Actor, c.id("id"))
	return replyWith(c, http.StatusOK, attemptOf, a, err)
}

func (h eventRoutes) replay(ctx context.Context, c *Call) error {
	var body struct {
		Since *string `json:"since"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	if body.Since == nil {
		return problem.Field("since", "required", "is required")
	}
	since, err := ParseTime("since", body.Since)
	if err != nil {
		return err
	}
	return c.done(h.events.Replay(ctx, c.Actor, c.id("id"), since))
}
