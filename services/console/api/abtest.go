package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

type testRoutes struct {
	links     *links.Service
	stats     *stats.Service
	campaigns *campaigns.Service
}

// MountABTests adds the routes that judge and end the A/B tests of links and campaigns.
func MountABTests(r *Router, l *links.Service, s *stats.Service, c *campaigns.Service) {
	h := testRoutes{l, s, c}
	r.Handle(http.MethodGet, "/api/v1/links/{code}/ab-test", h.ofLink)
	r.Handle(http.MethodPost, "/api/v1/links/{code}/winner", h.chooseForLink)
	r.Handle(http.MethodDelete, "/api/v1/links/{code}/winner", h.undoForLink)
	r.Handle(http.MethodGet, "/api/v1/campaigns/{id}/ab-test", h.ofCampaign, Long)
	r.Handle(http.MethodPost, "/api/v1/campaigns/{id}/winner", h.chooseForCampaign, Long)
	r.Handle(http.MethodDelete, "/api/v1/campaigns/{id}/winner", h.undoForCampaign, Long)
}

type winnerJSON struct {
	Variant string `json:"variant"`
}

func (c *Call) replyTest(test abtest.Test, err error) error {
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, test)
}

func (h testRoutes) ofLink(ctx context.Context, c *Call) error {
	return c.replyTest(h.stats.ABTest(ctx, c.Actor, c.Ref()))
}

func (h testRoutes) chooseForLink(ctx context.Context, c *Call) error {
	var body winnerJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	return h.changeLink(ctx, c, func(ref link.Ref) error { return h.links.ChooseWinner(ctx, c.Actor, ref, body.Variant) })
}

func (h testRoutes) undoForLink(ctx context.Context, c *Call) error {
	return h.changeLink(ctx, c, func(ref link.Ref) error { return h.links.UndoWinner(ctx, c.Actor, ref) })
}

// changeLink takes If-Match and answers with the link, as other edits do.
func (h testRoutes) changeLink(ctx context.Context, c *Call, change func(link.Ref) error) error {
	routes := linkRoutes{links: h.links}
	ref, err := routes.conditional(ctx, c)
	if err != nil {
		return err
	}
	if err := change(ref); err != nil {
		return err
	}
	return routes.get(ctx, c)
}

func (h testRoutes) ofCampaign(ctx context.Context, c *Call) error {
	return c.replyTest(h.campaigns.OfEvent(c.Query("event")).ABTest(ctx, c.Actor, c.id("id"), abtest.Metric(c.Query("metric"))))
}

func (h testRoutes) chooseForCampaign(ctx context.Context, c *Call) error {
	var body winnerJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	return fixRoutes{service: h.campaigns}.run(ctx, c, func() (campaign.Job, error) {
		return h.campaigns.ChooseWinner(ctx, c.Actor, c.id("id"), body.Variant)
	})
}

func (h testRoutes) undoForCampaign(ctx context.Context, c *Call) error {
	return fixRoutes{service: h.campaigns}.run(ctx, c, func() (campaign.Job, error) { return h.campaigns.UndoWinner(ctx, c.Actor, c.id("id")) })
}
