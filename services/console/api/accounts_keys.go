package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

func (h accountRoutes) mountKeys(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/keys", h.keys)
	r.Handle(http.MethodPost, "/api/v1/keys", h.createKey)
	r.Handle(http.MethodDelete, "/api/v1/keys/{id}", h.revokeKey)
}

type keyJSON struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Secret       string `json:"key,omitempty"`
	Hint         string `json:"hint"`
	Account      string `json:"account"`
	AccountName  string `json:"account_name"`
	ReadOnly     bool   `json:"read_only"`
	Admin        bool   `json:"admin"`
	WorkspaceKey bool   `json:"workspace_key"`
	Suspended    bool   `json:"suspended"`
	CreatedAt    Time   `json:"created_at"`
	ExpiresAt    Time   `json:"expires_at"`
	LastUsedAt   Time   `json:"last_used_at"`

	ConversionsOnly bool `json:"conversions_only"`
}

func keyOf(k account.Key) keyJSON {
	return keyJSON{
		ID: link.FormatID(k.ID), Name: k.Name, Hint: k.Hint, Account: link.FormatID(k.AccountID), AccountName: k.AccountName,
		ReadOnly: k.ReadOnly, ConversionsOnly: k.ConversionsOnly, Admin: k.Admin, WorkspaceKey: k.WorkspaceKey, Suspended: k.AccountDisabled,
		CreatedAt: Time(k.CreatedAt), ExpiresAt: Time(k.ExpiresAt), LastUsedAt: Time(k.LastUsedAt),
	}
}

func (h accountRoutes) keys(ctx context.Context, c *Call) error {
	keys, err := h.accounts.Keys(ctx, c.Actor)
	return replyPart(c, keyOf, keys, err)
}

func (h accountRoutes) createKey(ctx context.Context, c *Call) error {
	var body struct {
		Name         string  `json:"name"`
		ReadOnly     bool    `json:"read_only"`
		Admin        bool    `json:"admin"`
		WorkspaceKey bool    `json:"workspace_key"`
		ExpiresAt    *string `json:"expires_at"`

		ConversionsOnly bool `json:"conversions_only"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	expiresAt, err := ParseTime("expires_at", body.ExpiresAt)
	if err != nil {
		return err
	}
	draft := accounts.KeyDraft{
		Name: body.Name, ReadOnly: body.ReadOnly, ConversionsOnly: body.ConversionsOnly, Admin: body.Admin, WorkspaceKey: body.WorkspaceKey, ExpiresAt: expiresAt,
	}
	made, err := h.accounts.CreateKey(ctx, c.Actor, draft, c.IdempotencyKey())
	if err != nil {
		return err
	}
	answer := keyOf(made.Key)
	answer.Secret = made.Secret
	return c.Reply(http.StatusCreated, answer)
}

func (h accountRoutes) revokeKey(ctx context.Context, c *Call) error {
	return c.done(h.accounts.RevokeKey(ctx, c.Actor, c.id("id")))
}
