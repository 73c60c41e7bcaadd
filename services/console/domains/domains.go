package domains

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/domaindb"
)

var hostName = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// Patch sets the fields of a domain that are not nil.
type Patch struct {
	// BaseURL, if empty, has the scheme and port of the default domain.
	BaseURL *string
	// WorkspaceID grants the domain, or with zero takes it back. Links that
	// were made on it go on working, and stay with their workspace.
	WorkspaceID *int64
	// RootURL and NotFoundURL, if empty, give the 404 page.
	RootURL, NotFoundURL *string
}

// List returns the domains on which the actor's workspace can make links,
// the default one first. An administrator gets every domain.
func (s *Service) List(ctx context.Context, actor account.Actor) ([]link.Domain, error) {
	all, err := controldb.Domains(ctx, s.cfg.Store.Control())
	if err != nil {
		return nil, err
	}
	var domains []link.Domain
	for _, domain := range all {
		if sees(actor, domain) {
			domains = append(domains, *domain)
		}
	}
	return domains, nil
}

// Blocked reports whether a domain's redirect is out of force, because it leads
// to a host that has been blocked since.
func (s *Service) Blocked(redirect string) bool { return s.cfg.Directory.Current().Blocks(redirect) }

func sees(actor account.Actor, domain *link.Domain) bool {
	return actor.Admin || (actor.WorkspaceID != 0 && domain.UsableBy(actor.WorkspaceID))
}

// Get returns one of List, by any spelling of its host.
func (s *Service) Get(ctx context.Context, actor account.Actor, host string) (link.Domain, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	domain := view.Domain(host)
	if domain == nil || !sees(actor, domain) {
		return link.Domain{}, domainNotFound(host)
	}
	return accountdb.Domain(ctx, s.cfg.Store.Control(), domain.Host) // with any blocked redirect
}

func domainNotFound(host string) error {
	return problem.New(problem.NotFound, "domain_not_found", "there is no domain {host:.64q}", host)
}

// Create needs an administrator. Unless settings names a workspace, the
// domain is granted to the actor's. ignoreCase can never change. A port after
// the host becomes that of its short URLs.
func (s *Service) Create(ctx context.Context, actor account.Actor, host string, ignoreCase bool, settings Patch) (link.Domain, error) {
	if err := actor.RequireAdmin(); err != nil {
		return link.Domain{}, err
	}
	_, port := link.SplitPort(strings.TrimSpace(host))
	host, err := link.CleanHost(host)
	if err != nil {
		return link.Domain{}, err
	}
	if link.IsAddress(host) || !hostName.MatchString(host) {
		return link.Domain{}, problem.Field("host", "invalid_host:address", "must be a host name such as go.example.com, not an IP address or localhost")
	}
	domain := link.Domain{Host: host, IgnoreCase: ignoreCase, WorkspaceID: actor.WorkspaceID, CreatedAt: time.Now().UnixMilli()}
	if settings.BaseURL, err = s.withPort(host, port, *cmp.Or(settings.BaseURL, new(""))); err != nil {
		return link.Domain{}, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if err := s.apply(ctx, tx, settings, &domain); err != nil {
			return err
		}
		return accountdb.InsertDomain(ctx, tx, &domain)
	})
	if store.IsDuplicate(err) {
		return link.Domain{}, problem.New(problem.Conflict, "domain_taken", "{host} is already a domain", host)
	}
	if err != nil {
		return link.Domain{}, err
	}
	s.record(ctx, actor, "domain.create", domain)
	return domain, nil
}

// withPort returns the base URL of a new domain whose host came with port, which
// may be empty.
func (s *Service) withPort(host, port, baseURL string) (*string, error) {
	if port == "" {
		return &baseURL, nil
	}
	if strings.TrimSpace(baseURL) == "" {
		scheme, _, _ := strings.Cut(s.cfg.Directory.Current().DefaultDomain().BaseURL, "://")
		baseURL = scheme + "://" + host + ":" + port
	}
	_, clean, err := directory.ParseBaseURL(strings.TrimSpace(baseURL))
	if err != nil {
		return nil, err
	}
	scheme, hostPort, _ := strings.Cut(clean, "://")
	if _, named := link.SplitPort(hostPort); link.PortOrDefault(scheme, named) != port {
		return nil, problem.Field("base_url", "invalid_url:other_port", "must have the port {port}, which the host names", port)
	}
	return &clean, nil
}

