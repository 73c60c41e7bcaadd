package accounts

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"
	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/mail"
	"github.com/hopline/hopline/services/internal/platform/sealed"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const (
	stepSeconds = 30
	// An account may have wrongCodes wrong codes at once, and earns one more every
	// wrongCodeEvery. This is kept in SQL, so it holds across nodes and restarts.
	wrongCodes     = 5
	wrongCodeEvery = 10 * time.Minute
	recoveryCodes  = 10
)

// Authenticator is what an app needs to make codes: the secret to type, or the
// otpauth URL to scan.
type Authenticator struct {
	Secret string `json:"secret"`
	URL    string `json:"url"`
}

func (s *Service) factorBox() sealed.Box {
	return sealed.New(s.cfg.Store.Installation.Key("second factors"))
}

// requireEnroller is RequirePerson, but lets in someone who has yet to enrol.
func requireEnroller(actor account.Actor) error {
	actor.MustEnrol = false
	return actor.RequirePerson()
}

func factorIsOn() error {
	return problem.New(problem.Conflict, "second_factor_on", "this account already has a second factor; turn it off first")
}

func factorIsOff() error {
	return problem.New(problem.Conflict, "second_factor_off", "this account has no second factor; set one up first")
}

// Security is how an account signs in.
type Security struct {
	account.Account
	HasPassword       bool
	RecoveryCodesLeft int64
	// Unconfirmed says that only ConfirmAddress is lacking for reset links to be mailed.
	Unconfirmed bool
}

// Security returns how the actor's own account signs in.
func (s *Service) Security(ctx context.Context, actor account.Actor) (Security, error) {
	if err := actor.RequirePerson(); err != nil {
		return Security{}, err
	}
	login, err := accountdb.Account(ctx, s.db(), actor.AccountID)
	if err != nil {
		return Security{}, err
	}
	left, err := accountdb.RecoveryCodesLeft(ctx, s.db(), login.ID)
	unconfirmed := s.SendsMail() && !login.TakesMail && mail.IsAddress(login.Name)
	return Security{login.Account, login.PasswordHash != "", left, unconfirmed}, err
}

// StartSecondFactor makes a secret, which counts once ConfirmSecondFactor has
// been given one of its codes.
func (s *Service) StartSecondFactor(ctx context.Context, actor account.Actor, password string) (Authenticator, error) {
	if err := requireEnroller(actor); err != nil {
		return Authenticator{}, err
	}
	if _, err := s.recheckPassword(ctx, actor, password); err != nil {
		return Authenticator{}, err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Hopline", AccountName: actor.Name})
	if err != nil {
		return Authenticator{}, err
	}
	secret := s.factorBox().Seal([]byte(key.Secret()), link.FormatID(actor.AccountID))
	err = s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) error {
		if login.SecondFactor {
			return factorIsOn()
		}
		return accountdb.SaveSecondFactor(ctx, tx, accountdb.SecondFactor{AccountID: login.ID, Secret: secret})
	})
	if err != nil {
		return Authenticator{}, err
	}
	return Authenticator{key.Secret(), key.URL()}, nil
}

// ConfirmSecondFactor turns the second factor on, ends the account's other
// sessions, and returns its recovery codes.
func (s *Service) ConfirmSecondFactor(ctx context.Context, actor account.Actor, code string) ([]string, error) {
	if err := requireEnroller(actor); err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	var refusal error
	err := s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) (err error) {
		if login.SecondFactor {
			return factorIsOn()
		}
		if refusal, err = s.tryCode(ctx, tx, login.ID, code); refusal != nil || err != nil {
			return err
		}
		if err := accountdb.EnableSecondFactor(ctx, tx, login.ID, hashes); err != nil {
			return err
		}
		return accountdb.DeleteSessions(ctx, tx, login.ID, actor.SessionID)
	})
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return nil, refusal
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.add_second_factor", actor.Name, "")
	return codes, nil
}

// RenewRecoveryCodes returns new recovery codes, and voids the old ones.
func (s *Service) RenewRecoveryCodes(ctx context.Context, actor account.Actor, password, code string) ([]string, error) {
	if err := s.recheck(ctx, actor, password, code); err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	err := s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) error {
		if !login.SecondFactor {
			return factorIsOff()
		}
		return accountdb.EnableSecondFactor(ctx, tx, login.ID, hashes)
	})
	if err != nil {
		return nil, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.renew_recovery_codes", actor.Name, "")
	return codes, nil
}

// RemoveOwnSecondFactor turns the actor's second factor off. Where one is
// required, they can then do nothing but set up another.
func (s *Service) RemoveOwnSecondFactor(ctx context.Context, actor account.Actor, password, code string) error {
	if err := s.recheck(ctx, actor, password, code); err != nil {
		return err
	}
	return s.removeSecondFactor(ctx, actor, actor.AccountID)
}

