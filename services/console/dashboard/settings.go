package dashboard

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
)

type workspacePage struct {
	frame
	// ChosenZone is empty while the workspace follows DefaultZone.
	ChosenZone, DefaultZone string
	EraseAfterDays          int64
}

func (d *Dashboard) workspacePage(ctx context.Context, r *request) error {
	workspace, err := d.cfg.Accounts.Workspace(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/workspace", &workspacePage{
		ChosenZone: workspace.TimeZone, DefaultZone: d.cfg.Accounts.DefaultZone().String(), EraseAfterDays: workspace.EraseAfterDays,
	})
}

func (d *Dashboard) updateWorkspace(ctx context.Context, r *request) error {
	_, err := d.cfg.Accounts.UpdateWorkspace(ctx, r.actor, accounts.WorkspacePatch{Name: r.given("name"), TimeZone: r.given("time_zone")})
	return r.done(err, r.T("Workspace saved"))
}

// given is text for a field that the form may lack, and then gives nil.
func (r *request) given(name string) *string {
	if !r.values.Has(name) {
		return nil
	}
	return new(r.text(name))
}

type membersPage struct {
	frame
	Members     []account.Member
	Invitations []account.Invitation
	Mail        bool
}

func (*membersPage) Roles() []account.Role {
	return []account.Role{account.Editor, account.Viewer, account.Owner}
}

func (d *Dashboard) membersPage(ctx context.Context, r *request) (err error) {
	page := &membersPage{Mail: d.cfg.Accounts.SendsMail()}
	if page.Members, err = d.cfg.Accounts.Members(ctx, r.actor); err != nil {
		return err
	}
	if r.actor.Require(account.Owner) == nil && r.actor.RequirePerson() == nil {
		if page.Invitations, err = d.cfg.Accounts.Invitations(ctx, r.actor); err != nil {
			return err
		}
	}
	return d.render(ctx, r, "settings/members", page)
}

// role returns the chosen role. The service refuses the zero that stands for none.
func (r *request) role() account.Role {
	role, _ := account.ParseRole(r.text("role"))
	return role
}

func (d *Dashboard) setRole(ctx context.Context, r *request) error {
	// One arrow key in the list of roles sends the form.
	switch self := r.id() == r.actor.AccountID; {
	case r.confirmed():
	case self && r.role() < r.actor.Role:
		return r.ask(r.T("Change your own role to %s? Only another owner can undo that.", r.Term("role", r.role())), r.T("Change role"))
	case !self && r.role() == account.Owner:
		return r.ask(r.T("Make this member an owner? An owner can remove anyone, you included."), r.T("Make owner"))
	}
	_, err := d.cfg.Accounts.SetRole(ctx, r.actor, r.id(), r.role())
	return r.done(err, r.T("Role changed"))
}

func (d *Dashboard) removeMember(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RemoveMember(ctx, r.actor, r.id()), r.T("Removed from the workspace"))
}

// secretPage shows something that cannot be shown again.
type secretPage struct {
	frame
	Secret string
	// MailedTo is who was to get it by mail, and Mailed says that it went.
	MailedTo string
	Mailed   bool
}

func (d *Dashboard) invite(ctx context.Context, r *request) error {
	to := accounts.Addressee{Address: r.text("email"), Language: r.text("language")}
	invitation, err := d.cfg.Accounts.InviteByMail(ctx, r.actor, r.role(), r.text("note"), to, r.idempotencyKey())
	if err != nil {
		return err
	}
	origin := d.cfg.Accounts.LinkOrigin(session.Origin(r.c))
	return d.fragment(r, "settings/members", "secret", &secretPage{Secret: origin + invitation.Path(), MailedTo: to.Address, Mailed: invitation.Mailed})
}

func (d *Dashboard) revokeInvitation(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RevokeInvitation(ctx, r.actor, r.id()), r.T("Invitation withdrawn"))
}

type keysPage struct {
	frame
	Keys []account.Key
}

func (*keysPage) IsLocal(key account.Key) bool { return accounts.IsLocalKey(key) }

func (d *Dashboard) keysPage(ctx context.Context, r *request) error {
	keys, err := d.cfg.Accounts.Keys(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/keys", &keysPage{Keys: keys})
}

func (d *Dashboard) createKey(ctx context.Context, r *request) error {
	const century = 100 * 366 * 24
	hours, err := r.number("hours")
	if err != nil {
		return err
	}
	access := r.text("access")
	key, err := d.cfg.Accounts.CreateKey(ctx, r.actor, accounts.KeyDraft{
		Name: r.text("name"), ReadOnly: access == "read", Admin: access == "admin", Lifetime: time.Duration(min(hours, century)) * time.Hour,
		ConversionsOnly: access == "conversions", WorkspaceKey: r.checked("workspace_key"),
	}, r.idempotencyKey())
	if err != nil {
		return err
	}
	return d.fragment(r, "settings/keys", "secret", &secretPage{Secret: key.Secret})
}

func (d *Dashboard) revokeKey(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RevokeKey(ctx, r.actor, r.id()), r.T("Key revoked"))
}

// listPage is a page that is little more than a list.
type listPage[T any] struct {
	frame
	paging.Page[T]
}

func (d *Dashboard) auditPage(ctx context.Context, r *request) error {
	return d.renderAudit(ctx, r, "settings/audit", d.cfg.Accounts.Audit)
}
