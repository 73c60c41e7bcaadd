package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/session"
)

func (h accountRoutes) mountSecurity(r *Router) {
	r.Handle(http.MethodPost, "/api/v1/password-resets", h.requestReset, Public)
	r.Handle(http.MethodPost, "/api/v1/password-resets/use", h.useReset, Public)
	r.Handle(http.MethodPost, "/api/v1/account/second-factor", withProof(h.startSecondFactor), Personal)
	r.Handle(http.MethodPost, "/api/v1/account/second-factor/confirm", withProof(h.confirmSecondFactor), Personal)
	r.Handle(http.MethodPost, "/api/v1/account/second-factor/recovery-codes", withProof(h.renewRecoveryCodes), Personal)
	r.Handle(http.MethodPost, "/api/v1/account/second-factor/remove", withProof(h.removeOwnSecondFactor), Personal)
	r.Handle(http.MethodPost, "/api/v1/account/delete", withProof(h.deleteOwnAccount), Personal)
	r.Handle(http.MethodPost, "/api/v1/admin/accounts/{id}/reset-link", h.createResetLink)
	r.Handle(http.MethodDelete, "/api/v1/admin/accounts/{id}/second-factor", h.removeSecondFactor)
	r.Handle(http.MethodDelete, "/api/v1/admin/accounts/{id}", h.deleteAccount)
}

func (c *Call) addressee(address, language string) accounts.Addressee {
	return accounts.Addressee{Address: address, Language: cmp.Or(language, c.Request.Header.Get("Accept-Language"))}
}

func (h accountRoutes) requestReset(ctx context.Context, c *Call) error {
	var body struct {
		Name     string `json:"name"`
		Language string `json:"language"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.done(h.accounts.RequestReset(ctx, session.Client(ctx, c.RequestContext), c.addressee(body.Name, body.Language)))
}

func (h accountRoutes) useReset(ctx context.Context, c *Call) error {
	var body struct {
		Token string `json:"token"`
		New   string `json:"new_password"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.done(h.accounts.UseReset(ctx, session.Client(ctx, c.RequestContext), body.Token, body.New))
}

// proofJSON shows that it is the account's holder who asks.
type proofJSON struct {
	Password string `json:"current_password"`
	Code     string `json:"code"`
}

func withProof(handle func(context.Context, *Call, proofJSON) error) Handler {
	return func(ctx context.Context, c *Call) error {
		var body proofJSON
		if err := c.Decode(&body); err != nil {
			return err
		}
		return handle(ctx, c, body)
	}
}

func (h accountRoutes) startSecondFactor(ctx context.Context, c *Call, proof proofJSON) error {
	authenticator, err := h.accounts.StartSecondFactor(ctx, c.Actor, proof.Password)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, authenticator)
}

func recoveryCodesOf(codes []string) map[string][]string {
	return map[string][]string{"recovery_codes": codes}
}

func (h accountRoutes) confirmSecondFactor(ctx context.Context, c *Call, proof proofJSON) error {
	codes, err := h.accounts.ConfirmSecondFactor(ctx, c.Actor, proof.Code)
	return replyWith(c, http.StatusOK, recoveryCodesOf, codes, err)
}

func (h accountRoutes) renewRecoveryCodes(ctx context.Context, c *Call, proof proofJSON) error {
	codes, err := h.accounts.RenewRecoveryCodes(ctx, c.Actor, proof.Password, proof.Code)
	return replyWith(c, http.StatusOK, recoveryCodesOf, codes, err)
}

func (h accountRoutes) removeOwnSecondFactor(ctx context.Context, c *Call, proof proofJSON) error {
	return c.done(h.accounts.RemoveOwnSecondFactor(ctx, c.Actor, proof.Password, proof.Code))
}

func (h accountRoutes) deleteOwnAccount(ctx context.Context, c *Call, proof proofJSON) error {
	if err := h.accounts.DeleteOwnAccount(ctx, c.Actor, proof.Password, proof.Code); err != nil {
		return err
	}
	session.End(c.RequestContext)
	return c.done(nil)
}

func (h accountRoutes) createResetLink(ctx context.Context, c *Call) error {
	made, err := h.accounts.CreateResetLink(ctx, c.Actor, c.id("id"))
	if err != nil {
		return err
	}
	return c.Reply(http.StatusCreated, map[string]any{
		"token": made.Token, "url": h.accounts.LinkOrigin(session.Origin(c.RequestContext)) + made.Path(), "expires_at": Time(made.ExpiresAt),
	})
}

func (h accountRoutes) removeSecondFactor(ctx context.Context, c *Call) error {
	return c.done(h.accounts.RemoveSecondFactor(ctx, c.Actor, c.id("id")))
}

func (h accountRoutes) deleteAccount(ctx context.Context, c *Call) error {
	return c.done(h.accounts.DeleteAccount(ctx, c.Actor, c.id("id")))
}
