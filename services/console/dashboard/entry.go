package dashboard

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
)

// entryPage is any of the pages on which a person gets in.
type entryPage struct {
	frame
	MayRegister, NeedsSetup bool
	Invitation              account.Invitation
	// Visitor is the name of the account that the browser is signed in to, if any.
	Visitor         string
	Passwords, Mail bool
	// SSO is where single sign-on starts, if it is set up.
	SSO string
}

// newEntryPage returns a page whose single sign-on carries the pairs along.
func (d *Dashboard) newEntryPage(pairs ...string) *entryPage {
	page := &entryPage{Passwords: !d.cfg.Accounts.Policy().NoPasswords, Mail: d.cfg.Accounts.SendsMail()}
	if d.cfg.Accounts.HasSSO() {
		// The ticket's cookie must be of the host that the provider returns to.
		page.SSO = address(d.cfg.Accounts.ConsoleURL()+"/-/sso", pairs...)
	}
	return page
}

func (*entryPage) MinPassword() int { return account.MinPassword }

func (r *request) signup() accounts.Signup {
	return accounts.Signup{Name: r.text("name"), Password: r.values.Get("password"), Workspace: r.text("workspace"), TimeZone: r.browserZone()}
}

// browserZone names the browser's time zone, or is empty if that is not known.
func (r *request) browserZone() string {
	if name := r.zone.String(); name == string(r.c.Cookie(zoneCookie)) {
		return name
	}
	return ""
}

// enter starts the session, unless err is set.
func (r *request) enter(signedIn accounts.SignedIn, err error) error {
	if err != nil {
		return err
	}
	session.Start(r.c, signedIn)
	return r.goTo(ownPath(r.text("next")), "")
}

func (d *Dashboard) setupPage(ctx context.Context, r *request) error {
	err := d.cfg.Accounts.CheckSetup(ctx, r.client, r.text("token"))
	if problem.Is(err, problem.Conflict) {
		return r.goTo(home, "")
	} else if err != nil {
		return err
	}
	return d.render(ctx, r, "entry/setup", d.newEntryPage("setup", r.text("token")))
}

func (d *Dashboard) setup(ctx context.Context, r *request) error {
	return r.enter(d.cfg.Accounts.Setup(ctx, r.client, r.text("token"), r.signup()))
}

func (d *Dashboard) signInPage(ctx context.Context, r *request) error {
	if d.cfg.DemoSession != nil {
		return r.enter(d.cfg.DemoSession(ctx, r.client))
	}
	needsSetup, err := d.cfg.Accounts.NeedsSetup(ctx)
	if err != nil {
		return err
	}
	page := d.newEntryPage("next", r.text("next"))
	page.NeedsSetup, page.MayRegister = needsSetup, d.cfg.Accounts.OpenRegistration()
	return d.render(ctx, r, "entry/sign-in", page)
}

func (d *Dashboard) signIn(ctx context.Context, r *request) error {
	return r.enter(d.cfg.Accounts.SignIn(ctx, r.client, r.text("name"), r.values.Get("password"), r.text("code"), r.text("captcha")))
}

// signOut succeeds for a session that has ended already. It leads to the page
// that the form names, such as an invitation, or else to signing in.
func (d *Dashboard) signOut(ctx context.Context, r *request) error {
	if err := d.endSession(ctx, r); err != nil && !problem.Is(err, problem.Unauthenticated) {
		return err
	}
	session.End(r.c)
	return r.goTo(ownPath(cmp.Or(r.text("next"), "/-/sign-in")), "")
}

func (d *Dashboard) endSession(ctx context.Context, r *request) error {
	actor, err := d.gate.AdmitPerson(ctx, r.c)
	if err != nil {
		return err
	}
	return d.cfg.Accounts.SignOut(ctx, actor)
}

func (d *Dashboard) registerPage(ctx context.Context, r *request) error {
	if !d.cfg.Accounts.OpenRegistration() {
		return problem.New(problem.Forbidden, "registration_closed", "registration is closed; ask for an invitation")
	}
	return d.render(ctx, r, "entry/register", d.newEntryPage())
}

func (d *Dashboard) register(ctx context.Context, r *request) error {
	return r.enter(d.cfg.Accounts.Register(ctx, r.client, r.signup(), r.text("captcha")))
}

func (d *Dashboard) invitePage(ctx context.Context, r *request) error {
	invitation, err := d.cfg.Accounts.Invitation(ctx, r.client, r.text("token"))
	if err != nil {
		return err
	}
	visitor, _ := d.gate.Admit(ctx, r.c, false) // without a session, the page offers to make an account
	page := d.newEntryPage("invitation", r.text("token"))
	page.Invitation, page.Visitor = invitation, visitor.Name
	return d.render(ctx, r, "entry/invite", page)
}

func (d *Dashboard) join(ctx context.Context, r *request) error {
	return r.enter(d.cfg.Accounts.Join(ctx, r.client, r.text("token"), r.signup()))
}

func (d *Dashboard) acceptInvitation(ctx context.Context, r *request) error {
	invitation, err := d.cfg.Accounts.AcceptInvitation(ctx, r.actor, r.text("token"))
	if err != nil {
		return err
	}
	session.SetWorkspace(r.c, invitation.WorkspaceID)
	return r.goTo(home, r.T("You have joined %s", invitation.WorkspaceName))
}