// Update needs an administrator, except that an owner of the workspace to
// which a domain is granted may set its two redirects. Any update brings forward
// the next try for a certificate.
func (s *Service) Update(ctx context.Context, actor account.Actor, host string, patch Patch) (link.Domain, error) {
	domain, err := s.Get(ctx, actor, host)
	if err != nil {
		return domain, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if domain, err = accountdb.Domain(ctx, tx, domain.Host); err != nil {
			return err
		}
		if err := mayPatch(actor, domain, patch); err != nil {
			return err
		}
		if err := s.apply(ctx, tx, patch, &domain); err != nil {
			return err
		}
		if err := domaindb.RetrySoon(ctx, tx, domain.Host); err != nil {
			return err
		}
		return accountdb.UpdateDomain(ctx, tx, domain)
	})
	if err != nil {
		return link.Domain{}, err
	}
	s.record(ctx, actor, "domain.update", domain)
	return domain, nil
}

func mayPatch(actor account.Actor, domain link.Domain, patch Patch) error {
	structural, isDefault := patch.BaseURL != nil || patch.WorkspaceID != nil, domain.ID == link.DefaultDomainID
	switch {
	case actor.Admin && structural && isDefault:
		return problem.New(problem.Invalid, "default_domain", "every workspace may use the default domain, and --base-url sets its address")
	case actor.Admin || structural || isDefault || domain.WorkspaceID != actor.WorkspaceID:
		return actor.RequireAdmin()
	}
	return actor.Require(account.Owner)
}

func (s *Service) apply(ctx context.Context, tx store.DB, patch Patch, domain *link.Domain) (err error) {
	view := s.cfg.Directory.Current()
	if patch.BaseURL != nil {
		if domain.BaseURL, err = baseURLOf(view, domain.Host, *patch.BaseURL); err != nil {
			return err
		}
	}
	// A form sends back what it was given, which may be on a host blocked since.
	if patch.RootURL != nil && *patch.RootURL != domain.RootURL {
		if domain.RootURL, err = cleanRedirect(view, domain.Host, "root_url", *patch.RootURL); err != nil {
			return err
		}
	}
	if patch.NotFoundURL != nil && *patch.NotFoundURL != domain.NotFoundURL {
		if domain.NotFoundURL, err = cleanRedirect(view, domain.Host, "not_found_url", *patch.NotFoundURL); err != nil {
			return err
		}
	}
	if patch.WorkspaceID == nil {
		return nil
	}
	if domain.WorkspaceID = *patch.WorkspaceID; domain.WorkspaceID != 0 {
		_, err = controldb.Workspace(ctx, tx, domain.WorkspaceID)
	}
	if store.IsMissing(err) {
		return problem.Field("workspace", "workspace_not_found", "there is no workspace with the id {id}", domain.WorkspaceID)
	}
	return err
}

func baseURLOf(view *directory.View, host, given string) (string, error) {
	if given = strings.TrimSpace(given); given == "" {
		standard := view.DefaultDomain()
		return strings.Replace(standard.BaseURL, "://"+standard.Host, "://"+host, 1), nil
	}
	named, clean, err := directory.ParseBaseURL(given)
	if err == nil && named != host {
		err = problem.Field("base_url", "invalid_url:other_host", "must have the host {host}", host)
	}
	return clean, err
}

func cleanRedirect(view *directory.View, host, field, raw string) (string, error) {
	if strings.TrimSpace(raw) == "" {
		return "", nil
	}
	clean, err := link.Policy{Hosts: view}.CleanURL(field, raw)
	if err == nil && link.HostOf(clean) == host && !link.IsAddress(host) {
		err = problem.Field(field, "own_domain:loop", "must not lead back to {host}", host)
	}
	return clean, err
}

func (s *Service) record(ctx context.Context, actor account.Actor, action string, d link.Domain) {
	detail := fmt.Sprintf("base_url=%s workspace=%d root_url=%s not_found_url=%s", d.BaseURL, d.WorkspaceID, d.RootURL, d.NotFoundURL)
	if workspace, err := s.cfg.Directory.Current().Workspace(ctx, d.WorkspaceID); err == nil {
		detail += " workspace_name=" + workspace.Name
	}
	actor.WorkspaceID = d.WorkspaceID
	s.cfg.Guard.Record(ctx, actor, action, d.Host, detail)
}
