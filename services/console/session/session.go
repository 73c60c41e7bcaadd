// Package session finds out who sent an HTTP request to the console, for the
// REST API and the dashboard alike.
package session

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/protocol"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/problem"
)

// WorkspaceHeader picks a workspace by its id, and overrides SetWorkspace.
const WorkspaceHeader = "Hopline-Workspace"

const (
	sessionCookie     = "hopline_session"
	workspaceCookie   = "hopline_workspace"
	ticketCookie      = "hopline_sso"
	workspaceLifetime = 365 * 24 * time.Hour
)

// Gate applies the checks that come before every handler.
type Gate struct {
	accounts *accounts.Service
	origins  *http.CrossOriginProtection
}

// NewGate returns a Gate.
func NewGate(service *accounts.Service) *Gate {
	return &Gate{accounts: service, origins: http.NewCrossOriginProtection()}
}

// Admit refuses a write that another site made a browser send. Unless the
// route is public, it then returns the holder of the request's API key or
// session cookie, subject to bans and rate limits.
func (g *Gate) Admit(ctx context.Context, c *app.RequestContext, public bool) (account.Actor, error) {
	// No browser adds a key by itself, as it does a cookie or a proxy's password.
	key, hasKey := Bearer(c)
	if (public || !hasKey) && g.crossSite(c) {
		return account.Actor{}, problem.New(problem.Forbidden, "cross_site", "this request came from another site")
	}
	if public {
		return account.Actor{}, nil
	}
	credential := account.Credential{Token: key}
	if !hasKey {
		credential.Token = string(c.Cookie(sessionCookie))
	}
	if chosen := c.Request.Header.Get(WorkspaceHeader); chosen != "" {
		if credential.WorkspaceID, _ = strconv.ParseInt(chosen, 10, 64); credential.WorkspaceID <= 0 {
			return account.Actor{}, problem.New(problem.Malformed, "invalid_workspace", "{header} must be the id of a workspace", WorkspaceHeader)
		}
	} else if !hasKey {
		return g.admitBrowser(ctx, c, credential)
	}
	return g.accounts.Admit(ctx, Client(ctx, c), credential)
}

// AdmitPerson is Admit for what concerns an account and no workspace, such as
// signing out. It lets in a page of a workspace that the account has left since.
func (g *Gate) AdmitPerson(ctx context.Context, c *app.RequestContext) (account.Actor, error) {
	actor, err := g.Admit(ctx, c, false)
	if _, hasKey := Bearer(c); hasKey || !problem.Is(err, problem.NotFound) {
		return actor, err
	}
	return g.accounts.Admit(ctx, Client(ctx, c), account.Credential{Token: string(c.Cookie(sessionCookie))})
}

// Watch runs a long answer to actor. Its context ends, and with it any download,
// once they would no longer be let in; the error then says why. account.Recheck
// works in that context.
func (g *Gate) Watch(ctx context.Context, c *app.RequestContext, actor account.Actor, answer func(context.Context) error) error {
	client := Client(ctx, c)
	ctx = account.WithRecheck(ctx, func(ctx context.Context) error { return g.accounts.Readmit(ctx, client, actor, true) })
	ctx = stream.Watch(ctx, c, func(ctx context.Context) error {
		switch err := g.accounts.Readmit(ctx, client, actor, false); {
		case problem.Is(err, problem.Unauthenticated), problem.Is(err, problem.Forbidden), problem.Is(err, problem.NotFound):
			return err
		default: // a failure of the database says nothing about the caller
			return nil
		}
	})
	err := answer(ctx)
	if lost, ok := errors.AsType[*problem.Error](context.Cause(ctx)); ok && err != nil {
		return lost
	}
	return err
}

// Bearer returns the API key of a request, if it names one.
func Bearer(c *app.RequestContext) (key string, ok bool) {
	scheme, key, _ := strings.Cut(strings.TrimSpace(c.Request.Header.Get("Authorization")), " ")
	return strings.TrimSpace(key), strings.EqualFold(scheme, "Bearer")
}

