// Package accountdb reads and writes accounts, what they may do, and what
// administrators set up.
//
// A parameter named tx must come from Store.Change. A function that returns
// one row fails with an error that satisfies store.IsMissing if there is none.
package accountdb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// Login is an account with the hash of its password, which may be empty.
type Login struct {
	account.Account
	PasswordHash string `db:"password_hash"`
	// TakesMail says that the holder chose or confirmed the name while mail was on. Any
	// other name may be made up, and be a stranger's mailbox.
	TakesMail bool `db:"takes_mail"`
}

// CanSignIn is false for the first administrator until set-up.
func (l Login) CanSignIn() bool { return l.PasswordHash != "" || l.SingleSignOn }

const (
	accountColumns = "id, name, admin, disabled, created_at"
	selectAccount  = "SELECT " + accountColumns + ", second_factor, EXISTS (SELECT 1 FROM $.identities i WHERE i.account_id = a.id) AS single_sign_on"
	selectLogin    = selectAccount + ", password_hash, takes_mail FROM $.accounts a"
)

// Account returns an account by its id.
func Account(ctx context.Context, db store.DB, id int64) (l Login, err error) {
	err = db.Get(ctx, &l, selectLogin+" WHERE id = ?", id)
	return l, err
}

// AccountNamed returns an account by any spelling of its name.
func AccountNamed(ctx context.Context, db store.DB, name string) (l Login, err error) {
	err = db.Get(ctx, &l, selectLogin+" WHERE name_key = ?", account.NameKey(name))
	return l, err
}

// Accounts returns accounts with ids above after, oldest first. If search is
// not empty, their names contain it.
func Accounts(ctx context.Context, db store.DB, search string, after int64, limit int) (accounts []account.Account, err error) {
	named, pattern := db.Contains("name_key", account.NameKey(search))
	err = db.Select(ctx, &accounts, selectAccount+" FROM $.accounts a WHERE id > ? AND "+named+" ORDER BY id LIMIT ?", after, pattern, limit)
	return accounts, err
}

// InsertAccount gives an account its id and date, and stores it. Ids follow the
// order of commits. The error is a duplicate if the name is taken.
func InsertAccount(ctx context.Context, tx store.DB, l *Login) (err error) {
	if l.ID, err = store.Next(ctx, tx, "account", 1); err != nil {
		return err
	}
	l.CreatedAt = time.Now().UnixMilli()
	_, err = tx.Insert(ctx, "accounts", accountColumns+", password_hash, takes_mail, name_key",
		[]any{l.ID, l.Name, l.Admin, l.Disabled, l.CreatedAt, l.PasswordHash, l.TakesMail, account.NameKey(l.Name)}, "")
	return err
}

// UpdateAccount stores l. The error is a duplicate if the name is taken.
func UpdateAccount(ctx context.Context, tx store.DB, l Login) error {
	_, err := tx.Exec(ctx, "UPDATE $.accounts SET name = ?, name_key = ?, password_hash = ?, takes_mail = ?, admin = ?, disabled = ? WHERE id = ?",
		l.Name, account.NameKey(l.Name), l.PasswordHash, l.TakesMail, l.Admin, l.Disabled, l.ID)
	return err
}

// DeleteAccount removes an account with all that is its own. What it made for a
// workspace stays. Its id is never given out again.
func DeleteAccount(ctx context.Context, tx store.DB, id int64) error {
	for _, rows := range []string{"accounts WHERE id = ?", "invitations WHERE created_by = ?", "api_keys WHERE account_id = ? AND workspace_key = 0"} {
		if _, err := tx.Exec(ctx, "DELETE FROM $."+rows, id); err != nil {
			return err
		}
	}
	return deleteOwned(ctx, tx, id, "members", "sessions", "second_factors", "recovery_codes", "identities", "password_resets", "shares")
}

// EnsureFirst returns the first administrator. If there is none, it makes one
// that has a workspace and no password.
func EnsureFirst(ctx context.Context, s *store.Store) (Login, error) {
	first, err := Account(ctx, s.Control(), account.FirstID)
	if !store.IsMissing(err) {
		return first, err
	}
	err = s.Change(ctx, func(tx store.DB) (err error) {
		if first, err = Account(ctx, tx, account.FirstID); !store.IsMissing(err) {
			return err
		}
		first = Login{Account: account.Account{Name: "admin", Admin: true}}
		if err := InsertAccount(ctx, tx, &first); err != nil {
			return err
		}
		_, err = InsertWorkspace(ctx, s, tx, "Main", "", first.ID)
		return err
	})
	return first, err
}

// InsertWorkspace stores a new workspace with its owner. zone may be empty.
func InsertWorkspace(ctx context.Context, s *store.Store, tx store.DB, name, zone string, ownerID int64) (link.Workspace, error) {
	workspace, err := controldb.InsertWorkspace(ctx, s, tx, name)
	if err != nil {
		return workspace, err
	}
	workspace.TimeZone = zone
	if err := UpdateWorkspace(ctx, tx, workspace); err != nil {
		return workspace, err
	}
	return workspace, SetMember(ctx, tx, workspace.ID, ownerID, account.Owner)
}

