package accounts

import (
	"context"
	"net/netip"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// AutomaticBan is how long an address that keeps running into limits is refused.
const AutomaticBan = 15 * time.Minute

// Client is where a request comes from.
type Client struct {
	Address   netip.Addr
	UserAgent string
}

// Admit decides on a request that needs a credential: it applies bans, finds the
// actor, and charges its rate limit. A ban does not stop an administrator, who
// could otherwise not lift it.
func (s *Service) Admit(ctx context.Context, client Client, c account.Credential) (account.Actor, error) {
	refresh := s.cfg.Directory.Fresh
	if s.banned(client) != nil {
		refresh = s.cfg.Directory.Paced
	}
	view, err := refresh(ctx)
	if err != nil {
		return account.Actor{}, err
	}
	actor, err := s.cfg.Guard.Authenticate(ctx, view, c)
	if banned := s.banned(client); banned != nil && !actor.Admin {
		return account.Actor{}, banned
	}
	if c.Token != "" && problem.Is(err, problem.Unauthenticated) {
		return account.Actor{}, s.refuseToken(ctx, client, err)
	}
	if err != nil {
		return account.Actor{}, err
	}
	return actor, s.cfg.Limiter.Allow(ctx, ratelimit.API, auth.Subject(actor))
}

// screen refuses a banned address, as of a moment after the call.
func (s *Service) screen(ctx context.Context, client Client) error {
	if _, err := s.cfg.Directory.Paced(ctx); err != nil {
		return err
	}
	return s.banned(client)
}

func (s *Service) banned(client Client) error {
	now := time.Now().UnixMilli()
	ban, ok := s.cfg.Directory.Current().Ban(client.Address.Unmap(), now)
	if !ok {
		return nil
	}
	if !ban.Automatic {
		return problem.New(problem.Forbidden, "banned", "an administrator has banned your address")
	}
	seconds := (ban.ExpiresAt - now + 999) / 1000
	err := problem.New(problem.RateLimited, "banned:for_now", "your address is banned for {seconds} s, after too many refused requests", seconds)
	err.RetryAfter = time.Duration(seconds) * time.Second
	return err
}

// enter decides on a request that needs no credential.
func (s *Service) enter(ctx context.Context, client Client, rule ratelimit.Rule) error {
	if err := s.screen(ctx, client); err != nil {
		return err
	}
	return s.charge(ctx, client, rule)
}

// refuseToken returns refusal, or a RateLimited error if the address has sent
// too many bad tokens.
func (s *Service) refuseToken(ctx context.Context, client Client, refusal error) error {
	if err := s.charge(ctx, client, ratelimit.BadCredentials); err != nil {
		return err
	}
	return refusal
}

// charge applies a rule to an address, and bans one that ignores its refusals.
func (s *Service) charge(ctx context.Context, client Client, rule ratelimit.Rule) error {
	key := ratelimit.Address(client.Address)
	refusal := s.cfg.Limiter.Allow(ctx, rule, key)
	if refusal != nil && s.cfg.Limiter.Allow(ctx, ratelimit.Offences, key) != nil {
		s.banOffender(ctx, client.Address, rule)
	}
	return refusal
}

func (s *Service) banOffender(ctx context.Context, addr netip.Addr, rule ratelimit.Rule) {
	// An offender who is passed over now is banned at their next request.
	if !addr.IsValid() || !s.banning.TryLock() {
		return
	}
	defer s.banning.Unlock()
	now := time.Now()
	ban := account.Ban{
		CIDR: ratelimit.Network(addr).String(), Reason: "too many " + rule.What, Automatic: true,
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(AutomaticBan).UnixMilli(),
	}
	switch err := s.insertBan(ctx, &ban); {
	case err == nil:
		s.recordGlobal(ctx, account.Actor{}, "ban.create", ban.CIDR, ban.Reason)
	case !problem.Is(err, problem.Conflict):
		s.cfg.Log.WarnContext(ctx, "cannot ban a repeat offender", "error", err)
	}
}

func (s *Service) insertBan(ctx context.Context, ban *account.Ban) error {
	return s.cfg.Store.Change(ctx, func(tx store.DB) error {
		all, same, err := accountdb.CountBans(ctx, tx, ban.Automatic, ban.CIDR, ban.CreatedAt)
		switch {
		case err != nil:
			return err
		case same > 0:
			return problem.New(problem.Conflict, "already_banned", "{range} is already banned", ban.CIDR)
		case all >= MaxBans:
			return tooMany("bans", MaxBans)
		}
		return accountdb.InsertBan(ctx, tx, ban)
	})
}
