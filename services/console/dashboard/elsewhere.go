package dashboard

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
)

// followElsewhere switches to the reader's workspace that has the link, group,
// campaign or import, if a page failed for not finding it in this one. It reports
// whether the page is worth trying again. An action never follows: it belongs to
// the workspace of the page that it came from.
func (d *Dashboard) followElsewhere(ctx context.Context, r *request, failure error) bool {
	if !problem.Is(failure, problem.NotFound) || r.actor.WorkspaceID == 0 || r.c.IsPost() || r.scripted() {
		return false
	}
	members, err := d.cfg.Accounts.Workspaces(ctx, r.actor)
	if err != nil {
		return false
	}
	var others []int64
	for _, m := range members {
		if m.WorkspaceID != r.actor.WorkspaceID {
			others = append(others, m.WorkspaceID)
		}
	}
	id, err := d.holder(ctx, r, problem.From(failure).Code, others)
	if err != nil || !slices.Contains(others, id) {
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

// holder returns the workspace that has what a page did not find, or zero. It
// need not look beyond others.
func (d *Dashboard) holder(ctx context.Context, r *request, code string, others []int64) (int64, error) {
	switch code {
	case "link_not_found":
		return d.cfg.Links.WorkspaceOf(ctx, r.ref())
	case "group_not_found":
		return d.cfg.Links.WorkspaceOfGroup(ctx, cmp.Or(r.c.Param("id"), r.text("group")))
	case "campaign_not_found":
		return d.cfg.Campaigns.WorkspaceOf(ctx, campaign.KindCampaign, r.id(), others)
	case "import_not_found":
		return d.cfg.Campaigns.WorkspaceOf(ctx, campaign.KindImport, r.id(), others)
	}
	return 0, nil
}
