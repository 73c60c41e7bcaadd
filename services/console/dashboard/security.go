package dashboard

import (
	"context"
	"html/template"
	"strings"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/session"
)

const enrolmentQRSize = 224

func (d *Dashboard) securityRoutes() []entry {
	return []entry{
		{get, "sso", d.startSSO, public},
		{get, strings.TrimPrefix(accounts.SSOCallback, "/-/"), d.finishSSO, public},
		{get, "forgot", d.forgotPage, public},
		{post, "forgot", d.requestReset, public},
		{get, "reset", d.resetPage, public},
		{post, "reset", d.useReset, public},
		{post, "account/sso", d.connectSSO, personal},
		{post, "account/second-factor", d.startSecondFactor, personal},
		{post, "account/second-factor/confirm", d.confirmSecondFactor, personal},
		{post, "account/second-factor/recovery-codes", d.renewRecoveryCodes, personal},
		{post, "account/address", d.confirmAddress, personal},
		{post, "account/second-factor/remove", d.removeOwnSecondFactor, personal},
		{post, "account/delete", d.deleteOwnAccount, personal},
		{post, "admin/accounts/:id/reset-link", d.createResetLink, personal},
		{post, "admin/accounts/:id/second-factor/remove", d.removeSecondFactor, personal},
		{post, "admin/accounts/:id/delete", d.deleteAccount, personal},
	}
}

func (r *request) currentPassword() string { return r.values.Get("current_password") }

// depart leads to the sign-in provider, unless err is set.
func (r *request) depart(departure accounts.Departure, err error) error {
	if err != nil {
		return err
	}
	session.Depart(r.c, departure)
	return r.goTo(departure.Page, "")
}

// startSSO takes an invitation only from our own page of it. A provider may sign someone in
// unasked, so another site could otherwise move them into a stranger's workspace.
func (d *Dashboard) startSSO(ctx context.Context, r *request) error {
	if token, site := r.text("invitation"), r.c.Request.Header.Get("Sec-Fetch-Site"); token != "" && site != "" && site != "same-origin" {
		return r.goTo(address("/-/invite", "token", token), "")
	}
	return r.depart(d.cfg.Accounts.StartSSO(ctx, r.client, accounts.Errand{
		Next: r.text("next"), Invitation: r.text("invitation"), Setup: r.text("setup"), TimeZone: r.browserZone(),
	}))
}

func (d *Dashboard) connectSSO(ctx context.Context, r *request) error {
	return r.depart(d.cfg.Accounts.ConnectSSO(ctx, r.actor, r.currentPassword(), r.text("code"), "/-/account"))
}

func (d *Dashboard) finishSSO(ctx context.Context, r *request) error {
	visitor, _ := d.gate.AdmitPerson(ctx, r.c) // only connecting an account needs a session
	arrival, err := d.cfg.Accounts.FinishSSO(ctx, r.client, accounts.Return{
		Ticket: session.TakeTicket(r.c), State: r.text("state"), Code: r.values.Get("code"), Visitor: visitor,
	})
	if err != nil {
		return err
	}
	session.Start(r.c, arrival.SignedIn)
	if arrival.Joined != 0 {
		session.SetWorkspace(r.c, arrival.Joined)
	}
	return r.goTo(ownPath(arrival.Next), "")
}

func (d *Dashboard) forgotPage(ctx context.Context, r *request) error {
	return d.render(ctx, r, "entry/forgot", &entryPage{})
}

func (d *Dashboard) requestReset(ctx context.Context, r *request) error {
	if err := d.cfg.Accounts.RequestReset(ctx, r.client, accounts.Addressee{Address: r.text("name"), Language: r.Tag}); err != nil {
		return err
	}
	return r.goTo("/-/forgot?sent=true", "")
}

type resetForm struct {
	entryPage
	SingleSignOn bool // of the account
}

func (d *Dashboard) resetPage(ctx context.Context, r *request) error {
	holder, err := d.cfg.Accounts.CheckReset(ctx, r.client, r.text("token"))
	if err != nil {
		return err
	}
	return d.render(ctx, r, "entry/reset", &resetForm{entryPage{Visitor: holder.Name}, holder.SingleSignOn})
}

func (d *Dashboard) useReset(ctx context.Context, r *request) error {
	if err := d.cfg.Accounts.UseReset(ctx, r.client, r.text("token"), r.values.Get("new_password")); err != nil {
		return err
	}
	return r.goTo("/-/sign-in", r.T("Password changed"))
}

func (d *Dashboard) createResetLink(ctx context.Context, r *request) error {
	made, err := d.cfg.Accounts.CreateResetLink(ctx, r.actor, r.id())
	if err != nil {
		return err
	}
	return d.fragment(r, "admin/accounts", "secret", &secretPage{Secret: d.cfg.Accounts.LinkOrigin(session.Origin(r.c)) + made.Path()})
}

// renderEnrolment shows the one page of someone who must set up a second factor.
// It has no navigation, since all of that would lead back here.
func (d *Dashboard) renderEnrolment(ctx context.Context, r *request) error {
	r.actor.AccountID = 0
	return d.render(ctx, r, "entry/second-factor", &entryPage{Visitor: r.actor.Name})
}

type enrolmentPage struct {
	frame
	Secret string
	QR     template.HTML
}

func (d *Dashboard) startSecondFactor(ctx context.Context, r *request) error {
	authenticator, err := d.cfg.Accounts.StartSecondFactor(ctx, r.actor, r.currentPassword())
	if err != nil {
		return err
	}
	image, err := links.TextQR(authenticator.URL, enrolmentQRSize)
	if err != nil {
		return err
	}
	return d.fragment(r, "entry/second-factor", "scan", &enrolmentPage{Secret: authenticator.Secret, QR: template.HTML(image.Data)})
}

func (d *Dashboard) confirmSecondFactor(ctx context.Context, r *request) error {
	codes, err := d.cfg.Accounts.ConfirmSecondFactor(ctx, r.actor, r.text("code"))
	return d.showRecoveryCodes(r, codes, err)
}

func (d *Dashboard) renewRecoveryCodes(ctx context.Context, r *request) error {
	codes, err := d.cfg.Accounts.RenewRecoveryCodes(ctx, r.actor, r.currentPassword(), r.text("code"))
	return d.showRecoveryCodes(r, codes, err)
}

func (d *Dashboard) showRecoveryCodes(r *request, codes []string, err error) error {
	if err != nil {
		return err
	}
	return d.fragment(r, "entry/second-factor", "codes", &secretPage{Secret: strings.Join(codes, "\n")})
}

func (d *Dashboard) confirmAddress(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.ConfirmAddress(ctx, r.actor, r.currentPassword(), r.text("code")), r.T("Address confirmed"))
}

func (d *Dashboard) removeOwnSecondFactor(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RemoveOwnSecondFactor(ctx, r.actor, r.currentPassword(), r.text("code")), r.T("Second factor removed"))
}

func (d *Dashboard) removeSecondFactor(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RemoveSecondFactor(ctx, r.actor, r.id()), r.T("Second factor removed"))
}

func (d *Dashboard) deleteOwnAccount(ctx context.Context, r *request) error {
	if err := d.cfg.Accounts.DeleteOwnAccount(ctx, r.actor, r.currentPassword(), r.text("code")); err != nil {
		return err
	}
	session.End(r.c)
	return r.goTo("/-/sign-in", r.T("Account deleted"))
}
