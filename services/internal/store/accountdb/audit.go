package accountdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
)

const eventColumns = "created_at, id, workspace_id, account_id, account_name, key_id, action, subject, detail"

// InsertEvents adds to the audit log. Adding an event twice changes nothing.
func InsertEvents(ctx context.Context, db store.DB, events []account.Event) error {
	values := make([]any, 0, 9*len(events))
	for _, e := range events {
		values = append(values, e.At, e.ID, e.WorkspaceID, e.AccountID, e.AccountName, e.KeyID, e.Action, e.Subject, e.Detail)
	}
	_, err := db.Insert(ctx, "audit_log", eventColumns, values, db.KeepExisting("id"))
	return err
}

// Events returns the entries of a workspace that come before the one with the
// given time and id, newest first.
func Events(ctx context.Context, db store.DB, workspaceID, at, id int64, limit int) (events []account.Event, err error) {
	err = db.Select(ctx, &events, "SELECT "+eventColumns+" FROM $.audit_log"+db.UseIndex("audit_log_by_workspace")+
		" WHERE workspace_id = ? AND created_at <= ? AND (created_at < ? OR id < ?) ORDER BY created_at DESC, id DESC LIMIT ?",
		workspaceID, at, at, id, limit)
	return events, err
}

// RenameInEvents replaces an account's name in the audit log, and drops the
// addresses that it signed in from, a slice at a time.
func RenameInEvents(ctx context.Context, db store.DB, id int64, name, replacement string) error {
	const aboutPeople = "(action LIKE 'account.%' OR action LIKE 'member.%' OR action LIKE 'invitation.%' OR action LIKE 'workspace.%')"
	for _, step := range []struct {
		set, where string
		who        any
	}{
		{"account_name = ?, detail = CASE WHEN action LIKE 'account.%' AND action <> 'account.update' THEN '' ELSE detail END", "account_id = ?", id},
		{"subject = ?", "subject = ? AND " + aboutPeople, name},
		{"detail = ?", "detail = ? AND action = 'workspace.set_owner'", name},
	} {
		for after := int64(0); ; {
			var times []int64
			err := db.Select(ctx, &times, "SELECT created_at FROM $.audit_log WHERE created_at > ? AND "+step.where+" ORDER BY created_at LIMIT 2000", after, step.who)
			if err != nil {
				return err
			}
			if len(times) == 0 {
				break
			}
			list, args := store.In(times)
			if _, err := db.Exec(ctx, "UPDATE $.audit_log SET "+step.set+" WHERE "+step.where+" AND created_at IN "+list, append([]any{replacement, step.who}, args...)...); err != nil {
				return err
			}
			after = times[len(times)-1]
		}
	}
	return nil
}

// DeleteEvents removes the entries made before a time, a slice at a time.
func DeleteEvents(ctx context.Context, db store.DB, before int64) error {
	for {
		var times []int64
		err := db.Select(ctx, &times, "SELECT created_at FROM $.audit_log WHERE created_at < ? ORDER BY created_at LIMIT 2000", before)
		if err != nil || len(times) == 0 {
			return err
		}
		if _, err := db.Exec(ctx, "DELETE FROM $.audit_log WHERE created_at <= ?", times[len(times)-1]); err != nil {
			return err
		}
	}
}
