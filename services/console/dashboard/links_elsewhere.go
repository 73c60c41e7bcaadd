package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
)

// followLink switches to the reader's workspace that has the link, if a page failed
// for not finding it in this one. It reports whether the page is worth trying again.
// An action never follows: it belongs to the workspace of the page that it came from.
func (d *Dashboard) followLink(ctx context.Context, r *request, failure error) bool {
	if failure == nil || problem.From(failure).ID() != "link_not_found" || r.c.IsPost() || r.scripted() {
		return false
	}
	id, err := d.cfg.Links.WorkspaceOf(ctx, r.ref())
	if err != nil || id == r.actor.WorkspaceID {
		return false
	}
	own, err := d.cfg.Accounts.Workspaces(ctx, r.actor)
	if err != nil || !slices.ContainsFunc(own, func(m account.Member) bool { return m.WorkspaceID == id }) {
		return false
	}
	actor, err := d.cfg.Accounts.Admit(ctx, r.client, account.Credential{Token: r.actor.Credential.Token, WorkspaceID: id})
	if err != nil {
		return false
	}
	r.actor = actor
	session.SetWorkspace(r.c, id)
	return true
}
