package accounts

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Signup is what a person fills in to get an account.
type Signup struct {
	Name, Password string
	// Workspace and TimeZone are the name and zone of their workspace, and may
	// be empty. Join ignores them.
	Workspace, TimeZone string
}

// clean refuses every form where passwords are turned off.
func (f *Signup) clean(policy account.Policy) (err error) {
	if err := policy.RequirePasswords(); err != nil {
		return err
	}
	if f.Name, err = account.CleanName(f.Name); err != nil {
		return err
	}
	if f.Workspace, err = account.CleanLabel("workspace", f.Workspace); err != nil {
		return err
	}
	if f.TimeZone, err = cleanZone(f.TimeZone); err != nil {
		return err
	}
	return account.CheckPassword("password", f.Password)
}

// OpenRegistration reports whether anyone may make an account.
func (s *Service) OpenRegistration() bool { return s.cfg.OpenRegistration }

func (s *Service) requireOpen() error {
	if !s.cfg.OpenRegistration {
		return problem.New(problem.Forbidden, "registration_closed", "registration is closed; ask for an invitation")
	}
	return nil
}

// NameFree reports whether a name could be registered now.
func (s *Service) NameFree(ctx context.Context, client Client, name string) (bool, error) {
	if err := s.requireOpen(); err != nil {
		return false, err
	}
	if err := s.enter(ctx, client, anyBan, ratelimit.Lookups); err != nil {
		return false, err
	}
	name, err := account.CleanName(name)
	if err != nil {
		return false, err
	}
	err = s.requireFree(ctx, name)
	if problem.Is(err, problem.Conflict) {
		return false, nil
	}
	return err == nil, err
}

func (s *Service) requireFree(ctx context.Context, name string) error {
	maybe, err := s.names.mayBeTaken(ctx, s.db(), s.cfg.Directory.Current().Version, name)
	if err != nil || !maybe {
		return err
	}
	return s.requireUnused(ctx, name)
}

func (s *Service) requireUnused(ctx context.Context, name string) error {
	switch _, err := accountdb.AccountNamed(ctx, s.db(), name); {
	case err == nil:
		return nameTaken()
	case !store.IsMissing(err):
		return err
	}
	return nil
}

func nameTaken() error {
	err := problem.Field("name", "name_taken", "is already taken")
	err.Kind = problem.Conflict
	return err
}

// Register makes an account with a workspace of its own, and signs it in.
func (s *Service) Register(ctx context.Context, client Client, form Signup, captcha string) (SignedIn, error) {
	if err := s.requireOpen(); err != nil {
		return SignedIn{}, err
	}
	if err := form.clean(s.Policy()); err != nil {
		return SignedIn{}, err
	}
	if err := s.enter(ctx, client, anyBan, ratelimit.Registrations); err != nil {
		return SignedIn{}, err
	}
	if err := s.requireFree(ctx, form.Name); err != nil {
		return SignedIn{}, err
	}
	if err := s.spendCaptcha(ctx, captcha); err != nil {
		return SignedIn{}, err
	}
	if form.Workspace == "" {
		form.Workspace = label(form.Name)
	}
	login, err := s.createAccount(ctx, form, func(tx store.DB, id int64) error {
		_, err := accountdb.InsertWorkspace(ctx, s.cfg.Store, tx, form.Workspace, form.TimeZone, id)
		return err
	})
	if err != nil {
		return SignedIn{}, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.register", login.Name, client.Address.String())
	return s.startSession(ctx, client, login)
}

// createAccount stores an account together with whatever also does. Of many
// requests for one name, one a process gets a turn, one of those gets the
// reservation in Redis, and the unique key has the last word.
func (s *Service) createAccount(ctx context.Context, form Signup, also func(tx store.DB, id int64) error) (login accountdb.Login, err error) {
	// Otherwise a stranger could become account 1.
	if _, err := accountdb.EnsureFirst(ctx, s.cfg.Store); err != nil {
		return login, err
	}
	defer s.names.takeTurn(form.Name)()
	done, taken := s.cfg.Redis.Reserve(ctx, "account:"+account.NameKey(form.Name), "")
	if taken {
		return login, nameTaken()
	}
	defer func() { done(err == nil || problem.From(err).Code == "name_taken") }()
	// A query is far cheaper than the hash that it may save.
	if err := s.requireUnused(ctx, form.Name); err != nil {
		return login, err
	}
	login.Name = form.Name
	if form.Password != "" { // it is empty only for single sign-on
		login.TakesMail = s.SendsMail()
		if login.PasswordHash, err = password.Hash(ctx, form.Password); err != nil {
			return login, err
		}
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if err := accountdb.InsertAccount(ctx, tx, &login); err != nil {
			return err
		}
		return also(tx, login.ID)
	})
	if store.IsDuplicate(err) {
		return login, nameTaken()
	}
	return login, err
}

func actorOf(login accountdb.Login) account.Actor {
	return account.Actor{AccountID: login.ID, Name: login.Name}
}

// label cuts a name to the length of a workspace's name or a note.
func label(name string) string {
	letters := []rune(name)
	return string(letters[:min(len(letters), account.MaxLabel)])
}
