// Package accounttest sets up an installation with people in it, for tests.
package accounttest

import (
	"log/slog"
	"testing"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// AdminKey is the installation's HOPLINE_ADMIN_KEY.
const AdminKey = "an-administrator-key-for-these-tests"

// Site is an installation at https://go.example.com:8443.
type Site struct {
	Store     *store.Store
	Directory *directory.Directory
	Guard     *auth.Guard
	// Admin is the first administrator, in the workspace that they own.
	Admin account.Actor

	t *testing.T
}

// Each runs test on a new Site with each engine.
func Each(t *testing.T, test func(*testing.T, *Site)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, Open(t, s)) })
}

// Open returns one more process's view of the installation in s.
func Open(t *testing.T, s *store.Store) *Site {
	t.Helper()
	Want(t, directory.SetBaseURL(t.Context(), s, "https://go.example.com:8443", false), "")
	site := &Site{Store: s, t: t}
	site.Guard = Must(auth.New(t.Context(), auth.Config{Store: s, AdminKey: AdminKey, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(func() { _ = site.Guard.Close(t.Context()) })
	site.Directory = Must(directory.Open(t.Context(), s))
	site.Admin = Must(site.Authenticate(account.Credential{Token: AdminKey}))
	return site
}

// Authenticate returns who holds a credential now.
func (s *Site) Authenticate(c account.Credential) (account.Actor, error) {
	return s.Guard.Authenticate(s.t.Context(), Must(s.Directory.Fresh(s.t.Context())), c)
}

// Change commits a change to the control schema.
func (s *Site) Change(change func(tx store.DB) error) {
	s.t.Helper()
	Want(s.t, s.Store.Change(s.t.Context(), change), "")
}

// Member adds an account to the administrator's workspace.
func (s *Site) Member(name string, role account.Role) account.Actor {
	login := accountdb.Login{Account: account.Account{Name: name}}
	s.Change(func(tx store.DB) error {
		if err := accountdb.InsertAccount(s.t.Context(), tx, &login); err != nil {
			return err
		}
		return accountdb.SetMember(s.t.Context(), tx, s.Admin.WorkspaceID, login.ID, role)
	})
	return account.Actor{AccountID: login.ID, Name: name, WorkspaceID: s.Admin.WorkspaceID, Role: role}
}

// Events returns a workspace's audit log, or the installation's for zero, newest first.
func (s *Site) Events(workspaceID int64) []account.Event {
	return Must(accountdb.Events(s.t.Context(), s.Store.Control(), workspaceID, 1<<62, 0, 1000))
}

// Must returns value, and panics at an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrOf drops a call's value.
func ErrOf[T any](_ T, err error) error { return err }

// Want fails the test unless err has the given code, or is nil for "".
func Want(t *testing.T, err error, code string) {
	t.Helper()
	if (err == nil) != (code == "") || (err != nil && problem.From(err).Code != code) {
		t.Fatalf("got the error %v, want the code %q", err, code)
	}
}
