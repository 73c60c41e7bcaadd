package accountdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
)

const sessionColumns = "id, account_id, address, user_agent, method, created_at, expires_at"

// Session returns the session whose token has the given hash.
func Session(ctx context.Context, db store.DB, hash []byte) (s account.Session, err error) {
	err = db.Get(ctx, &s, "SELECT "+sessionColumns+" FROM $.sessions WHERE token_hash = ?", hash)
	return s, err
}

// Sessions returns an account's sessions that have not expired, newest first.
func Sessions(ctx context.Context, db store.DB, accountID, now int64) (sessions []account.Session, err error) {
	err = db.Select(ctx, &sessions, "SELECT "+sessionColumns+" FROM $.sessions WHERE account_id = ? AND expires_at > ? ORDER BY id DESC", accountID, now)
	return sessions, err
}

// InsertSession gives s its id and stores it, unless the account is disabled or
// its password or second factor is not as in checked. It needs no Store.Change,
// because the absence of a session is never cached.
func InsertSession(ctx context.Context, db store.DB, s *account.Session, hash []byte, checked Login) error {
	return db.Tx(ctx, func(db store.DB) (err error) {
		var id int64
		const unchanged = "SELECT id FROM $.accounts WHERE id = ? AND password_hash = ? AND second_factor = ? AND disabled = 0"
		if err := db.Get(ctx, &id, unchanged+db.ForUpdate(), s.AccountID, checked.PasswordHash, checked.SecondFactor); err != nil {
			return err
		}
		if s.ID, err = store.Next(ctx, db, "session", 1); err != nil {
			return err
		}
		_, err = db.Insert(ctx, "sessions", sessionColumns+", token_hash",
			[]any{s.ID, s.AccountID, s.Address, s.UserAgent, int(s.Method), s.CreatedAt, s.ExpiresAt, hash}, "")
		return err
	})
}

// DeleteSession ends a session of an account, and reports whether it existed.
func DeleteSession(ctx context.Context, tx store.DB, accountID, id int64) (bool, error) {
	n, err := tx.Exec(ctx, "DELETE FROM $.sessions WHERE account_id = ? AND id = ?", accountID, id)
	return n > 0, err
}

// DeleteSessions ends an account's sessions, except the one with the id keep.
func DeleteSessions(ctx context.Context, tx store.DB, accountID, keep int64) error {
	_, err := tx.Exec(ctx, "DELETE FROM $.sessions WHERE account_id = ? AND id <> ?", accountID, keep)
	return err
}

const selectKeys = `SELECT k.id, k.workspace_id, k.account_id, COALESCE(a.name, '') AS account_name, k.name, k.hint, k.read_only, k.admin,
	k.workspace_key, k.conversions_only, k.created_at, k.expires_at, k.last_used_at,
	COALESCE(m.role, 0) AS account_role, COALESCE(a.admin, 0) AS account_admin, COALESCE(a.disabled, 0) AS account_disabled
	FROM $.api_keys k LEFT JOIN $.accounts a ON a.id = k.account_id
	LEFT JOIN $.members m ON m.workspace_id = k.workspace_id AND m.account_id = k.account_id
	WHERE (k.workspace_key = 1 OR m.role IS NOT NULL)`

// Key returns the key whose secret has the given hash.
func Key(ctx context.Context, db store.DB, hash []byte) (k account.Key, err error) {
	err = db.Get(ctx, &k, selectKeys+" AND k.token_hash = ?", hash)
	return k, err
}

// Keys returns the keys of a workspace, newest first.
func Keys(ctx context.Context, db store.DB, workspaceID int64) (keys []account.Key, err error) {
	err = db.Select(ctx, &keys, selectKeys+" AND k.workspace_id = ? ORDER BY k.id DESC", workspaceID)
	return keys, err
}

