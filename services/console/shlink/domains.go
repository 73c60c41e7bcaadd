package shlink

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// redirectsOf gives one address twice, since any path may be a code.
func redirectsOf(d link.Domain) object {
	return object{"baseUrlRedirect": orNull(d.RootURL), "regular404Redirect": orNull(d.NotFoundURL), "invalidShortUrlRedirect": orNull(d.NotFoundURL)}
}

func (s server) domains(ctx context.Context, c *api.Call) error {
	all, err := s.Domains.List(ctx, c.Actor)
	if err != nil {
		return err
	}
	data := []object{}
	for _, d := range all {
		if d.UsableBy(c.Actor.WorkspaceID) { // an administrator gets the others too
			data = append(data, object{"domain": authorityOf(d.BaseURL), "isDefault": d.ID == link.DefaultDomainID, "redirects": redirectsOf(d)})
		}
	}
	// No domain falls back on another's redirects.
	return c.Reply(http.StatusOK, object{"domains": object{"data": data, "defaultRedirects": redirectsOf(link.Domain{})}})
}

func (s server) setRedirects(ctx context.Context, c *api.Call) error {
	var body struct {
		Domain  string        `json:"domain"`
		Root    field[string] `json:"baseUrlRedirect"`
		Regular field[string] `json:"regular404Redirect"`
		Invalid field[string] `json:"invalidShortUrlRedirect"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	if body.Domain == "" {
		return problem.Field("domain", "invalid_host", "must be a host name such as go.example.com, with no scheme or path")
	}
	var patch domains.Patch
	if body.Root.Given {
		patch.RootURL = &body.Root.Value
	}
	// Alone, it would replace the address for unknown codes, which the caller did not name.
	if body.Regular.Given && body.Regular != body.Invalid {
		return api.Unsupported("regular404Redirect", "a domain has one address for all that is not found, so make it the same as invalidShortUrlRedirect")
	}
	if body.Invalid.Given {
		patch.NotFoundURL = &body.Invalid.Value
	}
	domain, err := s.Domains.Update(ctx, c.Actor, hostOf(body.Domain), patch)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, redirectsOf(domain))
}
