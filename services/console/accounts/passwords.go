package accounts

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// checkPassword answers the same, and as slowly, for a name that nobody has.
func (s *Service) checkPassword(ctx context.Context, name, secret string) (accountdb.Login, error) {
	name, err := account.CleanName(name)
	if err != nil || len(secret) > account.MaxPassword {
		return accountdb.Login{}, wrongPassword()
	}
	login, err := accountdb.AccountNamed(ctx, s.db(), name)
	if err != nil && !store.IsMissing(err) {
		return login, err
	}
	switch right, err := password.Verify(ctx, login.PasswordHash, secret); {
	case err != nil:
		return login, err
	case !right:
		return login, wrongPassword()
	case login.Disabled:
		return login, accountDisabled()
	}
	return login, nil
}

// recheckPassword is checkPassword for someone who is signed in.
func (s *Service) recheckPassword(ctx context.Context, actor account.Actor, current string) (accountdb.Login, error) {
	if err := s.Policy().RequirePasswords(); err != nil {
		return accountdb.Login{}, err
	}
	if err := s.cfg.Limiter.Allow(ctx, ratelimit.SignIns, auth.Subject(actor)); err != nil {
		return accountdb.Login{}, err
	}
	login, err := s.checkPassword(ctx, actor.Name, current)
	if problem.Is(err, problem.Unauthenticated) {
		err = problem.Field("current_password", "wrong_password", "is wrong")
	}
	return login, err
}

func wrongPassword() error {
	return problem.New(problem.Unauthenticated, "wrong_password", "the name or the password is wrong")
}

// ChangePassword also ends the account's other sessions. Its keys stay.
func (s *Service) ChangePassword(ctx context.Context, actor account.Actor, current, next string) error {
	if err := actor.RequirePerson(); err != nil {
		return err
	}
	if err := account.CheckPassword("new_password", next); err != nil {
		return err
	}
	if _, err := s.recheckPassword(ctx, actor, current); err != nil {
		return err
	}
	hash, err := password.Hash(ctx, next)
	if err != nil {
		return err
	}
	err = s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) error {
		return storePassword(ctx, tx, login, hash, actor.SessionID)
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.change_password", actor.Name, "")
	return nil
}

// ResetPassword sets the password of any account, and ends its sessions. It
// checks no permission: it is for the operator, who has the database anyway.
func (s *Service) ResetPassword(ctx context.Context, name, next string) (account.Account, error) {
	login, err := accountdb.AccountNamed(ctx, s.db(), name)
	if store.IsMissing(err) {
		return account.Account{}, problem.New(problem.NotFound, "account_not_found", "there is no account named {name:q}", name)
	}
	if err != nil {
		return account.Account{}, err
	}
	if err := account.CheckPassword("password", next); err != nil {
		return account.Account{}, err
	}
	hash, err := password.Hash(ctx, next)
	if err != nil {
		return account.Account{}, err
	}
	err = s.changeAccount(ctx, login.ID, func(tx store.DB, login accountdb.Login) error { return resetPassword(ctx, tx, login, hash) })
	if err != nil {
		return account.Account{}, err
	}
	s.cfg.Guard.RecordGlobal(ctx, account.Actor{}, "account.reset_password", login.Name, "")
	return login.Account, nil
}

// resetPassword also disconnects single sign-on, unless that was the only way in.
// Whoever knew the old password could have connected their own, which asks for no code.
func resetPassword(ctx context.Context, tx store.DB, login accountdb.Login, hash string) error {
	if login.PasswordHash != "" {
		if err := accountdb.DeleteIdentity(ctx, tx, login.ID); err != nil {
			return err
		}
	}
	return storePassword(ctx, tx, login, hash, 0)
}

// storePassword also ends the account's reset links, and all its sessions but one.
func storePassword(ctx context.Context, tx store.DB, login accountdb.Login, hash string, keepSession int64) error {
	login.PasswordHash = hash
	if err := accountdb.UpdateAccount(ctx, tx, login); err != nil {
		return err
	}
	if err := accountdb.DeleteResets(ctx, tx, login.ID); err != nil {
		return err
	}
	return accountdb.DeleteSessions(ctx, tx, login.ID, keepSession)
}
