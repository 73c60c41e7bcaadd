package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/console/accounts"
)

type accountRoutes struct{ accounts *accounts.Service }

// MountAccounts adds the routes for people, workspaces and keys, and the
// API's description.
func MountAccounts(r *Router, service *accounts.Service) {
	h := accountRoutes{service}
	h.mountPeople(r)
	h.mountWorkspaces(r)
	h.mountKeys(r)
	h.mountSecurity(r)
	r.Handle(http.MethodGet, "/api/v1/openapi.yaml", func(_ context.Context, c *Call) error {
		c.SetContentType("application/yaml")
		c.SetBodyString(idl.OpenAPI)
		return nil
	}, Public)
}