// admitBrowser forgets a remembered workspace that the account has left. A read
// then goes to its first workspace; a write meant for the old one must not.
func (g *Gate) admitBrowser(ctx context.Context, c *app.RequestContext, credential account.Credential) (account.Actor, error) {
	credential.WorkspaceID, _ = strconv.ParseInt(string(c.Cookie(workspaceCookie)), 10, 64)
	actor, err := g.accounts.Admit(ctx, Client(ctx, c), credential)
	if !problem.Is(err, problem.NotFound) {
		return actor, err
	}
	setCookie(c, workspaceCookie, "", -1)
	if !c.IsGet() && !c.IsHead() {
		return actor, err
	}
	return g.accounts.Admit(ctx, Client(ctx, c), account.Credential{Token: credential.Token})
}

func (g *Gate) crossSite(c *app.RequestContext) bool {
	header := http.Header{}
	for _, name := range []string{"Origin", "Sec-Fetch-Site"} {
		header.Set(name, c.Request.Header.Get(name))
	}
	return g.origins.Check(&http.Request{Method: string(c.Method()), Host: string(c.Host()), Header: header, URL: &url.URL{}}) != nil
}

// Refused removes a session cookie that has stopped working, so that the
// browser does not go on being charged for it.
func (g *Gate) Refused(_ context.Context, c *app.RequestContext, err error) {
	if p := problem.From(err); p.Kind == problem.Unauthenticated && p.Code != "wrong_password" &&
		len(c.Cookie(sessionCookie)) > 0 && c.Request.Header.Get("Authorization") == "" {
		End(c)
	}
}

// Client returns where a request comes from.
func Client(ctx context.Context, c *app.RequestContext) accounts.Client {
	return accounts.Client{Address: httpserver.ClientAddr(ctx, c), UserAgent: string(c.UserAgent())}
}

// Start gives the browser the cookie of a new session.
func Start(c *app.RequestContext, s accounts.SignedIn) {
	setCookie(c, sessionCookie, s.Token, max(time.Until(time.UnixMilli(s.ExpiresAt)), time.Second))
}

// End removes the browser's session cookie.
func End(c *app.RequestContext) { setCookie(c, sessionCookie, "", -1) }

// Depart gives a browser that leaves for the sign-in provider its ticket.
func Depart(c *app.RequestContext, d accounts.Departure) {
	setCookie(c, ticketCookie, d.Ticket, accounts.SSOLifetime)
}

// TakeTicket returns and removes what Depart gave the browser.
func TakeTicket(c *app.RequestContext) string {
	setCookie(c, ticketCookie, "", -1)
	return string(c.Cookie(ticketCookie))
}

// SetWorkspace makes the browser's later requests act in a workspace, if its
// account belongs to it.
func SetWorkspace(c *app.RequestContext, id int64) {
	setCookie(c, workspaceCookie, strconv.FormatInt(id, 10), workspaceLifetime)
}

// Origin returns the scheme and host at which the caller reached the console.
func Origin(c *app.RequestContext) string {
	if secure(c) {
		return "https://" + string(c.Host())
	}
	return "http://" + string(c.Host())
}

// secure believes anyone, since a lie harms only the liar's own cookie.
func secure(c *app.RequestContext) bool {
	header := &c.Request.Header
	return strings.HasPrefix(strings.ToLower(header.Get("X-Forwarded-Proto")), "https") || strings.HasPrefix(header.Get("Origin"), "https://")
}

// setCookie removes the cookie if lifetime is negative.
func setCookie(c *app.RequestContext, name, value string, lifetime time.Duration) {
	var cookie protocol.Cookie
	cookie.SetKey(name)
	cookie.SetValue(value)
	cookie.SetPath("/")
	cookie.SetHTTPOnly(true)
	cookie.SetSameSite(protocol.CookieSameSiteLaxMode)
	cookie.SetSecure(secure(c))
	if lifetime < 0 {
		cookie.SetExpire(protocol.CookieExpireDelete)
	} else {
		cookie.SetMaxAge(int(lifetime.Seconds()))
	}
	c.Response.Header.SetCookie(&cookie)
}
