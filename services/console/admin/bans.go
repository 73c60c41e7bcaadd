package accounts

import (
	"context"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Bans lists, for an administrator, the bans in force, newest first.
func (s *Service) Bans(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.Ban], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[account.Ban]{}, err
	}
	return paging.ByNumber(cursor, math.MaxInt64, size, func(b account.Ban) int64 { return b.ID }, func(before int64, limit int) ([]account.Ban, error) {
		return accountdb.Bans(ctx, s.db(), time.Now().UnixMilli(), before, limit)
	})
}

// CreateBan refuses an address or a range everywhere, redirects included. An
// expiresAt of zero means for good. It needs an administrator.
func (s *Service) CreateBan(ctx context.Context, actor account.Actor, cidr, reason string, expiresAt int64) (ban account.Ban, err error) {
	if err := actor.RequireAdmin(); err != nil {
		return ban, err
	}
	ban = account.Ban{CreatedAt: time.Now().UnixMilli(), ExpiresAt: expiresAt}
	if ban.CIDR, err = cleanRange(cidr); err != nil {
		return ban, err
	}
	if ban.Reason, err = cleanLabel("reason", reason); err != nil {
		return ban, err
	}
	if err := checkExpiry(expiresAt, ban.CreatedAt); err != nil {
		return ban, err
	}
	if err := s.insertBan(ctx, &ban); err != nil {
		return ban, err
	}
	s.recordGlobal(ctx, actor, "ban.create", ban.CIDR, ban.Reason)
	return ban, nil
}

func cleanRange(text string) (string, error) {
	text = strings.TrimSpace(text)
	prefix, _ := netip.ParsePrefix(text)
	if addr, err := netip.ParseAddr(text); err == nil {
		prefix = netip.PrefixFrom(addr, addr.BitLen())
	}
	// Clients are looked up by their plain IPv4 address.
	if prefix.Addr().Is4In6() {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
	}
	if !prefix.IsValid() || prefix.Bits() == 0 {
		return "", problem.Field("cidr", "invalid_cidr", "must be an address, or a range such as 203.0.113.0/24 that is not the whole internet")
	}
	return prefix.Masked().String(), nil
}

// DeleteBan needs an administrator.
func (s *Service) DeleteBan(ctx context.Context, actor account.Actor, id int64) error {
	if err := actor.RequireAdmin(); err != nil {
		return err
	}
	var cidr string
	err := s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		cidr, err = accountdb.DeleteBan(ctx, tx, id)
		return err
	})
	if store.IsMissing(err) {
		return notFound("ban")
	}
	if err == nil {
		s.recordGlobal(ctx, actor, "ban.delete", cidr, "")
	}
	return err
}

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
	if blocked.Reason, err = cleanLabel("reason", reason); err != nil {
		return blocked, err
	}
	blocked.CreatedAt = time.Now().UnixMilli()
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error { return accountdb.InsertBlockedHost(ctx, tx, blocked) })
	if store.IsDuplicate(err) {
		err = problem.New(problem.Conflict, "already_blocked", "{host} is already blocked", blocked.Host)
	}
	if err == nil {
		s.recordGlobal(ctx, actor, "host.block", blocked.Host, blocked.Reason)
	}
	return blocked, err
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
	if err == nil {
		s.recordGlobal(ctx, actor, "host.unblock", host, "")
	}
	return err
}
