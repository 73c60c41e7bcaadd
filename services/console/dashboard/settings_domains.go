package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
)

type domainsPage struct {
	frame
	Domains []link.Domain
	// Grantees are the workspaces to which an administrator can grant a domain.
	Grantees []link.Workspace
}

func (*domainsPage) IsDefault(domain link.Domain) bool { return domain.ID == link.DefaultDomainID }

func (p *domainsPage) MayChange(domain link.Domain) bool {
	return p.Actor.Admin || (p.IsOwner() && domain.WorkspaceID == p.Actor.WorkspaceID)
}

// Grantee names the workspace that has a domain, or is empty if none has.
func (p *domainsPage) Grantee(domain link.Domain) string {
	if domain.WorkspaceID == p.Actor.WorkspaceID {
		return p.Workspace
	}
	if i := slices.IndexFunc(p.Grantees, func(w link.Workspace) bool { return w.ID == domain.WorkspaceID }); i >= 0 {
		return p.Grantees[i].Name
	}
	return link.FormatID(domain.WorkspaceID)
}

func (d *Dashboard) domainsPage(ctx context.Context, r *request) error {
	domains, err := d.cfg.Accounts.Domains(ctx, r.actor)
	var workspaces paging.Page[link.Workspace]
	if err == nil && r.actor.Admin {
		workspaces, err = d.cfg.Accounts.AllWorkspaces(ctx, r.actor, "", paging.MaxSize)
	}
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/domains", &domainsPage{Domains: domains, Grantees: workspaces.Items})
}

// domainPatch sets only the fields that the form has, which depend on who asks.
func (r *request) domainPatch() (accounts.DomainPatch, error) {
	given := func(name string) *string {
		if !r.values.Has(name) {
			return nil
		}
		return new(destination(r.text(name)))
	}
	patch := accounts.DomainPatch{BaseURL: given("base_url"), RootURL: given("root_url"), NotFoundURL: given("not_found_url")}
	workspace, err := r.number("workspace")
	if r.text("workspace") != "" {
		patch.WorkspaceID = &workspace
	}
	return patch, err
}

// typedHost forgives the scheme and the slash that come with a pasted address.
func (r *request) typedHost() string { return strings.TrimSuffix(bare(r.text("host")), "/") }

func (d *Dashboard) createDomain(ctx context.Context, r *request) error {
	_, err := d.cfg.Accounts.CreateDomain(ctx, r.actor, r.typedHost(), r.checked("ignore_case"), accounts.DomainPatch{})
	return r.done(err, r.T("Domain added"))
}

func (d *Dashboard) updateDomain(ctx context.Context, r *request) error {
	patch, err := r.domainPatch()
	if err == nil {
		_, err = d.cfg.Accounts.UpdateDomain(ctx, r.actor, r.text("host"), patch)
	}
	return r.done(err, r.T("Domain saved"))
}
