package dashboard

import (
	"context"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
)

type workspacePage struct {
	frame
	// ChosenZone is empty while the workspace follows DefaultZone.
	ChosenZone, DefaultZone string
}

func (d *Dashboard) workspacePage(ctx context.Context, r *request) error {
	workspace, err := d.cfg.Accounts.Workspace(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/workspace", &workspacePage{ChosenZone: workspace.TimeZone, DefaultZone: d.cfg.Accounts.DefaultZone().String()})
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
}

func (*membersPage) Roles() []account.Role {
	return []account.Role{account.Editor, account.Viewer, account.Owner}
}

func (d *Dashboard) membersPage(ctx context.Context, r *request) (err error) {
	page := &membersPage{}
	page.Members, err = d.cfg.Accounts.Members(ctx, r.actor)
	if err == nil && r.actor.Require(account.Owner) == nil {
		page.Invitations, err = d.cfg.Accounts.Invitations(ctx, r.actor)
	}
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/members", page)
}

// role returns the chosen role. The service refuses the zero that stands for none.
func (r *request) role() account.Role {
	role, _ := account.ParseRole(r.text("role"))
	return role
}

func (d *Dashboard) setRole(ctx context.Context, r *request) error {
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
}

func (d *Dashboard) invite(ctx context.Context, r *request) error {
	invitation, err := d.cfg.Accounts.Invite(ctx, r.actor, r.role(), r.text("note"))
	if err != nil {
		return err
	}
	return d.fragment(r, "settings/members", "secret", &secretPage{Secret: session.Origin(r.c) + invitation.Path()})
}

func (d *Dashboard) revokeInvitation(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.RevokeInvitation(ctx, r.actor, r.id()), r.T("Invitation withdrawn"))
}

type keysPage struct {
	frame
	Keys []account.Key
}

func (d *Dashboard) keysPage(ctx context.Context, r *request) error {
	keys, err := d.cfg.Accounts.Keys(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/keys", &keysPage{Keys: keys})
}

func (d *Dashboard) createKey(ctx context.Context, r *request) error {
	expires, err := r.deadline("hours")
	if err != nil {
		return err
	}
	access := r.text("access")
	key, err := d.cfg.Accounts.CreateKey(ctx, r.actor, accounts.KeyDraft{
		Name: r.text("name"), ReadOnly: access == "read", Admin: access == "admin", ExpiresAt: expires,
	})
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

func renderList[T any](ctx context.Context, d *Dashboard, r *request, name string,
	list func(context.Context, account.Actor, string, int) (paging.Page[T], error),
) error {
	items, err := list(ctx, r.actor, r.text("cursor"), pageSize)
	if err != nil {
		return err
	}
	return d.render(ctx, r, name, &listPage[T]{Page: items})
}

func (d *Dashboard) auditPage(ctx context.Context, r *request) error {
	return renderList(ctx, d, r, "settings/audit", d.cfg.Accounts.Audit)
}