// UpdateWorkspace stores the fields of w that can change.
func UpdateWorkspace(ctx context.Context, tx store.DB, w link.Workspace) error {
	_, err := tx.Exec(ctx, "UPDATE $.workspaces SET name = ?, time_zone = ?, viewers_see_recipients = ?, erase_after_days = ? WHERE id = ?",
		w.Name, w.TimeZone, w.ViewersSeeRecipients, w.EraseAfterDays, w.ID)
	return err
}

const selectWorkspaces = "SELECT " + controldb.WorkspaceColumns + " FROM $.workspaces w"

// Workspaces returns the workspaces with ids above after, oldest first.
func Workspaces(ctx context.Context, db store.DB, after int64, limit int) (workspaces []link.Workspace, err error) {
	err = db.Select(ctx, &workspaces, selectWorkspaces+" WHERE id > ? ORDER BY id LIMIT ?", after, limit)
	return workspaces, err
}

// activeOwners finds the owners of the workspace w who can sign in. It takes the role.
const activeOwners = `SELECT 1 FROM $.members m JOIN $.accounts a ON a.id = m.account_id
	WHERE m.workspace_id = w.id AND m.role = ? AND a.disabled = 0`

// OwnerlessWorkspaces is Workspaces for those with no owner who can sign in.
func OwnerlessWorkspaces(ctx context.Context, db store.DB, after int64, limit int) (workspaces []link.Workspace, err error) {
	err = db.Select(ctx, &workspaces, selectWorkspaces+" WHERE w.id > ? AND NOT EXISTS ("+activeOwners+") ORDER BY w.id LIMIT ?",
		after, int(account.Owner), limit)
	return workspaces, err
}

// OwnedOnlyBy returns the workspaces that an account owns, and that have no other
// owner who can sign in.
func OwnedOnlyBy(ctx context.Context, db store.DB, accountID int64) (workspaces []link.Workspace, err error) {
	err = db.Select(ctx, &workspaces, selectWorkspaces+" WHERE w.id IN (SELECT workspace_id FROM $.members WHERE account_id = ? AND role = ?)"+
		" AND NOT EXISTS ("+activeOwners+" AND a.id <> ?) ORDER BY w.id", accountID, int(account.Owner), int(account.Owner), accountID)
	return workspaces, err
}

const selectMembers = `SELECT m.workspace_id, w.name AS workspace_name, m.account_id, a.name, a.disabled, m.role, m.created_at, w.viewers_see_recipients
	FROM $.members m JOIN $.workspaces w ON w.id = m.workspace_id JOIN $.accounts a ON a.id = m.account_id`

// Member returns an account's place in a workspace.
func Member(ctx context.Context, db store.DB, workspaceID, accountID int64) (m account.Member, err error) {
	err = db.Get(ctx, &m, selectMembers+" WHERE m.workspace_id = ? AND m.account_id = ?", workspaceID, accountID)
	return m, err
}

// Members returns the members of a workspace, in the order of their accounts.
func Members(ctx context.Context, db store.DB, workspaceID int64) (members []account.Member, err error) {
	err = db.Select(ctx, &members, selectMembers+" WHERE m.workspace_id = ? ORDER BY m.account_id", workspaceID)
	return members, err
}

// Memberships returns an account's workspaces, in the order in which it joined.
func Memberships(ctx context.Context, db store.DB, accountID int64) (members []account.Member, err error) {
	err = db.Select(ctx, &members, selectMembers+" WHERE m.account_id = ? ORDER BY m.created_at, m.workspace_id", accountID)
	return members, err
}

// SetMember adds an account to a workspace, or changes its role there. The
// invitations that it made before it last stopped being an owner stay void.
func SetMember(ctx context.Context, tx store.DB, workspaceID, accountID int64, role account.Role) error {
	_, err := tx.Exec(ctx, `DELETE FROM $.invitations WHERE workspace_id = ? AND created_by = ?
		AND NOT EXISTS (SELECT 1 FROM $.members WHERE workspace_id = ? AND account_id = ? AND role = ?)`,
		workspaceID, accountID, workspaceID, accountID, int(account.Owner))
	if err != nil {
		return err
	}
	_, err = tx.Insert(ctx, "members", "workspace_id, account_id, role, created_at",
		[]any{workspaceID, accountID, int(role), time.Now().UnixMilli()}, tx.Upsert("workspace_id, account_id", "role = "+tx.Inserted("role")))
	return err
}

// DeleteMember removes an account, and its own keys, from a workspace.
func DeleteMember(ctx context.Context, tx store.DB, workspaceID, accountID int64) error {
	for _, rows := range []string{"members WHERE", "api_keys WHERE workspace_key = 0 AND"} {
		if _, err := tx.Exec(ctx, "DELETE FROM $."+rows+" workspace_id = ? AND account_id = ?", workspaceID, accountID); err != nil {
			return err
		}
	}
	return nil
}
