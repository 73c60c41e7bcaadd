package eventdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
)

// Webhook is a row of the table webhooks, whose comments explain the fields.
type Webhook struct {
	ID          int64  `db:"id"`
	WorkspaceID int64  `db:"workspace_id"`
	URL         string `db:"url"`
	Types       string `db:"types"`
	CreatedAt   int64  `db:"created_at"`
	KeyID       int64  `db:"key_id"`
	Secret      []byte `db:"secret"`
	OldSecret   []byte `db:"old_secret"`
	RotatedAt   int64  `db:"rotated_at"`

	Worker       int64  `db:"worker"`
	DueAt        int64  `db:"due_at"`
	Cursor       string `db:"next_cursor"`
	ReachedAt    int64  `db:"reached_at"`
	WaitingSince int64  `db:"waiting_since"`
	Delivered    int64  `db:"delivered"`
	Failures     int    `db:"failures"`
	GapAt        int64  `db:"gap_at"`
	Attempts     string `db:"attempts"`
}

const webhookColumns = "id, workspace_id, url, types, created_at, key_id, secret, old_secret, rotated_at, " +
	"worker, due_at, next_cursor, reached_at, waiting_since, delivered, failures, gap_at, attempts"

// InsertWebhook stores a webhook, unless there is one with its id.
func InsertWebhook(ctx context.Context, db store.DB, w Webhook) error {
	none := []byte{} // nil would be NULL
	_, err := db.Insert(ctx, "webhooks", webhookColumns, []any{
		w.ID, w.WorkspaceID, w.URL, w.Types, w.CreatedAt, w.KeyID, append(none, w.Secret...), none, 0, 0, 0, w.Cursor, w.CreatedAt, 0, 0, 0, 0, "{}",
	}, db.KeepExisting("id"))
	return err
}

// Webhooks returns those of a workspace, newest first.
func Webhooks(ctx context.Context, db store.DB, workspaceID int64) (all []Webhook, err error) {
	err = db.Select(ctx, &all, "SELECT "+webhookColumns+" FROM $.webhooks WHERE workspace_id = ? ORDER BY id DESC", workspaceID)
	return all, err
}

// GetWebhook returns an error that satisfies store.IsMissing if there is none.
func GetWebhook(ctx context.Context, db store.DB, id int64) (w Webhook, err error) {
	err = db.Get(ctx, &w, "SELECT "+webhookColumns+" FROM $.webhooks WHERE id = ?", id)
	return w, err
}

// Schedule returns every webhook, with only the fields that say whether it has work.
func Schedule(ctx context.Context, db store.DB) (all []Webhook, err error) {
	err = db.Select(ctx, &all, "SELECT id, workspace_id, types, due_at, next_cursor, reached_at, waiting_since, gap_at FROM $.webhooks")
	return all, err
}

// DeleteWebhook removes a webhook.
func DeleteWebhook(ctx context.Context, db store.DB, id int64) error {
	_, err := db.Exec(ctx, "DELETE FROM $.webhooks WHERE id = ?", id)
	return err
}

// SaveSecrets stores a webhook's secrets and key.
func SaveSecrets(ctx context.Context, db store.DB, w Webhook) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET secret = ?, old_secret = ?, rotated_at = ?, key_id = ? WHERE id = ?", w.Secret, w.OldSecret, w.RotatedAt, w.KeyID, w.ID)
	return err
}

// KeyLasts reports whether an API key still lets its holder in as an owner.
func KeyLasts(ctx context.Context, db store.DB, keyID, now int64) (lasts bool, err error) {
	err = db.Get(ctx, &lasts, `SELECT COUNT(*) FROM $.api_keys k LEFT JOIN $.accounts a ON a.id = k.account_id
		LEFT JOIN $.members m ON m.workspace_id = k.workspace_id AND m.account_id = k.account_id
		WHERE k.id = ? AND (k.expires_at = 0 OR k.expires_at > ?) AND (k.account_id = 0 OR a.disabled = 0 AND m.role >= ?)`, keyID, now, int(account.Owner))
	return lasts, err
}

// Rewind sets a webhook's cursor and makes it due. Whoever was delivering loses it.
func Rewind(ctx context.Context, db store.DB, id int64, c Cursor, at int64) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET next_cursor = ?, reached_at = ?, worker = 0, due_at = 0, failures = 0, waiting_since = 0 WHERE id = ?", c.String(), at, id)
	return err
}

// PassOver moves the cursor of a webhook that nobody holds past events that are not
// for it, unless that is no longer w.Cursor.
func PassOver(ctx context.Context, db store.DB, w Webhook, c Cursor, now int64) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET next_cursor = ?, reached_at = ?, waiting_since = 0 WHERE id = ? AND next_cursor = ? AND (due_at <= ? OR due_at = ?)",
		c.String(), now, w.ID, w.Cursor, now, w.DueAt)
	return err
}

// Take gives a webhook that was read as due to a worker until the given time, and
// reports whether no other was quicker.
func Take(ctx context.Context, db store.DB, w Webhook, worker, now, until int64) (bool, error) {
	changed, err := db.Exec(ctx, "UPDATE $.webhooks SET worker = ?, due_at = ? WHERE id = ? AND (due_at <= ? OR due_at = ?)", worker, until, w.ID, now, w.DueAt)
	return changed == 1, err
}

// Hold moves the end of a worker's lease, if it still has the webhook.
func Hold(ctx context.Context, db store.DB, id, worker, until int64) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET due_at = ? WHERE id = ? AND worker = ?", until, id, worker)
	return err
}

// Release ends a worker's lease, and says when the webhook is due again.
func Release(ctx context.Context, db store.DB, id, worker, dueAt int64) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET worker = 0, due_at = ? WHERE id = ? AND worker = ?", dueAt, id, worker)
	return err
}

// SaveProgress stores the outcome of an attempt, if w.Worker still has the webhook.
func SaveProgress(ctx context.Context, db store.DB, w Webhook) error {
	_, err := db.Exec(ctx, "UPDATE $.webhooks SET next_cursor = ?, reached_at = ?, waiting_since = ?, delivered = ?, failures = ?, gap_at = ?, attempts = ? WHERE id = ? AND worker = ?",
		w.Cursor, w.ReachedAt, w.WaitingSince, w.Delivered, w.Failures, w.GapAt, w.Attempts, w.ID, w.Worker)
	return err
}
