package linkdb

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Change is a link as Lock returned it, and as it is to be.
type Change struct{ Before, After link.Link }

// Cause is what a link's history says about a change.
type Cause struct {
	At, By int64
	Action link.Action
	FixID  int64
	// Unrecorded keeps the change out of the history, which would hold what it erases.
	Unrecorded bool
}

// Save stores changes to locked links of one shard, with their history and
// their entry in the edit log, and raises the Version of each After. It comes
// last in a transaction.
func Save(ctx context.Context, tx store.DB, changes []Change, cause Cause) error {
	var rows, history []any
	for i := range changes {
		before, after := &changes[i].Before, &changes[i].After
		after.Version, after.UpdatedAt, after.HasPassword = before.Version+1, cause.At, after.PasswordHash != ""
		rows = appendRow(rows, after)
		if after.Life == link.Purged {
			if _, err := tx.Exec(ctx, "DELETE FROM $.link_history WHERE group_id = ? AND link_id = ?", after.GroupID, after.ID); err != nil {
				return err
			}
		} else if !cause.Unrecorded {
			history = append(history, before.GroupID, before.ID, before.Version, cause.At, cause.By, string(cause.Action), cause.FixID, encode(before.Settings))
		}
	}
	// The rows exist and are locked, so this only updates, many to a statement.
	var set []string
	for column := range strings.SplitSeq(changedColumns+", "+derivedColumns, ", ") {
		set = append(set, column+" = "+tx.Inserted(column))
	}
	if _, err := tx.Insert(ctx, "links", linkColumns, rows, tx.Upsert("group_id, id", strings.Join(set, ", "))); err != nil {
		return err
	}
	if _, err := tx.Insert(ctx, "link_history", "group_id, link_id, version, changed_at, changed_by, action, rewrite_id, settings", history, ""); err != nil {
		return err
	}
	if err := moveClaims(ctx, tx, changes); err != nil {
		return err
	}
	if err := retag(ctx, tx, changes); err != nil {
		return err
	}
	if err := noteBlocks(ctx, tx, changes, cause); err != nil {
		return err
	}
	reportChanges(tx, changes)
	return LogEdits(ctx, tx, editSubjects(changes))
}

// History returns at most limit of a link's changes, newest first, starting
// with the one that replaced the given version.
func History(ctx context.Context, shard store.DB, l *link.Link, version int64, limit int) (history []link.Revision, err error) {
	err = shard.Each(ctx, func(rows *sqlx.Rows) error {
		var r link.Revision
		var settings []byte
		if err := rows.Scan(&r.Version, &r.At, &r.By, &r.Action, &settings); err != nil {
			return err
		}
		err := json.Unmarshal(settings, &r.Before)
		history = append(history, r)
		return err
	}, `SELECT version, changed_at, changed_by, action, settings FROM $.link_history
		WHERE group_id = ? AND link_id = ? AND version <= ? ORDER BY version DESC LIMIT ?`, l.GroupID, l.ID, version, limit)
	return history, err
}
