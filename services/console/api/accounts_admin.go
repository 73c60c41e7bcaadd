package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

type adminRoutes struct{ admin *admin.Service }

// MountAdministration adds the routes for accounts, workspaces, bans and blocking.
func MountAdministration(r *Router, service *admin.Service) {
	h := adminRoutes{service}
	r.Handle(http.MethodGet, "/api/v1/admin/accounts", h.allAccounts)
	r.Handle(http.MethodPatch, "/api/v1/admin/accounts/{id}", h.updateAccount)
	r.Handle(http.MethodGet, "/api/v1/admin/workspaces", h.workspaces)
	r.Handle(http.MethodPost, "/api/v1/admin/workspaces/{id}/owner", h.setOwner)
	r.Handle(http.MethodGet, "/api/v1/admin/bans", listed(banOf, h.admin.Bans))
	r.Handle(http.MethodPost, "/api/v1/admin/bans", h.createBan)
	r.Handle(http.MethodDelete, "/api/v1/admin/bans/{id}", h.deleteBan)
	r.Handle(http.MethodGet, "/api/v1/admin/blocked-hosts", listed(blockedHostOf, h.admin.BlockedHosts))
	r.Handle(http.MethodPost, "/api/v1/admin/blocked-hosts", h.blockHost)
	r.Handle(http.MethodDelete, "/api/v1/admin/blocked-hosts/{host}", h.unblockHost)
}

func (h adminRoutes) allAccounts(ctx context.Context, c *Call) error {
	return replyPage(c, accountOf, func(cursor string, limit int) (paging.Page[account.Account], error) {
		return h.admin.Accounts(ctx, c.Actor, c.Query("q"), cursor, limit)
	})
}

func (h adminRoutes) updateAccount(ctx context.Context, c *Call) error {
	var body struct {
		Admin    *bool `json:"admin"`
		Disabled *bool `json:"disabled"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	updated, err := h.admin.UpdateAccount(ctx, c.Actor, c.id("id"), admin.AccountPatch(body))
	return replyWith(c, http.StatusOK, accountOf, updated, err)
}

func (h adminRoutes) workspaces(ctx context.Context, c *Call) error {
	ownerless, err := c.choice("ownerless")
	if err != nil {
		return err
	}
	return replyPage(c, workspaceOf, func(cursor string, limit int) (paging.Page[link.Workspace], error) {
		return h.admin.Workspaces(ctx, c.Actor, ownerless != nil && *ownerless, cursor, limit)
	})
}

func (h adminRoutes) setOwner(ctx context.Context, c *Call) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	owner, err := h.admin.SetOwner(ctx, c.Actor, c.id("id"), body.Name)
	return replyWith(c, http.StatusOK, memberOf, owner, err)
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

func (h adminRoutes) createBan(ctx context.Context, c *Call) error {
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
	ban, err := h.admin.CreateBan(ctx, c.Actor, body.CIDR, body.Reason, expiresAt)
	return replyWith(c, http.StatusCreated, banOf, ban, err)
}

func (h adminRoutes) deleteBan(ctx context.Context, c *Call) error {
	return c.done(h.admin.DeleteBan(ctx, c.Actor, c.id("id")))
}

type blockedHostJSON struct {
	Host      string `json:"host"`
	Reason    string `json:"reason"`
	CreatedAt Time   `json:"created_at"`
}

func blockedHostOf(h account.BlockedHost) blockedHostJSON {
	return blockedHostJSON{h.Host, h.Reason, Time(h.CreatedAt)}
}

func (h adminRoutes) blockHost(ctx context.Context, c *Call) error {
	var body struct {
		Host   string `json:"host"`
		Reason string `json:"reason"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	blocked, err := h.admin.BlockHost(ctx, c.Actor, body.Host, body.Reason)
	return replyWith(c, http.StatusCreated, blockedHostOf, blocked, err)
}

func (h adminRoutes) unblockHost(ctx context.Context, c *Call) error {
	return c.done(h.admin.UnblockHost(ctx, c.Actor, c.Param("host")))
}
