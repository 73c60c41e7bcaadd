package auth

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const (
	maxEventText = 2048 // bytes of a subject or detail
	// noteGap lets the entries of a busy moment share one commit.
	noteGap = 100 * time.Millisecond
)

func (g *Guard) openAudit() {
	// A random start keeps the ids of different processes apart.
	g.eventID.Store(rand.Int64N(1 << 62))
	options := coalesce.Options{MaxSize: 5000, MaxQueued: 20_000, Timeout: writeTimeout}
	g.records = coalesce.New(options, g.writeEvents)
	options.Gap = noteGap
	g.notes = coalesce.New(options, g.writeEvents)
}

// inBothLogs are the actions that concern a workspace and the administrators alike.
var inBothLogs = []string{"domain.create", "domain.update", "link.block", "link.unblock", "workspace.set_owner"}

// Record adds an entry to the audit log of the actor's workspace, or of the
// installation if it has none, and waits until it is stored. What concerns both
// goes to both. The change has been made by then, so an entry that cannot be
// stored goes to the log instead.
func (g *Guard) Record(ctx context.Context, actor account.Actor, action, subject, detail string) {
	event := g.event(actor, action, subject, detail)
	if _, err := g.records.Do(ctx, event); errors.Is(err, coalesce.ErrFull) {
		g.lose(ctx, event, err)
	}
	if actor.WorkspaceID != 0 && slices.Contains(inBothLogs, action) {
		g.RecordGlobal(ctx, actor, action, subject, detail)
	}
}

// RecordGlobal is Record for the installation's log alone, which administrators read.
func (g *Guard) RecordGlobal(ctx context.Context, actor account.Actor, action, subject, detail string) {
	actor.WorkspaceID = 0
	g.Record(ctx, actor, action, subject, detail)
}

// Note is Record without the wait, for frequent changes. A crash can lose the
// entries of its last moment.
func (g *Guard) Note(ctx context.Context, actor account.Actor, action, subject, detail string) {
	if event := g.event(actor, action, subject, detail); !g.notes.Send(event) {
		g.lose(ctx, event, coalesce.ErrFull)
	}
}

// Close waits for the writes that are queued.
func (g *Guard) Close(ctx context.Context) error {
	_, recordsErr := g.records.Do(ctx, account.Event{})
	_, notesErr := g.notes.Do(ctx, account.Event{})
	_, touchesErr := g.touches.Do(ctx, 0)
	return errors.Join(recordsErr, notesErr, touchesErr)
}

func (g *Guard) event(actor account.Actor, action, subject, detail string) account.Event {
	return account.Event{
		At: time.Now().UnixMilli(), ID: g.eventID.Add(1), WorkspaceID: actor.WorkspaceID,
		AccountID: actor.AccountID, AccountName: actor.Name, KeyID: actor.KeyID,
		Action: action, Subject: abridge(subject), Detail: abridge(detail),
	}
}

func abridge(text string) string {
	if len(text) > maxEventText {
		return strings.ToValidUTF8(text[:maxEventText], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// writeEvents passes over the empty event, which Close sends to wait for the rest.
func (g *Guard) writeEvents(ctx context.Context, queued []account.Event) ([]account.Event, error) {
	events := slices.DeleteFunc(slices.Clone(queued), func(e account.Event) bool { return e.At == 0 })
	if err := accountdb.InsertEvents(ctx, g.cfg.Store.Control(), events); err != nil {
		for _, event := range events {
			g.lose(ctx, event, err)
		}
	}
	return queued, nil
}

// lose leaves out the detail, which may hold a destination with a secret in it.
func (g *Guard) lose(ctx context.Context, e account.Event, cause error) {
	g.cfg.Log.ErrorContext(ctx, "cannot store an audit entry", "workspace", e.WorkspaceID, "account", e.AccountID,
		"action", e.Action, "subject", e.Subject, "error", cause)
}
