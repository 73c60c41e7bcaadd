package accounts

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/mail"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const (
	mailedResetLifetime = time.Hour
	handedResetLifetime = 24 * time.Hour
	// maxOpenResets keeps strangers from filling someone's mailbox.
	maxOpenResets   = 3
	maxQueuedResets = 100
)

// ResetLink lets its holder choose an account's password, once.
type ResetLink struct {
	Token     string
	ExpiresAt int64
}

// Path returns the path and query of the link.
func (l ResetLink) Path() string { return "/-/reset?token=" + l.Token }

// RequestReset mails a reset link, if the address is the name of an account that
// has a password and takes mail. The account is looked up afterwards, so neither the
// answer nor its timing tells whether there is one.
func (s *Service) RequestReset(ctx context.Context, client Client, to Addressee) error {
	if err := s.Policy().RequirePasswords(); err != nil {
		return err
	}
	if err := s.checkAddressee("name", &to); err != nil {
		return err
	}
	if err := s.enter(ctx, client, anyBan, ratelimit.ResetRequests); err != nil {
		return err
	}
	select {
	case s.resets <- to:
		return nil
	default:
		return problem.Outage("the mail server", nil)
	}
}

func (s *Service) mailResets(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case to := <-s.resets:
			if err := s.mailReset(ctx, to); err != nil {
				s.cfg.Log.ErrorContext(ctx, "cannot mail a reset link", "error", err)
			}
		}
	}
}

func (s *Service) mailReset(ctx context.Context, to Addressee) error {
	login, err := accountdb.AccountNamed(ctx, s.db(), to.Address)
	if store.IsMissing(err) {
		return nil
	}
	// An account with no password must stay one that its provider can shut.
	if err != nil || login.Disabled || login.PasswordHash == "" || !login.TakesMail || !mail.IsAddress(login.Name) {
		return err
	}
	open, err := accountdb.OpenResets(ctx, s.db(), login.ID, s.now().UnixMilli())
	if err != nil || open >= maxOpenResets {
		return err
	}
	token, hash := s.cfg.Guard.NewToken(auth.ResetToken)
	if err := accountdb.InsertReset(ctx, s.db(), login.ID, hash, s.now().Add(mailedResetLifetime).UnixMilli()); err != nil {
		return err
	}
	// What was typed may only resemble the name, and be someone else's mailbox.
	to.Address = login.Name
	if err := s.send(ctx, to, resetLetter, login.Name, s.ConsoleURL()+ResetLink{Token: token}.Path()); err != nil {
		_ = accountdb.DeleteReset(ctx, s.db(), hash) // it expires anyway
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, account.Actor{}, "account.reset_link", login.Name, "")
	return nil
}

// ConfirmAddress takes the holder's word that the account's name is their own
// address, so that reset links may be mailed there.
func (s *Service) ConfirmAddress(ctx context.Context, actor account.Actor, password, code string) error {
	if err := s.recheck(ctx, actor, password, code); err != nil {
		return err
	}
	err := s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) error {
		login.TakesMail = true
		return accountdb.UpdateAccount(ctx, tx, login)
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.confirm_address", actor.Name, "")
	return nil
}

// requireHelper guards what opens an account without its password. That would let
// a stolen session keep its own account, or any administrator take the first's.
func requireHelper(actor account.Actor, id int64) error {
	if err := actor.RequireAdmin(); err != nil {
		return err
	}
	operator := actor.KeyID == 0 && actor.SessionID == 0
	if !operator && (id == account.FirstID || id == actor.AccountID) {
		return problem.New(problem.Conflict, "protected_account:reset", "you cannot do this for yourself or the first administrator; run hopline reset-password on the server")
	}
	return nil
}

// CreateResetLink is for an administrator to pass on. It voids the account's earlier links.
func (s *Service) CreateResetLink(ctx context.Context, actor account.Actor, id int64) (ResetLink, error) {
	if err := requireHelper(actor, id); err != nil {
		return ResetLink{}, err
	}
	if err := s.Policy().RequirePasswords(); err != nil {
		return ResetLink{}, err
	}
	token, hash := s.cfg.Guard.NewToken(auth.ResetToken)
	made, name := ResetLink{token, s.now().Add(handedResetLifetime).UnixMilli()}, ""
	err := s.changeAccount(ctx, id, func(tx store.DB, login accountdb.Login) error {
		name = login.Name
		if err := accountdb.DeleteResets(ctx, tx, id); err != nil {
			return err
		}
		return accountdb.InsertReset(ctx, tx, id, hash, made.ExpiresAt)
	})
	if err != nil {
		return ResetLink{}, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.reset_link", name, "")
	return made, nil
}

// CheckReset returns the account of a reset link, without using it.
func (s *Service) CheckReset(ctx context.Context, client Client, token string) (account.Account, error) {
	if err := s.Policy().RequirePasswords(); err != nil {
		return account.Account{}, err
	}
	if err := s.enter(ctx, client, banByHand, ratelimit.Lookups); err != nil {
		return account.Account{}, err
	}
	login, err := s.openReset(ctx, s.db(), token)
	if problem.Is(err, problem.NotFound) {
		err = s.refuseToken(ctx, client, err)
	}
	return login.Account, err
}

func (s *Service) openReset(ctx context.Context, db store.DB, token string) (accountdb.Login, error) {
	login, err := accountdb.AccountToReset(ctx, db, auth.HashToken(token), s.now().UnixMilli())
	if store.IsMissing(err) {
		err = problem.New(problem.NotFound, "reset_link_invalid", "this link has been used or has expired; ask for a new one")
	}
	return login, err
}

// UseReset sets a password and ends the account's sessions. It signs nobody in, so
// a second factor is still asked for.
func (s *Service) UseReset(ctx context.Context, client Client, token, next string) error {
	if _, err := s.CheckReset(ctx, client, token); err != nil {
		return err
	}
	if err := account.CheckPassword("new_password", next); err != nil {
		return err
	}
	hash, err := password.Hash(ctx, next)
	if err != nil {
		return err
	}
	var login accountdb.Login
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if login, err = s.openReset(ctx, tx, token); err != nil {
			return err
		}
		return resetPassword(ctx, tx, login, hash)
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.reset_password", login.Name, client.Address.String())
	return nil
}
