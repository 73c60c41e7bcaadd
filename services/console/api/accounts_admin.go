package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

func (h accountRoutes) mountAdministration(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/admin/accounts", h.allAccounts)
	r.Handle(http.MethodPatch, "/api/v1/admin/accounts/{id}", h.updateAccount)
	r.Handle(http.MethodGet, "/api/v1/admin/workspaces", listed(workspaceOf, h.accounts.AllWorkspaces))
	r.Handle(http.MethodGet, "/api/v1/admin/bans", listed(banOf, h.accounts.Bans))
	r.Handle(http.MethodPost, "/api/v1/admin/bans", h.createBan)
	r.Handle(http.MethodDelete, "/api/v1/admin/bans/{id}", h.deleteBan)
	r.Handle(http.MethodGet, "/api/v1/admin/blocked-hosts", listed(blockedHostOf, h.accounts.BlockedHosts))
	r.Handle(http.MethodPost, "/api/v1/admin/blocked-hosts", h.blockHost)
	r.Handle(http.MethodDelete, "/api/v1/admin/blocked-hosts/{host}", h.unblockHost)
	r.Handle(http.MethodGet, "/api/v1/admin/audit", listed(eventOf, h.accounts.InstallationAudit))
}

func (h accountRoutes) allAccounts(ctx context.Context, c *Call) error {
	return replyPage(c, accountOf, func(cursor string, limit int) (paging.Page[account.Account], error) {
		return h.accounts.Accounts(ctx, c.Actor, c.Query("q"), cursor, limit)
	})
}

func (h accountRoutes) updateAccount(ctx context.Context, c *Call) error {
	var body struct {
		Admin    *bool `json:"admin"`
		Disabled *bool `json:"disabled"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	updated, err := h.accounts.UpdateAccount(ctx, c.Actor, c.id("id"), accounts.AccountPatch(body))
	return replyWith(c, http.StatusOK, accountOf, updated, err)
}

type banJSON struct {
	ID        string `json:"id"`
	CIDR      string `json:"cidr"`
	Reason    string `json:"reason"`
	Automatic bool   `json:"automatic"`
	CreatedAt Time   `json:"created_at"`
	ExpiresAt Time   `json:"expires_at"`
}

func banOf(b account.Ban) banJSON {
	return banJSON{link.FormatID(b.ID), b.CIDR, b.Reason, b.Automatic, Time(b.CreatedAt), Time(b.ExpiresAt)}
}

func (h accountRoutes) createBan(ctx context.Context, c *Call) error {
	var body struct {
		CIDR      string  `json:"cidr"`
		Reason    string  `json:"reason"`
		ExpiresAt *string `json:"expires_at"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	expiresAt, err := ParseTime("expires_at", body.ExpiresAt)
	if err != nil {
		return err
	}
	ban, err := h.accounts.CreateBan(ctx, c.Actor, body.CIDR, body.Reason, expiresAt)
	return replyWith(c, http.StatusCreated, banOf, ban, err)
}

func (h accountRoutes) deleteBan(ctx context.Context, c *Call) error {
	return c.done(h.accounts.DeleteBan(ctx, c.Actor, c.id("id")))
}

type blockedHostJSON struct {
	Host      string `json:"host"`
	Reason    string `json:"reason"`
	CreatedAt Time   `json:"created_at"`
}

func blockedHostOf(h account.BlockedHost) blockedHostJSON {
	return blockedHostJSON{h.Host, h.Reason, Time(h.CreatedAt)}
}

func (h accountRoutes) blockHost(ctx context.Context, c *Call) error {
	var body struct {
		Host   string `json:"host"`
		Reason string `json:"reason"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	blocked, err := h.accounts.BlockHost(ctx, c.Actor, body.Host, body.Reason)
	return replyWith(c, http.StatusCreated, blockedHostOf, blocked, err)
}

func (h accountRoutes) unblockHost(ctx context.Context, c *Call) error {
	return c.done(h.accounts.UnblockHost(ctx, c.Actor, c.Param("host")))
}
