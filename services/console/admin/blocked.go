package admin

import (
	"context"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// BlockedHosts lists the blocked hosts in alphabetical order, for an administrator.
func (s *Service) BlockedHosts(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.BlockedHost], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[account.BlockedHost]{}, err
	}
	return paging.Read(size, func(h account.BlockedHost) string { return h.Host }, func(limit int) ([]account.BlockedHost, error) {
		if link.CheckText("cursor", cursor, account.MaxName) != nil {
			return nil, paging.BadCursor()
		}
		return accountdb.BlockedHosts(ctx, s.db(), cursor, limit)
	})
}

// BlockHost stops links to a host and its subdomains. It needs an administrator.
func (s *Service) BlockHost(ctx context.Context, actor account.Actor, host, reason string) (blocked account.BlockedHost, err error) {
	if err := actor.RequireAdmin(); err != nil {
		return blocked, err
	}
	if blocked.Host, err = cleanBlockedHost(host); err != nil {
		return blocked, err
	}
	if blocked.Reason, err = account.CleanLabel("reason", reason); err != nil {
		return blocked, err
	}
	blocked.CreatedAt = time.Now().UnixMilli()
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error { return accountdb.InsertBlockedHost(ctx, tx, blocked) })
	if store.IsDuplicate(err) {
		return blocked, problem.New(problem.Conflict, "already_blocked", "{host} is already blocked", blocked.Host)
	}
	if err != nil {
		return blocked, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "host.block", blocked.Host, blocked.Reason)
	return blocked, nil
}

// IsPublicSuffix reports whether blocking host, as BlockHost takes it, would block
// the sites of unrelated owners, as "com" and "github.io" would.
func IsPublicSuffix(host string) bool {
	host, err := cleanBlockedHost(host)
	suffix, _ := publicsuffix.PublicSuffix(host)
	return err == nil && !link.IsAddress(host) && suffix == host
}

// cleanBlockedHost also takes the two usual ways of writing "and its subdomains".
func cleanBlockedHost(host string) (string, error) {
	return link.CleanHost(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(host), "*."), "."))
}

// UnblockHost needs an administrator.
func (s *Service) UnblockHost(ctx context.Context, actor account.Actor, host string) error {
	if err := actor.RequireAdmin(); err != nil {
		return err
	}
	host, err := cleanBlockedHost(host)
	if err != nil {
		return err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		found, err := accountdb.DeleteBlockedHost(ctx, tx, host)
		if err == nil && !found {
			return problem.New(problem.NotFound, "host_not_found", "{host} is not blocked", host)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "host.unblock", host, "")
	return nil
}
