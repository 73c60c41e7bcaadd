package accounts

import (
	"context"
	"net/netip"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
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
// actor, and charges its rate limit. A ban made by hand stops all but an
// administrator, who could otherwise not lift it. An automatic one stops only
// wrong credentials, since many people may share the offender's address.
func (s *Service) Admit(ctx context.Context, client Client, c account.Credential) (account.Actor, error) {
	refresh := s.cfg.Directory.Fresh
	if s.banned(client, anyBan) != nil {
		refresh = s.cfg.Directory.Paced
	}
	view, err := refresh(ctx)
	if err != nil {
		return account.Actor{}, err
	}
	actor, err := s.identify(ctx, view, client, c)
	// A browser whose session has ended is no guesser, and must be told to sign in.
	if c.Token != "" && problem.Is(err, problem.Unauthenticated) && !s.cfg.Guard.IsSession(c.Token) {
		return account.Actor{}, s.refuseToken(ctx, client, err)
	}
	if err != nil {
		return account.Actor{}, err
	}
	return actor, s.cfg.Limiter.Allow(ctx, ratelimit.API, auth.Subject(actor))
}

// Readmit returns an error if an actor whom Admit let in would now be refused. It
// charges nothing. With fresh it knows of every change that was acknowledged
// before the call; without, it may be a moment behind, and seldom costs a query.
func (s *Service) Readmit(ctx context.Context, client Client, actor account.Actor, fresh bool) error {
	if fresh {
		if _, err := s.cfg.Directory.Fresh(ctx); err != nil {
			return err
		}
	}
	_, err := s.identify(ctx, s.cfg.Directory.Current(), client, actor.Credential)
	return err
}

func (s *Service) identify(ctx context.Context, view *directory.View, client Client, c account.Credential) (account.Actor, error) {
	actor, err := s.cfg.Guard.Authenticate(ctx, view, c)
	if banned := s.banned(client, banByHand); banned != nil && !actor.Admin {
		return account.Actor{}, banned
	}
	return actor, err
}

// banKind says which bans stop a request.
type banKind uint8

const (
	anyBan banKind = iota
	// banByHand is for a request that brings a secret, which may be right.
	banByHand
)

func (s *Service) banned(client Client, kind banKind) error {
	now := time.Now().UnixMilli()
	ban, ok := s.cfg.Directory.Current().Ban(client.Address.Unmap(), now)
	if !ok || (ban.Automatic && kind == banByHand) {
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
func (s *Service) enter(ctx context.Context, client Client, kind banKind, rule ratelimit.Rule) error {
	if _, err := s.cfg.Directory.Paced(ctx); err != nil {
		return err
	}
	if err := s.banned(client, kind); err != nil {
		return err
	}
	return s.charge(ctx, client, rule)
}

// refuseToken returns refusal, or a RateLimited error if the address has sent
// too many bad tokens.
func (s *Service) refuseToken(ctx context.Context, client Client, refusal error) error {
	if err := s.banned(client, anyBan); err != nil {
		return err
	}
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
	if !addr.IsValid() || s.banned(Client{Address: addr}, anyBan) != nil || !s.banning.TryLock() {
		return
	}
	defer s.banning.Unlock()
	now := time.Now()
	ban := account.Ban{
		CIDR: ratelimit.Network(addr).String(), Reason: "too many " + rule.What, Automatic: true,
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(AutomaticBan).UnixMilli(),
	}
	switch err := accountdb.AddBan(ctx, s.cfg.Store, &ban); {
	case err == nil:
		s.cfg.Guard.RecordGlobal(ctx, account.Actor{}, "ban.create", ban.CIDR, ban.Reason)
	case !problem.Is(err, problem.Conflict):
		s.cfg.Log.WarnContext(ctx, "cannot ban a repeat offender", "error", err)
	}
}
