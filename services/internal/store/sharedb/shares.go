// Package sharedb stores shared reports, in the control schema.
package sharedb

import (
	"context"
	"encoding/json"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
)

// Insert gives s its ID. It also drops the workspace's shares that have expired.
func Insert(ctx context.Context, tx store.DB, s *account.Share, tokenHash []byte) (err error) {
	if _, err := tx.Exec(ctx, "DELETE FROM $.shares WHERE workspace_id = ? AND expires_at BETWEEN 1 AND ?", s.WorkspaceID, s.CreatedAt); err != nil {
		return err
	}
	if s.ID, err = store.Next(ctx, tx, "share", 1); err != nil {
		return err
	}
	columns, _ := json.Marshal(s.Columns) // strings always encode
	_, err = tx.Insert(ctx, "shares",
		"id, token_hash, workspace_id, group_id, campaign_id, domain, code, name, shown_columns, password_hash, account_id, key_id, created_at, expires_at, opened_at",
		[]any{s.ID, tokenHash, s.WorkspaceID, s.GroupID, s.CampaignID, s.Domain, s.Code, s.Name, string(columns), s.PasswordHash, s.AccountID, s.KeyID, s.CreatedAt, s.ExpiresAt, 0}, "")
	return err
}

// ByToken returns the share that is in force with a token, if there is one.
func ByToken(ctx context.Context, db store.DB, tokenHash []byte, now int64) ([]account.Share, error) {
	return inForce(ctx, db, now, "s.token_hash = ?", tokenHash)
}

// List returns a workspace's shares that are in force, newest first.
func List(ctx context.Context, db store.DB, workspaceID, now int64) ([]account.Share, error) {
	return inForce(ctx, db, now, "s.workspace_id = ?", workspaceID)
}

// inForce leaves out a share whose maker could not make it today, so that it is no
// way back in for someone who has left, or for a key that has leaked.
func inForce(ctx context.Context, db store.DB, now int64, condition string, arg any) ([]account.Share, error) {
	var rows []struct {
		account.Share
		Stored string `db:"shown_columns"`
	}
	err := db.Select(ctx, &rows, "SELECT s.id, s.workspace_id, s.group_id, s.campaign_id, s.domain, s.code, s.name, s.shown_columns, s.password_hash,"+
		" s.account_id, COALESCE(a.name, k.name) AS account_name, s.key_id, s.created_at, s.expires_at, s.opened_at FROM $.shares s"+
		" LEFT JOIN $.accounts a ON a.id = s.account_id AND a.disabled = 0"+
		" LEFT JOIN $.members m ON m.workspace_id = s.workspace_id AND m.account_id = s.account_id AND m.role >= ? AND m.created_at <= s.created_at"+
		" LEFT JOIN $.api_keys k ON k.id = s.key_id AND k.expires_at NOT BETWEEN 1 AND ?"+
		" WHERE "+condition+" AND s.expires_at NOT BETWEEN 1 AND ? AND (s.key_id = 0 OR k.id IS NOT NULL)"+
		" AND (s.account_id = 0 OR a.id IS NOT NULL AND m.role IS NOT NULL) ORDER BY s.id DESC",
		int64(account.Editor), now, arg, now)
	shares := make([]account.Share, len(rows))
	for i := range rows {
		shares[i] = rows[i].Share
		if err := json.Unmarshal([]byte(rows[i].Stored), &shares[i].Columns); err != nil {
			return nil, err
		}
	}
	return shares, err
}

// Delete ends a share.
func Delete(ctx context.Context, db store.DB, id int64) error {
	_, err := db.Exec(ctx, "DELETE FROM $.shares WHERE id = ?", id)
	return err
}

// DeleteOfCampaign ends a campaign's shares.
func DeleteOfCampaign(ctx context.Context, db store.DB, groupID, campaignID int64) error {
	_, err := db.Exec(ctx, "DELETE FROM $.shares WHERE group_id = ? AND campaign_id = ?", groupID, campaignID)
	return err
}

// MarkOpened moves a share's OpenedAt on, and reports whether nobody else had.
func MarkOpened(ctx context.Context, db store.DB, s account.Share, now int64) (bool, error) {
	changed, err := db.Exec(ctx, "UPDATE $.shares SET opened_at = ? WHERE id = ? AND opened_at = ?", now, s.ID, s.OpenedAt)
	return changed == 1, err
}
