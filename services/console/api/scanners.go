package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/link"
)

// scannerRoutes let a workspace have its say in which clicks are scanners'.
type scannerRoutes struct{ service *campaigns.Service }

func (h scannerRoutes) mount(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/workspace/scanners", h.get)
	r.Handle(http.MethodPatch, "/api/v1/workspace/scanners", h.update)
	r.Handle(http.MethodPost, "/api/v1/overrules", h.overrule, Long)
}

type scannerPolicyJSON struct {
	Detect          bool     `json:"detect"`
	TrustedNetworks []string `json:"trusted_networks"`
}

func scannerPolicyOf(p verdict.Policy) scannerPolicyJSON {
	return scannerPolicyJSON{!p.Off, orEmpty(p.Networks)}
}

func (h scannerRoutes) get(ctx context.Context, c *Call) error {
	policy, err := h.service.ScannerPolicy(ctx, c.Actor)
	return replyWith(c, http.StatusOK, scannerPolicyOf, policy, err)
}

func (h scannerRoutes) update(ctx context.Context, c *Call) error {
	var body struct {
		Detect *bool `json:"detect"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	if body.Detect != nil {
		if err := h.service.DetectScanners(ctx, c.Actor, *body.Detect); err != nil {
			return err
		}
	}
	return h.get(ctx, c)
}

func (h scannerRoutes) overrule(ctx context.Context, c *Call) error {
	body := struct {
		Code    string `json:"code"`
		Domain  string `json:"domain"`
		Network string `json:"network"`
		People  bool   `json:"people"`
	}{People: true}
	if err := c.Decode(&body); err != nil {
		return err
	}
	overrule := campaigns.Overrule{Link: link.Ref{Domain: body.Domain, Code: body.Code}, Network: body.Network, People: body.People}
	if err := h.service.Overrule(ctx, c.Actor, overrule); err != nil {
		return err
	}
	c.SetStatusCode(http.StatusNoContent)
	return nil
}
