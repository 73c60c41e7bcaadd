package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"golang.org/x/net/idna"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

func (h accountRoutes) mountDomains(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/domains", h.domains)
	r.Handle(http.MethodPost, "/api/v1/domains", h.createDomain)
	r.Handle(http.MethodGet, "/api/v1/domains/{host}", h.domain)
	r.Handle(http.MethodPatch, "/api/v1/domains/{host}", h.updateDomain)
}

type domainJSON struct {
	Host        string  `json:"host"`
	UnicodeHost string  `json:"unicode_host"`
	BaseURL     string  `json:"base_url"`
	Default     bool    `json:"default"`
	Workspace   *string `json:"workspace"`
	IgnoreCase  bool    `json:"ignore_case"`
	RootURL     *string `json:"root_url"`
	NotFoundURL *string `json:"not_found_url"`
	CreatedAt   Time    `json:"created_at"`
}

func domainOf(d link.Domain) domainJSON {
	readable, err := idna.ToUnicode(d.Host)
	if err != nil {
		readable = d.Host
	}
	return domainJSON{
		Host: d.Host, UnicodeHost: readable, BaseURL: d.BaseURL, Default: d.ID == link.DefaultDomainID,
		Workspace: orNull(link.FormatID(d.WorkspaceID)), IgnoreCase: d.IgnoreCase,
		RootURL: orNull(d.RootURL), NotFoundURL: orNull(d.NotFoundURL), CreatedAt: Time(d.CreatedAt),
	}
}

// clearable is a string field of a patch: nil if it is absent, and empty if it is null.
type clearable struct{ value *string }

func (f *clearable) UnmarshalJSON(data []byte) error {
	f.value = new("")
	return json.Unmarshal(data, f.value)
}

type domainPatchJSON struct {
	BaseURL     clearable `json:"base_url"`
	Workspace   clearable `json:"workspace"`
	RootURL     clearable `json:"root_url"`
	NotFoundURL clearable `json:"not_found_url"`
}

func (j domainPatchJSON) patch() (accounts.DomainPatch, error) {
	patch := accounts.DomainPatch{BaseURL: j.BaseURL.value, RootURL: j.RootURL.value, NotFoundURL: j.NotFoundURL.value}
	if text := j.Workspace.value; text != nil {
		id, err := strconv.ParseInt(*text, 10, 64)
		if *text != "" && (err != nil || id <= 0) {
			return patch, problem.Field("workspace", "workspace_not_found", "must be the id of a workspace, or null")
		}
		patch.WorkspaceID = &id
	}
	return patch, nil
}

func (h accountRoutes) domains(ctx context.Context, c *Call) error {
	domains, err := h.accounts.Domains(ctx, c.Actor)
	return replyPart(c, domainOf, domains, err)
}

func (h accountRoutes) domain(ctx context.Context, c *Call) error {
	domain, err := h.accounts.Domain(ctx, c.Actor, c.Param("host"))
	return replyWith(c, http.StatusOK, domainOf, domain, err)
}

func (h accountRoutes) createDomain(ctx context.Context, c *Call) error {
	var body struct {
		domainPatchJSON
		Host       string `json:"host"`
		IgnoreCase bool   `json:"ignore_case"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch, err := body.patch()
	if err != nil {
		return err
	}
	domain, err := h.accounts.CreateDomain(ctx, c.Actor, body.Host, body.IgnoreCase, patch)
	return replyWith(c, http.StatusCreated, domainOf, domain, err)
}

func (h accountRoutes) updateDomain(ctx context.Context, c *Call) error {
	var body domainPatchJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch, err := body.patch()
	if err != nil {
		return err
	}
	domain, err := h.accounts.UpdateDomain(ctx, c.Actor, c.Param("host"), patch)
	return replyWith(c, http.StatusOK, domainOf, domain, err)
}
