package accounts

import (
	"context"
	"fmt"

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
	var login accountdb.Login
	err := s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if login, err = accountdb.Account(ctx, tx, id); err != nil {
			return err
		}
		if err := patch.apply(&login.Account, actor); err != nil {
			return err
		}
		if err := accountdb.UpdateAccount(ctx, tx, login); err != nil || !login.Disabled {
			return err
		}
		return accountdb.DeleteSessions(ctx, tx, id, 0)
	})
	if store.IsMissing(err) {
		err = notFound("account")
	}
	if err == nil {
		s.recordGlobal(ctx, actor, "account.update", login.Name, fmt.Sprintf("admin=%t disabled=%t", login.Admin, login.Disabled))
	}
	return login.Account, err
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

// AllWorkspaces lists every workspace for an administrator.
func (s *Service) AllWorkspaces(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[link.Workspace], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[link.Workspace]{}, err
	}
	return paging.ByNumber(cursor, 0, size, func(w link.Workspace) int64 { return w.ID }, func(after int64, limit int) ([]link.Workspace, error) {
		return accountdb.Workspaces(ctx, s.db(), after, limit)
	})
}
