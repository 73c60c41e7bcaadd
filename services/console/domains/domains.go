package accounts

import (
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
)

var hostName = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// DomainPatch sets the fields of a domain that are not nil.
type DomainPatch struct {
	// BaseURL, if empty, has the scheme and port of the default domain.
	BaseURL *string
	// WorkspaceID grants the domain, or with zero takes it back. Links that
	// were made on it go on working, and stay with their workspace.
	WorkspaceID *int64
	// RootURL and NotFoundURL, if empty, give the 404 page.
	RootURL, NotFoundURL *string
}

// Domains returns the domains on which the actor's workspace can make links,
// the default one first. An administrator gets every domain.
func (s *Service) Domains(ctx context.Context, actor account.Actor) ([]link.Domain, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	var domains []link.Domain
	for _, domain := range view.Domains() {
		if sees(actor, domain) {
			domains = append(domains, *domain)
		}
	}
	return domains, nil
}

func sees(actor account.Actor, domain *link.Domain) bool {
	return actor.Admin || (actor.WorkspaceID != 0 && domain.UsableBy(actor.WorkspaceID))
}

// Domain returns one of Domains, by any spelling of its host.
func (s *Service) Domain(ctx context.Context, actor account.Actor, host string) (link.Domain, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return link.Domain{}, err
	}
	domain := view.Domain(host)
	if domain == nil || !sees(actor, domain) {
		return link.Domain{}, domainNotFound(host)
	}
	return *domain, nil
}

func domainNotFound(host string) error {
	return problem.New(problem.NotFound, "domain_not_found", "there is no domain {host:.64q}", host)
}

// CreateDomain needs an administrator. Unless settings names a workspace, the
// domain is granted to the actor's. ignoreCase can never change.
func (s *Service) CreateDomain(ctx context.Context, actor account.Actor, host string, ignoreCase bool, settings DomainPatch) (link.Domain, error) {
	if err := actor.RequireAdmin(); err != nil {
		return link.Domain{}, err
	}
	host, err := link.CleanHost(host)
	if err != nil {
		return link.Domain{}, err
	}
	if link.IsAddress(host) || !hostName.MatchString(host) {
		return link.Domain{}, problem.Field("host", "invalid_host:address", "must be a host name such as go.example.com, not an IP address or localhost")
	}
	domain := link.Domain{Host: host, IgnoreCase: ignoreCase, WorkspaceID: actor.WorkspaceID, CreatedAt: time.Now().UnixMilli()}
	if settings.BaseURL == nil {
		settings.BaseURL = new("")
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if err := s.applyDomain(ctx, tx, settings, &domain); err != nil {
			return err
		}
		return accountdb.InsertDomain(ctx, tx, &domain)
	})
	if store.IsDuplicate(err) {
		err = problem.New(problem.Conflict, "domain_taken", "{host} is already a domain", host)
	}
	if err == nil {
		s.recordDomain(ctx, actor, "domain.create", domain)
	}
	return domain, err
}

// UpdateDomain needs an administrator, except that an owner of the workspace to
// which a domain is granted may set its two redirects.
func (s *Service) UpdateDomain(ctx context.Context, actor account.Actor, host string, patch DomainPatch) (link.Domain, error) {
	domain, err := s.Domain(ctx, actor, host)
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
		if err := s.applyDomain(ctx, tx, patch, &domain); err != nil {
			return err
		}
		return accountdb.UpdateDomain(ctx, tx, domain)
	})
	if err == nil {
		s.recordDomain(ctx, actor, "domain.update", domain)
	}
	return domain, err
}

func mayPatch(actor account.Actor, domain link.Domain, patch DomainPatch) error {
	structural, isDefault := patch.BaseURL != nil || patch.WorkspaceID != nil, domain.ID == link.DefaultDomainID
	switch {
	case actor.Admin && structural && isDefault:
		return problem.New(problem.Invalid, "default_domain", "every workspace may use the default domain, and --base-url sets its address")
	case actor.Admin || structural || isDefault || domain.WorkspaceID != actor.WorkspaceID:
		return actor.RequireAdmin()
	}
	return actor.Require(account.Owner)
}

func (s *Service) applyDomain(ctx context.Context, tx store.DB, patch DomainPatch, domain *link.Domain) (err error) {
	view := s.cfg.Directory.Current()
	if patch.BaseURL != nil {
		if domain.BaseURL, err = baseURLOf(view, domain.Host, *patch.BaseURL); err != nil {
			return err
		}
	}
	if patch.RootURL != nil {
		if domain.RootURL, err = cleanRedirect(view, domain.Host, "root_url", *patch.RootURL); err != nil {
			return err
		}
	}
	if patch.NotFoundURL != nil {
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

func (s *Service) recordDomain(ctx context.Context, actor account.Actor, action string, d link.Domain) {
	detail := fmt.Sprintf("base_url=%s workspace=%d root_url=%s not_found_url=%s", d.BaseURL, d.WorkspaceID, d.RootURL, d.NotFoundURL)
	s.recordGlobal(ctx, actor, action, d.Host, detail)
	if actor.WorkspaceID = d.WorkspaceID; actor.WorkspaceID != 0 {
		s.cfg.Guard.Record(ctx, actor, action, d.Host, detail)
	}
}
