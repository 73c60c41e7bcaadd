package accounts

import (
	"context"
	"encoding/hex"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const maxUserAgent = 512

// SignedIn is a new session.
type SignedIn struct {
	Account account.Account
	// Token is the value of the session cookie.
	Token     string
	ExpiresAt int64
	// MustEnrol says that it can do nothing until it sets up a second factor.
	MustEnrol bool
}

// SignIn starts a session. After repeated failures for the name or from the
// address it fails with the code captcha_required, until a captcha is given. An
// account with a second factor fails with code_required, until code is given.
func (s *Service) SignIn(ctx context.Context, client Client, name, secret, code, captcha string) (SignedIn, error) {
	if err := s.Policy().RequirePasswords(); err != nil {
		return SignedIn{}, err
	}
	if err := s.enter(ctx, client, banByHand, ratelimit.SignIns); err != nil {
		return SignedIn{}, err
	}
	// Failures are charged first and refunded on success, so that guesses sent
	// at the same time all count.
	var charged []string
	address := ratelimit.Address(client.Address)
	suspects := []string{address, hex.EncodeToString(auth.HashToken(account.NameKey(name))[:16])}
	for _, key := range suspects {
		if s.cfg.Limiter.Allow(ctx, ratelimit.SignInFailures, key) == nil {
			charged = append(charged, key)
		}
	}
	if len(charged) < len(suspects) {
		if err := s.spendCaptcha(ctx, captcha); err != nil {
			s.forgive(ctx, charged)
			return SignedIn{}, err
		}
	}
	login, err := s.checkPassword(ctx, name, secret)
	if err != nil {
		return SignedIn{}, err
	}
	s.forgive(ctx, charged)
	if err := s.spendCode(ctx, login, code); err != nil {
		if problem.From(err).Code == "code_required" {
			s.cfg.Limiter.Refund(ctx, ratelimit.SignIns, address)
		}
		return SignedIn{}, err
	}
	s.cfg.Limiter.Refund(ctx, ratelimit.SignIns, address)
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.sign_in", login.Name, client.Address.String())
	return s.startSession(ctx, client, login)
}

func (s *Service) forgive(ctx context.Context, keys []string) {
	for _, key := range keys {
		s.cfg.Limiter.Refund(ctx, ratelimit.SignInFailures, key)
	}
}

func accountDisabled() error {
	return problem.New(problem.Forbidden, "account_disabled", "an administrator has disabled this account")
}

// startSession is for someone who has shown or chosen a password.
func (s *Service) startSession(ctx context.Context, client Client, login accountdb.Login) (SignedIn, error) {
	if s.Policy().RequireSecondFactor {
		return s.startSessionBy(ctx, client, login, account.ByPasswordToEnrol)
	}
	return s.startSessionBy(ctx, client, login, account.ByPassword)
}

func (s *Service) startSessionBy(ctx context.Context, client Client, login accountdb.Login, method account.SignInMethod) (SignedIn, error) {
	now := time.Now()
	session := account.Session{
		AccountID: login.ID, Method: method, Address: client.Address.WithZone("").String(),
		UserAgent: strings.ToValidUTF8(client.UserAgent[:min(len(client.UserAgent), maxUserAgent)], ""),
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(s.cfg.SessionLifetime).UnixMilli(),
	}
	if err := s.makeRoomForSession(ctx, login.ID); err != nil {
		return SignedIn{}, err
	}
	token, hash := s.cfg.Guard.NewToken(auth.SessionToken)
	err := accountdb.InsertSession(ctx, s.db(), &session, hash, login)
	if store.IsMissing(err) {
		err = wrongPassword()
	}
	if err != nil {
		return SignedIn{}, err
	}
	mustEnrol := method == account.ByPasswordToEnrol && !login.SecondFactor
	return SignedIn{Account: login.Account, Token: token, ExpiresAt: session.ExpiresAt, MustEnrol: mustEnrol}, nil
}

func (s *Service) makeRoomForSession(ctx context.Context, accountID int64) error {
	sessions, err := accountdb.Sessions(ctx, s.db(), accountID, time.Now().UnixMilli())
	if err != nil || len(sessions) < MaxSessions {
		return err
	}
	return s.cfg.Store.Change(ctx, func(tx store.DB) error {
		for _, old := range sessions[MaxSessions-1:] {
			if _, err := accountdb.DeleteSession(ctx, tx, accountID, old.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// SignOut ends the actor's own session.
func (s *Service) SignOut(ctx context.Context, actor account.Actor) error {
	if actor.SessionID == 0 {
		return problem.New(problem.Forbidden, "session_required", "an API key has no session to end")
	}
	actor.MustEnrol = false
	return s.RevokeSession(ctx, actor, actor.SessionID)
}

// Sessions returns the sessions of the actor's account, newest first.
func (s *Service) Sessions(ctx context.Context, actor account.Actor) ([]account.Session, error) {
	if err := actor.RequirePerson(); err != nil {
		return nil, err
	}
	return accountdb.Sessions(ctx, s.db(), actor.AccountID, time.Now().UnixMilli())
}

// RevokeSession ends one session of the actor's account.
func (s *Service) RevokeSession(ctx context.Context, actor account.Actor, id int64) error {
	if err := actor.RequirePerson(); err != nil {
		return err
	}
	err := s.cfg.Store.Change(ctx, func(tx store.DB) error {
		found, err := accountdb.DeleteSession(ctx, tx, actor.AccountID, id)
		if err == nil && !found {
			return account.NotFound("session")
		}
		return err
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.sign_out", actor.Name, "")
	return nil
}
