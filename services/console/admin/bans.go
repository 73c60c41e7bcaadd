package admin

import (
	"context"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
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
	if ban.Reason, err = account.CleanLabel("reason", reason); err != nil {
		return ban, err
	}
	if err := account.CheckExpiry(expiresAt, ban.CreatedAt); err != nil {
		return ban, err
	}
	if err := accountdb.AddBan(ctx, s.cfg.Store, &ban); err != nil {
		return ban, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "ban.create", ban.CIDR, ban.Reason)
	return ban, nil
}

// BanCovers reports whether a ban of cidr, as CreateBan takes it, would hit addr.
func BanCovers(cidr string, addr netip.Addr) bool {
	clean, err := cleanRange(cidr)
	return err == nil && netip.MustParsePrefix(clean).Contains(addr.Unmap().WithZone(""))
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
		return account.NotFound("ban")
	}
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "ban.delete", cidr, "")
	return nil
}
