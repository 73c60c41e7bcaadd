package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/shares"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type shareRoutes struct{ shares *shares.Service }

// MountShares adds the routes for shared reports.
func MountShares(r *Router, service *shares.Service) {
	h := shareRoutes{service}
	r.Handle(http.MethodPost, "/api/v1/shares", h.create)
	r.Handle(http.MethodGet, "/api/v1/shares", h.list)
	r.Handle(http.MethodDelete, "/api/v1/shares/{id}", h.end)
}

type shareSubjectJSON struct {
	Campaign string   `json:"campaign,omitempty"`
	Group    string   `json:"group,omitempty"`
	Code     string   `json:"code,omitempty"`
	Domain   string   `json:"domain,omitempty"`
	Columns  []string `json:"columns,omitempty"`
}

type shareJSON struct {
	ID   string `json:"id"`
	URL  string `json:"url,omitempty"`
	Name string `json:"name"`
	shareSubjectJSON
	HasPassword bool   `json:"has_password"`
	AccountName string `json:"account_name"`
	CreatedAt   Time   `json:"created_at"`
	ExpiresAt   Time   `json:"expires_at"`
	OpenedAt    Time   `json:"opened_at"`
}

func shareOf(s account.Share) shareJSON {
	out := shareJSON{
		ID: link.FormatID(s.ID), Name: s.Name, shareSubjectJSON: shareSubjectJSON{Code: s.Code, Domain: s.Domain, Columns: s.Columns},
		HasPassword: s.PasswordHash != "", AccountName: s.AccountName, CreatedAt: Time(s.CreatedAt), ExpiresAt: Time(s.ExpiresAt), OpenedAt: Time(s.OpenedAt),
	}
	if s.CampaignID != 0 {
		out.Campaign = link.FormatID(s.CampaignID)
	} else if s.Code == "" {
		out.Group = link.FormatID(s.GroupID)
	}
	return out
}

func (h shareRoutes) create(ctx context.Context, c *Call) (err error) {
	var body struct {
		shareSubjectJSON
		Password  string  `json:"password"`
		ExpiresAt *string `json:"expires_at"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	draft := shares.Draft{Link: link.Ref{Domain: body.Domain, Code: body.Code}, Columns: body.Columns, Password: body.Password}
	if draft.CampaignID, err = strconv.ParseInt(body.Campaign, 10, 64); err != nil && body.Campaign != "" {
		return problem.Field("campaign", "invalid_number", "must be a whole number")
	}
	if draft.GroupID, err = link.ParseGroupID(body.Group); err != nil {
		return err
	}
	if draft.ExpiresAt, err = ParseTime("expires_at", body.ExpiresAt); err != nil {
		return err
	}
	made, err := h.shares.Create(ctx, c.Actor, draft, session.Origin(c.RequestContext), c.IdempotencyKey())
	if err != nil {
		return err
	}
	answer := shareOf(made.Share)
	answer.URL = made.URL
	return c.Reply(http.StatusCreated, answer)
}

func (h shareRoutes) list(ctx context.Context, c *Call) error {
	all, err := h.shares.List(ctx, c.Actor)
	return replyPart(c, shareOf, all, err)
}

func (h shareRoutes) end(ctx context.Context, c *Call) error {
	return c.done(h.shares.End(ctx, c.Actor, c.id("id")))
}
