package admin

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// Workspaces lists every workspace, or with ownerless only those that have no
// owner who can sign in.
func (s *Service) Workspaces(ctx context.Context, actor account.Actor, ownerless bool, cursor string, size int) (paging.Page[link.Workspace], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[link.Workspace]{}, err
	}
	read := accountdb.Workspaces
	if ownerless {
		read = accountdb.OwnerlessWorkspaces
	}
	return paging.ByNumber(cursor, 0, size, func(w link.Workspace) int64 { return w.ID }, func(after int64, limit int) ([]link.Workspace, error) {
		return read(ctx, s.db(), after, limit)
	})
}

// SetOwner makes the account with a name the owner of a workspace. It refuses a
// workspace that has an owner who can sign in, since who joins is then up to them.
func (s *Service) SetOwner(ctx context.Context, actor account.Actor, workspaceID int64, name string) (owner account.Member, err error) {
	if err := actor.RequireAdmin(); err != nil {
		return owner, err
	}
	if name, err = account.CleanName(name); err != nil {
		return owner, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if err := requireOwnerless(ctx, tx, workspaceID); err != nil {
			return err
		}
		owner, err = appoint(ctx, tx, workspaceID, name)
		return err
	})
	if err != nil {
		return account.Member{}, err
	}
	actor.WorkspaceID = workspaceID
	s.cfg.Guard.Record(ctx, actor, "workspace.set_owner", owner.WorkspaceName, owner.Name)
	return owner, nil
}

func requireOwnerless(ctx context.Context, tx store.DB, workspaceID int64) error {
	if _, err := controldb.Workspace(ctx, tx, workspaceID); store.IsMissing(err) {
		return account.NotFound("workspace")
	} else if err != nil {
		return err
	}
	members, err := accountdb.Members(ctx, tx, workspaceID)
	if slices.ContainsFunc(members, account.Member.IsActiveOwner) {
		return problem.New(problem.Conflict, "has_owner", "this workspace has an owner, who can invite another")
	}
	return err
}

func appoint(ctx context.Context, tx store.DB, workspaceID int64, name string) (account.Member, error) {
	login, err := accountdb.AccountNamed(ctx, tx, name)
	switch {
	case store.IsMissing(err):
		return account.Member{}, problem.Field("name", "account_not_found", "there is no account named {name:q}", name)
	case err != nil:
		return account.Member{}, err
	case login.Disabled:
		return account.Member{}, problem.Field("name", "account_disabled", "an administrator has disabled this account")
	}
	if err := accountdb.SetMember(ctx, tx, workspaceID, login.ID, account.Owner); err != nil {
		return account.Member{}, err
	}
	return accountdb.Member(ctx, tx, workspaceID, login.ID)
}
