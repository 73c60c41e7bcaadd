package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"golang.org/x/net/idna"

	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type domainRoutes struct{ service *domains.Service }

// MountDomains adds the routes for short domains.
func MountDomains(r *Router, service *domains.Service) {
	h := domainRoutes{service}
	r.Handle(http.MethodGet, "/api/v1/domains", h.domains)
	r.Handle(http.MethodPost, "/api/v1/domains", h.createDomain)
	r.Handle(http.MethodGet, "/api/v1/domains/{host}", h.domain)
	r.Handle(http.MethodPatch, "/api/v1/domains/{host}", h.updateDomain)
	r.Handle(http.MethodGet, "/api/v1/domains/{host}/certificate", h.certificate)
	r.Handle(http.MethodGet, "/api/v1/domains/{host}/files", h.files)
	r.Handle(http.MethodPut, "/api/v1/domains/{host}/files/{path}", h.putFile)
	r.Handle(http.MethodDelete, "/api/v1/domains/{host}/files/{path}", h.deleteFile)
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

func (j domainPatchJSON) patch() (domains.Patch, error) {
	patch := domains.Patch{BaseURL: j.BaseURL.value, RootURL: j.RootURL.value, NotFoundURL: j.NotFoundURL.value}
	if text := j.Workspace.value; text != nil {
		id, err := strconv.ParseInt(*text, 10, 64)
		if *text != "" && (err != nil || id <= 0) {
			return patch, problem.Field("workspace", "workspace_not_found", "must be the id of a workspace, or null")
		}
		patch.WorkspaceID = &id
	}
	return patch, nil
}

func (h domainRoutes) domains(ctx context.Context, c *Call) error {
	list, err := h.service.List(ctx, c.Actor)
	return replyPart(c, domainOf, list, err)
}

func (h domainRoutes) domain(ctx context.Context, c *Call) error {
	domain, err := h.service.Get(ctx, c.Actor, c.Param("host"))
	return replyWith(c, http.StatusOK, domainOf, domain, err)
}

func (h domainRoutes) createDomain(ctx context.Context, c *Call) error {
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
	domain, err := h.service.Create(ctx, c.Actor, body.Host, body.IgnoreCase, patch)
	return replyWith(c, http.StatusCreated, domainOf, domain, err)
}

func (h domainRoutes) updateDomain(ctx context.Context, c *Call) error {
	var body domainPatchJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch, err := body.patch()
	if err != nil {
		return err
	}
	domain, err := h.service.Update(ctx, c.Actor, c.Param("host"), patch)
	return replyWith(c, http.StatusOK, domainOf, domain, err)
}
