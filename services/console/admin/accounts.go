package admin

import (
	"context"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Accounts lists, for an administrator, the accounts whose names contain search.
func (s *Service) Accounts(ctx context.Context, actor account.Actor, search, cursor string, size int) (paging.Page[account.Account], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[account.Account]{}, err
	}
	if err := link.CheckText("q", search, account.MaxName); err != nil {
		return paging.Page[account.Account]{}, err
	}
	return paging.ByNumber(cursor, 0, size, func(a account.Account) int64 { return a.ID }, func(after int64, limit int) ([]account.Account, error) {
		return accountdb.Accounts(ctx, s.db(), search, after, limit)
	})
}

// Account returns an account, and the workspaces of which it is the only owner
// who can sign in.
func (s *Service) Account(ctx context.Context, actor account.Actor, id int64) (account.Account, []link.Workspace, error) {
	if err := actor.RequireAdmin(); err != nil {
		return account.Account{}, nil, err
	}
	login, err := accountdb.Account(ctx, s.db(), id)
	if store.IsMissing(err) {
		return account.Account{}, nil, account.NotFound("account")
	}
	if err != nil {
		return account.Account{}, nil, err
	}
	owned, err := accountdb.OwnedOnlyBy(ctx, s.db(), id)
	return login.Account, owned, err
}

// AccountPatch sets the fields of an account that are not nil.
type AccountPatch struct {
	Admin *bool
	// Disabled ends the account's sessions, and suspends its keys and
	// invitations. Its links go on working.
	Disabled *bool
}

// UpdateAccount needs an administrator.
func (s *Service) UpdateAccount(ctx context.Context, actor account.Actor, id int64, patch AccountPatch) (account.Account, error) {
	if err := actor.RequireAdmin(); err != nil {
		return account.Account{}, err
	}
	var before account.Account
	var login accountdb.Login
	err := s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if login, err = accountdb.Account(ctx, tx, id); err != nil {
			return err
		}
		before = login.Account
		if err := patch.apply(&login.Account, actor); err != nil {
			return err
		}
		if err := accountdb.UpdateAccount(ctx, tx, login); err != nil || !login.Disabled {
			return err
		}
		return accountdb.DeleteSessions(ctx, tx, id, 0)
	})
	if store.IsMissing(err) {
		return account.Account{}, account.NotFound("account")
	}
	if err != nil {
		return account.Account{}, err
	}
	if changes := describeChanges(before, login.Account); changes != "" {
		s.cfg.Guard.RecordGlobal(ctx, actor, "account.update", login.Name, changes)
	}
	return login.Account, nil
}

func describeChanges(before, after account.Account) string {
	var changes []string
	for _, flag := range []struct {
		was, is bool
		word    string
	}{
		{before.Admin, after.Admin, "promoted"}, {!before.Admin, !after.Admin, "demoted"},
		{before.Disabled, after.Disabled, "disabled"}, {!before.Disabled, !after.Disabled, "enabled"},
	} {
		if flag.is && !flag.was {
			changes = append(changes, flag.word)
		}
	}
	return strings.Join(changes, ", ")
}

func (p AccountPatch) apply(a *account.Account, actor account.Actor) error {
	if p.Admin != nil {
		a.Admin = *p.Admin
	}
	if p.Disabled != nil {
		a.Disabled = *p.Disabled
	}
	if (a.ID == account.FirstID || a.ID == actor.AccountID) && (a.Disabled || !a.Admin) {
		return problem.New(problem.Conflict, "protected_account", "you cannot disable or demote yourself or the first administrator")
	}
	return nil
}
