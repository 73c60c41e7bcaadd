package dashboard

import (
	"context"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/useragent"
)

type accountPage struct {
	frame
	Sessions           []account.Session
	MayCreateWorkspace bool
	Security           accounts.Security
	// Passwords says that the account signs in with one.
	Passwords, HasSSO bool

	agents *useragent.Parser
}

func (*accountPage) MinPassword() int { return account.MinPassword }

// Deletable is false for the first administrator.
func (p *accountPage) Deletable() bool { return p.Actor.AccountID != account.FirstID }

// Browser describes the browser of a session.
func (p *accountPage) Browser(s account.Session) string {
	a := p.agents.Parse([]byte(s.UserAgent))
	return joinKnown(p.r.Term("product", a.Browser), useragent.DisplayName(a.OS))
}

func (d *Dashboard) accountPage(ctx context.Context, r *request) error {
	if r.actor.MustEnrol {
		return d.renderEnrolment(ctx, r)
	}
	security, err := d.cfg.Accounts.Security(ctx, r.actor)
	if err != nil {
		return err
	}
	sessions, err := d.cfg.Accounts.Sessions(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/account", &accountPage{
		Sessions: sessions, MayCreateWorkspace: d.cfg.Accounts.MayCreateWorkspace(r.actor), agents: d.cfg.Agents,
		Security: security, Passwords: security.HasPassword && !d.cfg.Accounts.Policy().NoPasswords, HasSSO: d.cfg.Accounts.HasSSO(),
	})
}

func (d *Dashboard) changePassword(ctx context.Context, r *request) error {
	err := d.cfg.Accounts.ChangePassword(ctx, r.actor, r.values.Get("current_password"), r.values.Get("new_password"))
	return r.done(err, r.T("Password changed"))
}

func (d *Dashboard) revokeSession(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RevokeSession(ctx, r.actor, r.id()), r.T("That browser has been signed out"))
}

func (d *Dashboard) createWorkspace(ctx context.Context, r *request) error {
	workspace, err := d.cfg.Accounts.CreateWorkspace(ctx, r.actor, accounts.WorkspaceDraft{Name: r.text("name"), TimeZone: r.browserZone()}, r.idempotencyKey())
	if err != nil {
		return err
	}
	session.SetWorkspace(r.c, workspace.ID)
	return r.goTo(home, r.T("Workspace created"))
}

// openWorkspace checks nothing: the choice is checked whenever it is used.
func (d *Dashboard) openWorkspace(_ context.Context, r *request) error {
	session.SetWorkspace(r.c, r.id())
	return r.goTo(home, "")
}
