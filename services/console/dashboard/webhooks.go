package dashboard

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/events"
	"github.com/hopline/hopline/services/internal/problem"
)

func (d *Dashboard) webhookRoutes() []entry {
	return []entry{
		{get, "settings/webhooks", d.webhooksPage, 0},
		{post, "settings/webhooks", d.createWebhook, 0},
		{post, "settings/webhooks/:id/test", d.testWebhook, 0},
		{post, "settings/webhooks/:id/replay", d.replayWebhook, 0},
		{post, "settings/webhooks/:id/rotate", d.rotateWebhook, 0},
		{post, "settings/webhooks/:id/delete", d.deleteWebhook, 0},
	}
}

type webhooksPage struct {
	frame
	Webhooks []events.Webhook
}

func (*webhooksPage) Types() []string { return events.Types() }

func (p *webhooksPage) HourAgo() string {
	return formatClock(time.Now().Add(-time.Hour).UnixMilli(), p.r.zone)
}

func (p *webhooksPage) Outcome(a events.Attempt) string { return p.r.outcomeOf(a) }

func (r *request) outcomeOf(a events.Attempt) string {
	if a.Status != 0 {
		return r.T("The receiver answered %d", a.Status)
	}
	return r.Term("webhook_failure", string(a.Failure))
}

func (d *Dashboard) webhooksPage(ctx context.Context, r *request) error {
	if r.text("view") == "events" {
		return d.eventsPage(ctx, r)
	}
	all, err := d.cfg.Events.Webhooks(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/webhooks", &webhooksPage{Webhooks: all})
}

type eventsPage struct{ listPage[events.Event] }

func (*eventsPage) JSON(e events.Event) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // the template does that
	err := encoder.Encode(e)
	return text.String(), err
}

func (d *Dashboard) eventsPage(ctx context.Context, r *request) (err error) {
	page, q := &eventsPage{}, events.Query{Cursor: r.text("cursor"), Since: time.Now().Add(-time.Hour).UnixMilli(), Limit: pageSize}
	if page.Page, err = d.cfg.Events.List(ctx, r.actor, q); err != nil {
		return err
	}
	if len(page.Items) < pageSize {
		page.Next = ""
	}
	return d.render(ctx, r, "settings/events", page)
}

func (d *Dashboard) createWebhook(ctx context.Context, r *request) error {
	w, err := d.cfg.Events.CreateWebhook(ctx, r.actor, r.text("url"), r.values["types"], r.idempotencyKey())
	if err != nil {
		return err
	}
	return d.fragment(r, "settings/webhooks", "secret", &secretPage{Secret: w.Secret})
}

func (d *Dashboard) rotateWebhook(ctx context.Context, r *request) error {
	w, err := d.cfg.Events.RotateSecret(ctx, r.actor, r.id())
	if err != nil {
		return err
	}
	return d.fragment(r, "settings/webhooks", "secret", &secretPage{Secret: w.Secret})
}

func (d *Dashboard) testWebhook(ctx context.Context, r *request) error {
	a, err := d.cfg.Events.Test(ctx, r.actor, r.id())
	if err == nil && a.Failure != "" {
		return problem.New(problem.Conflict, "test_failed", "the test was not delivered. {cause}", r.outcomeOf(a))
	}
	return r.done(err, r.T("The test was delivered"))
}

func (d *Dashboard) replayWebhook(ctx context.Context, r *request) error {
	since, _ := time.ParseInLocation(clockLayout, r.text("since"), r.zone) // Replay refuses the zero time
	return r.done(d.cfg.Events.Replay(ctx, r.actor, r.id(), since.UnixMilli()), r.T("Sending again"))
}

func (d *Dashboard) deleteWebhook(ctx context.Context, r *request) error {
	return r.done(d.cfg.Events.DeleteWebhook(ctx, r.actor, r.id()), r.T("Webhook deleted"))
}
