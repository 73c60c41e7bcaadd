package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

func (h accountRoutes) mountPeople(r *Router) {
	r.Handle(http.MethodPost, "/api/v1/setup", signUp(h.accounts.Setup), Public)
	r.Handle(http.MethodPost, "/api/v1/join", signUp(h.accounts.Join), Public)
	r.Handle(http.MethodPost, "/api/v1/register", h.register, Public)
	r.Handle(http.MethodGet, "/api/v1/register/check", h.checkName, Public)
	r.Handle(http.MethodGet, "/api/v1/captcha", h.captcha, Public)
	r.Handle(http.MethodPost, "/api/v1/session", h.signIn, Public)
	r.Handle(http.MethodDelete, "/api/v1/session", h.signOut, Personal)
	r.Handle(http.MethodGet, "/api/v1/account", h.caller)
	r.Handle(http.MethodPost, "/api/v1/account/password", h.changePassword, Personal)
	r.Handle(http.MethodGet, "/api/v1/account/sessions", h.sessions)
	r.Handle(http.MethodDelete, "/api/v1/account/sessions/{id}", h.revokeSession, Personal)
}

type accountJSON struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Admin        bool   `json:"admin"`
	Disabled     bool   `json:"disabled"`
	SecondFactor bool   `json:"second_factor"`
	SingleSignOn bool   `json:"single_sign_on"`
	CreatedAt    Time   `json:"created_at"`
}

func accountOf(a account.Account) accountJSON {
	return accountJSON{link.FormatID(a.ID), a.Name, a.Admin, a.Disabled, a.SecondFactor, a.SingleSignOn, Time(a.CreatedAt)}
}

func (c *Call) replySignedIn(s accounts.SignedIn, err error) error {
	if err != nil {
		return err
	}
	session.Start(c.RequestContext, s)
	return c.Reply(http.StatusCreated, map[string]any{"account": accountOf(s.Account), "expires_at": Time(s.ExpiresAt), "second_factor_required": s.MustEnrol})
}

type signupJSON struct {
	Name      string `json:"name"`
	Password  string `json:"password"`
	Workspace string `json:"workspace"`
	TimeZone  string `json:"time_zone"`
	Token     string `json:"token"`
	Captcha   string `json:"captcha"`
}

func (j signupJSON) form() accounts.Signup {
	return accounts.Signup{Name: j.Name, Password: j.Password, Workspace: j.Workspace, TimeZone: j.TimeZone}
}

func signUp(use func(ctx context.Context, client accounts.Client, token string, form accounts.Signup) (accounts.SignedIn, error)) Handler {
	return func(ctx context.Context, c *Call) error {
		var body signupJSON
		if err := c.Decode(&body); err != nil {
			return err
		}
		return c.replySignedIn(use(ctx, session.Client(ctx, c.RequestContext), body.Token, body.form()))
	}
}

func (h accountRoutes) register(ctx context.Context, c *Call) error {
	var body signupJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.replySignedIn(h.accounts.Register(ctx, session.Client(ctx, c.RequestContext), body.form(), body.Captcha))
}

func (h accountRoutes) checkName(ctx context.Context, c *Call) error {
	free, err := h.accounts.NameFree(ctx, session.Client(ctx, c.RequestContext), c.Query("name"))
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, map[string]bool{"free": free})
}

func (h accountRoutes) captcha(ctx context.Context, c *Call) error {
	challenge, err := h.accounts.Captcha(ctx, session.Client(ctx, c.RequestContext))
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, challenge)
}

func (h accountRoutes) signIn(ctx context.Context, c *Call) error {
	var body struct {
		Name     string `json:"name"`
		Password string `json:"password"`
		Code     string `json:"code"`
		Captcha  string `json:"captcha"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.replySignedIn(h.accounts.SignIn(ctx, session.Client(ctx, c.RequestContext), body.Name, body.Password, body.Code, body.Captcha))
}

func (h accountRoutes) signOut(ctx context.Context, c *Call) error {
	if err := h.accounts.SignOut(ctx, c.Actor); err != nil {
		return err
	}
	session.End(c.RequestContext)
	return c.done(nil)
}

func (h accountRoutes) caller(_ context.Context, c *Call) error {
	a := c.Actor
	return c.Reply(http.StatusOK, struct {
		ID        string  `json:"id"`
		Name      string  `json:"name"`
		Admin     bool    `json:"admin"`
		ReadOnly  bool    `json:"read_only"`
		Workspace *string `json:"workspace"`
		Role      string  `json:"role,omitempty"`
	}{link.FormatID(a.AccountID), a.Name, a.Admin, a.ReadOnly, orNull(link.FormatID(a.WorkspaceID)), a.Role.String()})
}

func (h accountRoutes) changePassword(ctx context.Context, c *Call) error {
	var body struct {
		Current string `json:"current_password"`
		New     string `json:"new_password"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	return c.done(h.accounts.ChangePassword(ctx, c.Actor, body.Current, body.New))
}

type sessionJSON struct {
	ID        string `json:"id"`
	Current   bool   `json:"current"`
	Address   string `json:"address"`
	UserAgent string `json:"user_agent"`
	CreatedAt Time   `json:"created_at"`
	ExpiresAt Time   `json:"expires_at"`
}

func (h accountRoutes) sessions(ctx context.Context, c *Call) error {
	sessions, err := h.accounts.Sessions(ctx, c.Actor)
	return replyPart(c, func(s account.Session) sessionJSON {
		return sessionJSON{link.FormatID(s.ID), s.ID == c.Actor.SessionID, s.Address, s.UserAgent, Time(s.CreatedAt), Time(s.ExpiresAt)}
	}, sessions, err)
}

func (h accountRoutes) revokeSession(ctx context.Context, c *Call) error {
	return c.done(h.accounts.RevokeSession(ctx, c.Actor, c.id("id")))
}