// RemoveSecondFactor lets an administrator help someone who has lost theirs.
func (s *Service) RemoveSecondFactor(ctx context.Context, actor account.Actor, id int64) error {
	if err := requireHelper(actor, id); err != nil {
		return err
	}
	return s.removeSecondFactor(ctx, actor, id)
}

// ResetSecondFactor is RemoveSecondFactor for the operator, as ResetPassword is.
func (s *Service) ResetSecondFactor(ctx context.Context, id int64) error {
	return s.removeSecondFactor(ctx, account.Actor{}, id)
}

// removeSecondFactor also ends the account's other sessions, since one may be on
// the phone that was lost.
func (s *Service) removeSecondFactor(ctx context.Context, actor account.Actor, id int64) error {
	var before accountdb.Login
	err := s.changeAccount(ctx, id, func(tx store.DB, login accountdb.Login) error {
		if before = login; !login.SecondFactor {
			return nil
		}
		if err := accountdb.DeleteSecondFactor(ctx, tx, id); err != nil {
			return err
		}
		return accountdb.DeleteSessions(ctx, tx, id, actor.SessionID)
	})
	if err == nil && before.SecondFactor {
		s.cfg.Guard.RecordGlobal(ctx, actor, "account.remove_second_factor", before.Name, "")
	}
	return err
}

// recheck asks a person who is signed in for all that signing in takes.
func (s *Service) recheck(ctx context.Context, actor account.Actor, password, code string) error {
	if err := actor.RequirePerson(); err != nil {
		return err
	}
	login, err := s.recheckPassword(ctx, actor, password)
	if err != nil {
		return err
	}
	return s.spendCode(ctx, login, code)
}

// spendCode accepts a code of the account's app or one of its recovery codes, each
// once. An account with no second factor needs none.
func (s *Service) spendCode(ctx context.Context, login accountdb.Login, code string) error {
	if !login.SecondFactor {
		return nil
	}
	var refusal error
	err := s.db().Tx(ctx, func(tx store.DB) (err error) {
		refusal, err = s.tryCode(ctx, tx, login.ID, code)
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// tryCode returns a refusal apart from an error, since tx must commit for a wrong
// code to count.
func (s *Service) tryCode(ctx context.Context, tx store.DB, accountID int64, code string) (refusal, err error) {
	if code = plainCode(code); code == "" {
		return problem.Field("code", "code_required", "is required; send the code of your authenticator app, or a recovery code"), nil
	}
	factor, err := accountdb.LockSecondFactor(ctx, tx, accountID)
	if store.IsMissing(err) {
		return factorIsOff(), nil
	}
	if err != nil {
		return nil, err
	}
	now := s.now()
	if wait := time.UnixMilli(factor.ForgivenAt).Sub(now) - (wrongCodes-1)*wrongCodeEvery; wait > 0 {
		tooMany := problem.New(problem.RateLimited, "too_many_codes", "too many wrong codes; try again in {minutes} min", int(wait/time.Minute)+1)
		tooMany.RetryAfter = wait
		return tooMany, nil
	}
	right, err := s.matchCode(ctx, tx, &factor, code, now)
	if err != nil {
		return nil, err
	}
	if !right {
		factor.ForgivenAt = max(factor.ForgivenAt, now.UnixMilli()) + wrongCodeEvery.Milliseconds()
		refusal = problem.Field("code", "wrong_code", "is wrong or has been used; wait for the next one")
	}
	return refusal, accountdb.SaveSecondFactor(ctx, tx, factor)
}

// matchCode allows for a clock that is one step off, and notes the step in factor.
func (s *Service) matchCode(ctx context.Context, tx store.DB, factor *accountdb.SecondFactor, code string, now time.Time) (bool, error) {
	if len(code) != otp.DigitsSix.Length() {
		return accountdb.SpendRecoveryCode(ctx, tx, factor.AccountID, auth.HashToken(code))
	}
	secret, err := s.factorBox().Open(factor.Secret, link.FormatID(factor.AccountID))
	if err != nil {
		return false, err
	}
	present := now.Unix() / stepSeconds
	for step := present + 1; step >= present-1 && step > factor.LastStep; step-- {
		if hotp.Validate(code, uint64(step), string(secret)) {
			factor.LastStep = step
			return true, nil
		}
	}
	return false, nil
}

// plainCode undoes the spaces, dashes, capitals and full-width digits that people type.
func plainCode(code string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, width.Fold.String(code))
}

// newRecoveryCodes returns codes of 80 bits each, too many to guess from their hashes.
func newRecoveryCodes() (codes []string, hashes [][]byte) {
	for range recoveryCodes {
		text := strings.ToLower(rand.Text())
		codes = append(codes, text[:4]+"-"+text[4:8]+"-"+text[8:12]+"-"+text[12:16])
		hashes = append(hashes, auth.HashToken(text[:16]))
	}
	return codes, hashes
}