// InsertKey gives k its id and stores it.
func InsertKey(ctx context.Context, tx store.DB, k *account.Key, hash []byte) (err error) {
	if k.ID, err = store.Next(ctx, tx, "key", 1); err != nil {
		return err
	}
	_, err = tx.Insert(ctx, "api_keys", "id, token_hash, workspace_id, account_id, name, hint, read_only, admin, workspace_key, conversions_only, created_at, expires_at, last_used_at",
		[]any{k.ID, hash, k.WorkspaceID, k.AccountID, k.Name, k.Hint, k.ReadOnly, k.Admin, k.WorkspaceKey, k.ConversionsOnly, k.CreatedAt, k.ExpiresAt, 0}, "")
	return err
}

// DeleteKey revokes a key.
func DeleteKey(ctx context.Context, tx store.DB, id int64) error {
	_, err := tx.Exec(ctx, "DELETE FROM $.api_keys WHERE id = ?", id)
	return err
}

// TouchKeys records that keys were used.
func TouchKeys(ctx context.Context, db store.DB, ids []int64, now int64) error {
	list, args := store.In(ids)
	_, err := db.Exec(ctx, "UPDATE $.api_keys SET last_used_at = ? WHERE id IN "+list, append([]any{now}, args...)...)
	return err
}

// An invitation holds only while the account that made it could make it again.
// See also SetMember.
const selectInvitations = `SELECT i.id, i.workspace_id, w.name AS workspace_name, i.role, i.note, i.created_by, i.created_at, i.expires_at
	FROM $.invitations i JOIN $.workspaces w ON w.id = i.workspace_id
	JOIN $.members m ON m.workspace_id = i.workspace_id AND m.account_id = i.created_by AND m.role = ?
	JOIN $.accounts a ON a.id = i.created_by AND a.disabled = 0
	WHERE i.expires_at > ?`

// Invitation returns the open invitation whose token has the given hash.
func Invitation(ctx context.Context, db store.DB, hash []byte, now int64) (i account.Invitation, err error) {
	err = db.Get(ctx, &i, selectInvitations+" AND i.token_hash = ?", int(account.Owner), now, hash)
	return i, err
}

// Invitations returns the open invitations of a workspace, newest first.
func Invitations(ctx context.Context, db store.DB, workspaceID, now int64) (invitations []account.Invitation, err error) {
	err = db.Select(ctx, &invitations, selectInvitations+" AND i.workspace_id = ? ORDER BY i.id DESC", int(account.Owner), now, workspaceID)
	return invitations, err
}

// InsertInvitation gives i its id and stores it.
func InsertInvitation(ctx context.Context, tx store.DB, i *account.Invitation, hash []byte) (err error) {
	if i.ID, err = store.Next(ctx, tx, "invitation", 1); err != nil {
		return err
	}
	_, err = tx.Insert(ctx, "invitations", "id, token_hash, workspace_id, role, note, created_by, created_at, expires_at",
		[]any{i.ID, hash, i.WorkspaceID, int(i.Role), i.Note, i.CreatedBy, i.CreatedAt, i.ExpiresAt}, "")
	return err
}

// DeleteInvitation withdraws an invitation, and returns its role and note.
func DeleteInvitation(ctx context.Context, tx store.DB, workspaceID, id int64) (i account.Invitation, err error) {
	if err := tx.Get(ctx, &i, "SELECT id, role, note FROM $.invitations WHERE workspace_id = ? AND id = ?", workspaceID, id); err != nil {
		return i, err
	}
	_, err = tx.Exec(ctx, "DELETE FROM $.invitations WHERE id = ?", id)
	return i, err
}

// SpendChallenge records that a captcha or a single sign-on was answered. The error
// is a duplicate if it was answered before.
func SpendChallenge(ctx context.Context, db store.DB, challenge string, expiresAt int64) error {
	_, err := db.Insert(ctx, "spent_captchas", "challenge, expires_at", []any{challenge, expiresAt}, "")
	return err
}

// DeleteExpired removes the sessions, invitations, reset links, captchas and bans
// that ran out before a time. None of them has any effect by then, so it needs no
// Store.Change.
func DeleteExpired(ctx context.Context, db store.DB, before int64) error {
	for _, table := range []string{"sessions", "invitations", "password_resets", "spent_captchas", "bans"} {
		if _, err := db.Exec(ctx, "DELETE FROM $."+table+" WHERE expires_at > 0 AND expires_at < ?", before); err != nil {
			return err
		}
	}
	return nil
}
