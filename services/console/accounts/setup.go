package accounts

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// SetupLifetime is how long a set-up link works.
const SetupLifetime = time.Hour

const localKeyName = "Command line on the server"

// NeedsSetup reports whether the first administrator has yet to get a way to sign in.
func (s *Service) NeedsSetup(ctx context.Context) (bool, error) {
	first, err := accountdb.Account(ctx, s.db(), account.FirstID)
	if store.IsMissing(err) {
		return true, nil
	}
	return err == nil && !first.CanSignIn(), err
}

// SetupPath returns the path and query of a new set-up link, or "" if set-up is
// done. The link works at every console, and only until one is used.
func (s *Service) SetupPath(ctx context.Context) (string, error) {
	first, err := accountdb.EnsureFirst(ctx, s.cfg.Store)
	if err != nil || first.CanSignIn() {
		return "", err
	}
	return "/-/setup?token=" + s.setupToken(time.Now().Add(SetupLifetime).Unix()), nil
}

func (s *Service) setupToken(expires int64) string {
	mac := hmac.New(sha256.New, s.cfg.Store.Installation.Key("set-up"))
	mac.Write(strconv.AppendInt(nil, expires, 10))
	return fmt.Sprintf("%d-%x", expires, mac.Sum(nil)[:16])
}

// CheckSetup returns an error unless Setup would accept token now.
func (s *Service) CheckSetup(ctx context.Context, client Client, token string) error {
	if err := s.enter(ctx, client, banByHand, ratelimit.Lookups); err != nil {
		return err
	}
	needed, err := s.NeedsSetup(ctx)
	if err != nil {
		return err
	}
	if !needed {
		return setupDone()
	}
	text, _, _ := strings.Cut(token, "-")
	expires, _ := strconv.ParseInt(text, 10, 64)
	if !hmac.Equal([]byte(token), []byte(s.setupToken(expires))) || expires <= time.Now().Unix() {
		return s.refuseToken(ctx, client, problem.New(problem.Forbidden, "setup_link_invalid",
			"this set-up link is wrong or has expired; start hopline serve again for a new one"))
	}
	return nil
}

func setupDone() error {
	return problem.New(problem.Conflict, "setup_done", "this installation is already set up; sign in instead")
}

// Setup gives the first administrator a name and a password, and signs them
// in. What was made before with their keys is theirs.
func (s *Service) Setup(ctx context.Context, client Client, token string, form Signup) (SignedIn, error) {
	if err := s.CheckSetup(ctx, client, token); err != nil {
		return SignedIn{}, err
	}
	if err := form.clean(s.Policy()); err != nil {
		return SignedIn{}, err
	}
	hash, err := password.Hash(ctx, form.Password)
	if err != nil {
		return SignedIn{}, err
	}
	first, err := s.setUp(ctx, client, form, hash, func(store.DB) error { return nil })
	if err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, client, first)
}

// setUp stores the first administrator together with whatever also does.
func (s *Service) setUp(ctx context.Context, client Client, form Signup, passwordHash string, also func(tx store.DB) error) (accountdb.Login, error) {
	first := accountdb.Login{PasswordHash: passwordHash, TakesMail: s.SendsMail() && passwordHash != ""}
	err := s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if err := claimFirst(ctx, tx, &first, form); err != nil {
			return err
		}
		return also(tx)
	})
	if store.IsDuplicate(err) {
		err = nameTaken()
	}
	if err == nil {
		s.cfg.Guard.RecordGlobal(ctx, actorOf(first), "account.setup", first.Name, client.Address.String())
	}
	return first, err
}

func claimFirst(ctx context.Context, tx store.DB, first *accountdb.Login, form Signup) error {
	stored, err := accountdb.Account(ctx, tx, account.FirstID)
	if err != nil {
		return err
	}
	if stored.CanSignIn() {
		return setupDone()
	}
	first.Account, first.Name = stored.Account, form.Name
	if err := accountdb.UpdateAccount(ctx, tx, *first); err != nil {
		return err
	}
	workspaces, err := accountdb.Memberships(ctx, tx, first.ID)
	if err != nil || len(workspaces) == 0 || workspaces[0].Role != account.Owner {
		return err
	}
	workspace, err := controldb.Workspace(ctx, tx, workspaces[0].WorkspaceID)
	if err != nil {
		return err
	}
	// A zone that was chosen over the API outranks the browser's.
	workspace.Name, workspace.TimeZone = cmp.Or(form.Workspace, workspace.Name), cmp.Or(workspace.TimeZone, form.TimeZone)
	return accountdb.UpdateWorkspace(ctx, tx, workspace)
}

// LocalKey returns a key of the first administrator, for client commands on the
// server's own machine. That is previous, which may be empty, if it still
// works. Otherwise it is a new key, and any earlier one is revoked. It is empty
// if that account has left all its workspaces.
func (s *Service) LocalKey(ctx context.Context, previous string) (string, error) {
	first, err := accountdb.EnsureFirst(ctx, s.cfg.Store)
	if err != nil {
		return "", err
	}
	if key, err := accountdb.Key(ctx, s.db(), auth.HashToken(previous)); err == nil && IsLocalKey(key) {
		return previous, nil
	}
	workspaces, err := accountdb.Memberships(ctx, s.db(), first.ID)
	if err != nil || len(workspaces) == 0 {
		return "", err
	}
	actor := actorOf(first)
	actor.Admin, actor.WorkspaceID, actor.Role = true, workspaces[0].WorkspaceID, workspaces[0].Role
	keys, err := s.Keys(ctx, actor)
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		if !IsLocalKey(key) {
			continue
		}
		if err := s.RevokeKey(ctx, actor, key.ID); err != nil {
			return "", err
		}
	}
	made, err := s.CreateKey(ctx, actor, KeyDraft{Name: localKeyName, Admin: true}, "")
	return made.Secret, err
}

// IsLocalKey reports whether key is one that LocalKey made.
func IsLocalKey(key account.Key) bool {
	return key.AccountID == account.FirstID && !key.WorkspaceKey && key.Name == localKeyName
}
