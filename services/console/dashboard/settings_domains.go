package dashboard

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
)

type domainsPage struct {
	frame
	Domains []link.Domain
	// Grantees are the workspaces to which an administrator can grant a domain.
	Grantees []link.Workspace

	service      *domains.Service
	certificates map[string]link.Certificate
}

func (*domainsPage) IsDefault(domain link.Domain) bool { return domain.ID == link.DefaultDomainID }

func (p *domainsPage) MayChange(domain link.Domain) bool {
	return p.Actor.Admin || (p.IsOwner() && domain.WorkspaceID == p.Actor.WorkspaceID)
}

// Trouble returns the state of a domain's certificate if it needs attention, or "".
func (p *domainsPage) Trouble(domain link.Domain) link.CertificateState {
	if state := p.certificates[domain.Host].State(time.Now()); state.NeedsAttention() {
		return state
	}
	return ""
}

// LeadsToBlocked reports whether one of a domain's redirects is out of force.
func (p *domainsPage) LeadsToBlocked(domain link.Domain) bool {
	return p.service.Blocked(domain.RootURL) || p.service.Blocked(domain.NotFoundURL)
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
	list, err := d.cfg.Domains.List(ctx, r.actor)
	if err != nil {
		return err
	}
	page := &domainsPage{Domains: list, service: d.cfg.Domains}
	if page.certificates, err = d.cfg.Domains.Certificates(ctx, list...); err != nil {
		return err
	}
	if r.actor.Admin {
		workspaces, err := d.cfg.Admin.Workspaces(ctx, r.actor, false, "", paging.MaxSize)
		if err != nil {
			return err
		}
		page.Grantees = numberNamesakes(workspaces.Items, workspaceName)
	}
	return d.render(ctx, r, "settings/domains", page)
}

// domainPatch sets only the fields that the form has, which depend on who asks.
func (r *request) domainPatch() (domains.Patch, error) {
	patch := domains.Patch{BaseURL: r.given("base_url")}
	if patch.BaseURL != nil {
		*patch.BaseURL = link.WithScheme(*patch.BaseURL)
	}
	var err error
	if patch.RootURL, err = r.givenURL("root_url"); err != nil {
		return patch, err
	}
	if patch.NotFoundURL, err = r.givenURL("not_found_url"); err != nil {
		return patch, err
	}
	workspace, err := r.number("workspace")
	if r.text("workspace") != "" {
		patch.WorkspaceID = &workspace
	}
	return patch, err
}

// givenURL is given for a destination, which may have been pasted with words around it.
func (r *request) givenURL(name string) (*string, error) {
	if !r.values.Has(name) {
		return nil, nil
	}
	url, err := link.TypedURL(name, r.text(name))
	return &url, err
}

// typedHost forgives the scheme and the slash that come with a pasted address.
func (r *request) typedHost() string { return strings.TrimSuffix(bare(r.text("host")), "/") }

func (d *Dashboard) createDomain(ctx context.Context, r *request) error {
	var settings domains.Patch
	if typed := r.text("host"); typed != bare(typed) { // a scheme that was typed is meant
		settings.BaseURL = &typed
	}
	_, err := d.cfg.Domains.Create(ctx, r.actor, r.typedHost(), r.checked("ignore_case"), settings)
	return r.done(err, r.T("Domain added"))
}

func (d *Dashboard) updateDomain(ctx context.Context, r *request) error {
	patch, err := r.domainPatch()
	if err != nil {
		return err
	}
	_, err = d.cfg.Domains.Update(ctx, r.actor, r.text("host"), patch)
	return r.done(err, r.T("Domain saved"))
}
