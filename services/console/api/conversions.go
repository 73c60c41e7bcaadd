package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type conversionRoutes struct {
	ledger *ledger.Ledger
	stats  *stats.Service
}

// MountConversions adds the routes for conversions.
func MountConversions(r *Router, l *ledger.Ledger, s *stats.Service) {
	h := conversionRoutes{l, s}
	r.Handle(http.MethodPost, "/api/v1/conversions", h.create, ForConversions)
	r.Handle(http.MethodGet, "/api/v1/conversions", h.list, ForConversions)
	r.Handle(http.MethodDelete, "/api/v1/conversions/{id}", h.delete, ForConversions)
}

func (h conversionRoutes) create(ctx context.Context, c *Call) error {
	var body struct {
		ClickID    string  `json:"click_id"`
		Code       string  `json:"code"`
		Domain     string  `json:"domain"`
		Event      string  `json:"event"`
		ExternalID string  `json:"external_id"`
		Amount     string  `json:"amount"`
		Currency   string  `json:"currency"`
		At         *string `json:"at"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	at, err := ParseTime("at", body.At)
	if err != nil {
		return err
	}
	shown, repeat, err := h.ledger.Record(ctx, c.Actor, ledger.Posted{
		ClickID: body.ClickID, Link: link.Ref{Domain: body.Domain, Code: body.Code}, Event: body.Event, ExternalID: body.ExternalID,
		Amount: body.Amount, Currency: body.Currency, At: at,
	})
	switch {
	case err != nil:
		return err
	case repeat:
		return c.Reply(http.StatusOK, shown)
	}
	return c.Reply(http.StatusCreated, shown)
}

func (h conversionRoutes) list(ctx context.Context, c *Call) (err error) {
	asked := statsQuery{call: c}
	q := ledger.Query{
		Link: link.Ref{Domain: c.Query("domain"), Code: c.Query("code")}, Event: c.Query("event"), ExternalID: c.Query("external_id"),
		Cursor: c.Query("cursor"), Limit: asked.limit(ledger.MaxPage),
	}
	if asked.err != nil {
		return asked.err
	}
	// A refund looks its order up this way, and then deletes whatever it finds.
	if c.QueryArgs().Has("external_id") && q.ExternalID == "" {
		return problem.Field("external_id", "invalid_option:empty_filter", "is empty; give it a value, or leave it out to get everything")
	}
	if q.GroupID, err = link.ParseGroupID(c.Query("group")); err != nil {
		return err
	}
	if q.From, q.To, err = h.stats.Span(ctx, c.Actor, asked.period()); err != nil {
		return err
	}
	page, err := h.ledger.List(ctx, c.Actor, q)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, page)
}

func (h conversionRoutes) delete(ctx context.Context, c *Call) error {
	return c.done(h.ledger.Delete(ctx, c.Actor, c.Param("id")))
}
