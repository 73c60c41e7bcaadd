package accounts

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// DeleteAccount needs an administrator. A workspace that the account alone owned is
// left for an administrator to give a new owner.
func (s *Service) DeleteAccount(ctx context.Context, actor account.Actor, id int64) error {
	if err := actor.RequireAdmin(); err != nil {
		return err
	}
	if id == actor.AccountID {
		return undeletable()
	}
	return s.deleteAccount(ctx, actor, id)
}

// DeleteOwnAccount asks for the password and code of an account that signs in with them.
func (s *Service) DeleteOwnAccount(ctx context.Context, actor account.Actor, password, code string) error {
	own, err := s.Security(ctx, actor)
	if err == nil && own.HasPassword && !s.Policy().NoPasswords {
		err = s.recheck(ctx, actor, password, code)
	}
	if err != nil {
		return err
	}
	return s.deleteAccount(ctx, account.Actor{AccountID: actor.AccountID, Name: nameless(actor.AccountID)}, actor.AccountID)
}

func undeletable() error {
	return problem.New(problem.Conflict, "protected_account:delete", "the first administrator cannot be deleted, and your own account only with its password")
}

// nameless stands for a deleted account in the audit log. No name has its form.
func nameless(id int64) string { return "#" + link.FormatID(id) }

// deleteAccount shuts the account first and removes its row last, so that an
// administrator can repeat a deletion that was cut short.
func (s *Service) deleteAccount(ctx context.Context, actor account.Actor, id int64) error {
	if id == account.FirstID {
		return undeletable()
	}
	var name string
	err := s.changeAccount(ctx, id, func(tx store.DB, login accountdb.Login) error {
		if id == actor.AccountID {
			if err := requireSuccessors(ctx, tx, id); err != nil {
				return err
			}
		}
		name, login.Disabled = login.Name, true
		return accountdb.UpdateAccount(ctx, tx, login)
	})
	if err != nil {
		return err
	}
	if err := accountdb.RenameInEvents(ctx, s.db(), id, name, nameless(id)); err != nil {
		return err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if err := unnameWorkspaces(ctx, tx, id, label(name)); err != nil {
			return err
		}
		return accountdb.DeleteAccount(ctx, tx, id)
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.RecordGlobal(ctx, actor, "account.delete", nameless(id), "")
	return nil
}

// unnameWorkspaces renames those of an account's workspaces that bear its name, as
// the one that it got by registering does.
func unnameWorkspaces(ctx context.Context, tx store.DB, id int64, name string) error {
	memberships, err := accountdb.Memberships(ctx, tx, id)
	if err != nil {
		return err
	}
	for _, member := range memberships {
		if member.WorkspaceName != name {
			continue
		}
		workspace, err := controldb.Workspace(ctx, tx, member.WorkspaceID)
		if err != nil {
			return err
		}
		workspace.Name = nameless(id)
		if err := accountdb.UpdateWorkspace(ctx, tx, workspace); err != nil {
			return err
		}
	}
	return nil
}

// requireSuccessors refuses to leave other members without an owner.
func requireSuccessors(ctx context.Context, tx store.DB, id int64) error {
	owned, err := accountdb.OwnedOnlyBy(ctx, tx, id)
	if err != nil {
		return err
	}
	for _, workspace := range owned {
		members, err := accountdb.Members(ctx, tx, workspace.ID)
		if err != nil {
			return err
		}
		if len(members) > 1 {
			return problem.New(problem.Conflict, "last_owner:named", "you are the only owner of {workspace}; make someone else one first", workspace.Name)
		}
	}
	return nil
}
