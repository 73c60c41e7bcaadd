package events

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// MaxWebhooks is how many a workspace may have.
const MaxWebhooks = 20

// Webhook is a receiver of a workspace's events, and how it fares.
type Webhook struct {
	ID    int64
	URL   string
	Types []string // none means all
	// Secret is set only when it is new.
	Secret    string
	CreatedAt int64
	Delivered int64 // events
	// WaitingSince is the time of the oldest event that is known to wait, or zero.
	WaitingSince int64
	// RetryAt is zero unless the last attempt failed.
	RetryAt int64
	// GapAt is when it was last found to have missed events, or zero.
	GapAt int64
	History
}

// LagSeconds is how long the oldest event has waited.
func (w Webhook) LagSeconds() int64 { return lagSeconds(w.WaitingSince) }

func lagSeconds(since int64) int64 {
	if since == 0 {
		return 0
	}
	return max(0, time.Now().UnixMilli()-since) / 1000
}

func webhookOf(row eventdb.Webhook) Webhook {
	w := Webhook{
		ID: row.ID, URL: row.URL, Types: SplitTypes(row.Types), CreatedAt: row.CreatedAt, Delivered: row.Delivered,
		WaitingSince: row.WaitingSince, GapAt: row.GapAt, History: historyOf(row),
	}
	if row.Failures > 0 {
		w.RetryAt = row.DueAt
	}
	return w
}

func (s *Service) control() store.DB { return s.cfg.Store.Control() }

// Webhooks returns those of the actor's workspace, newest first. Like all that
// concerns webhooks it needs an owner, because they are sent recipients' links.
func (s *Service) Webhooks(ctx context.Context, actor account.Actor) (all []Webhook, err error) {
	if err := actor.Require(account.Owner); err != nil {
		return nil, err
	}
	rows, err := eventdb.Webhooks(ctx, s.control(), actor.WorkspaceID)
	for _, row := range rows {
		all = append(all, webhookOf(row))
	}
	return all, err
}

// Webhook returns one of Webhooks.
func (s *Service) Webhook(ctx context.Context, actor account.Actor, id int64) (Webhook, error) {
	row, err := s.find(ctx, actor, id)
	return webhookOf(row), err
}

func (s *Service) find(ctx context.Context, actor account.Actor, id int64) (eventdb.Webhook, error) {
	if err := actor.Require(account.Owner); err != nil {
		return eventdb.Webhook{}, err
	}
	row, err := eventdb.GetWebhook(ctx, s.control(), id)
	if store.IsMissing(err) || err == nil && row.WorkspaceID != actor.WorkspaceID {
		return eventdb.Webhook{}, account.NotFound("webhook")
	}
	return row, err
}

// CreateWebhook starts to deliver the events from now on. A repeat with the same
// idempotency key, which may be empty, returns the same webhook.
func (s *Service) CreateWebhook(ctx context.Context, actor account.Actor, url string, types []string, idempotencyKey string) (Webhook, error) {
	row, err := s.draft(ctx, actor, strings.TrimSpace(url), types)
	if err != nil {
		return Webhook{}, err
	}
	var request controldb.Request
	if idempotencyKey != "" {
		// Negative, as for keys: one member is never given another's secret.
		owner, draft := cmp.Or(-actor.AccountID, actor.WorkspaceID), fmt.Appendln(nil, "webhook", row.WorkspaceID, row.URL, row.Types)
		if request, err = controldb.ClaimRequest(ctx, s.cfg.Store, owner, idempotencyKey, draft); err != nil {
			return Webhook{}, err
		}
	}
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) { return s.insert(ctx, tx, row) })
	if err != nil {
		return Webhook{}, err
	}
	if !repeat {
		s.audit(ctx, actor, "webhook.create", row, strings.ReplaceAll(row.Types, ",", ", "))
	}
	if row, err = s.find(ctx, actor, id); err != nil {
		return Webhook{}, err
	}
	return s.withSecret(row)
}

func (s *Service) draft(ctx context.Context, actor account.Actor, url string, types []string) (row eventdb.Webhook, err error) {
	if err := actor.Require(account.Owner); err != nil {
		return row, err
	}
	if _, err := parseTypes(types); err != nil {
		return row, err
	}
	if err := s.cfg.Networks.checkURL(ctx, url); err != nil {
		return row, err
	}
	heads, err := eventdb.ReadHeads(ctx, s.cfg.Store)
	return eventdb.Webhook{
		WorkspaceID: actor.WorkspaceID, URL: url, Types: strings.Join(slices.Compact(slices.Sorted(slices.Values(types))), ","),
		CreatedAt: time.Now().UnixMilli(), KeyID: ordinaryKey(actor), Cursor: heads.Newest().String(),
	}, err
}

// ordinaryKey returns the key that a webhook must not outlive: a leaked key would
// otherwise go on getting events after its revocation.
func ordinaryKey(actor account.Actor) int64 {
	if actor.RequirePerson() == nil {
		return 0
	}
	return actor.KeyID
}

func (s *Service) insert(ctx context.Context, tx store.DB, row eventdb.Webhook) (int64, error) {
	others, err := eventdb.Webhooks(ctx, tx, row.WorkspaceID)
	if err != nil {
		return 0, err
	}
	if len(others) >= MaxWebhooks {
		return 0, account.TooMany("webhooks", MaxWebhooks)
	}
	if row.ID, err = store.Next(ctx, tx, "webhook", 1); err != nil {
		return 0, err
	}
	row.Secret = s.newSecret(row)
	return row.ID, eventdb.InsertWebhook(ctx, tx, row)
}

func secretOwner(row eventdb.Webhook) string { return fmt.Sprint("webhook ", row.ID) }

func (s *Service) newSecret(row eventdb.Webhook) []byte {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // never fails
	return s.secrets.Seal(secret, secretOwner(row))
}

func (s *Service) withSecret(row eventdb.Webhook) (Webhook, error) {
	secret, err := s.secrets.Open(row.Secret, secretOwner(row))
	w := webhookOf(row)
	w.Secret = "whsec_" + base64.StdEncoding.EncodeToString(secret)
	return w, err
}

// audit names only the host, since the rest of an address may be a secret.
func (s *Service) audit(ctx context.Context, actor account.Actor, action string, row eventdb.Webhook, detail string) {
	s.cfg.Audit(ctx, actor, action, link.HostOf(row.URL), detail)
}

// DeleteWebhook ends a webhook. A request that is under way still arrives.
func (s *Service) DeleteWebhook(ctx context.Context, actor account.Actor, id int64) error {
	row, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	if err := eventdb.DeleteWebhook(ctx, s.control(), id); err != nil {
		return err
	}
	s.audit(ctx, actor, "webhook.delete", row, "")
	return nil
}

// RotateSecret gives a webhook a new secret. For a day, requests are signed with the
// old one too. The webhook then depends on the actor's key, if on any.
func (s *Service) RotateSecret(ctx context.Context, actor account.Actor, id int64) (Webhook, error) {
	row, err := s.find(ctx, actor, id)
	if err != nil {
		return Webhook{}, err
	}
	row.Secret, row.OldSecret, row.RotatedAt, row.KeyID = s.newSecret(row), row.Secret, time.Now().UnixMilli(), ordinaryKey(actor)
	if err := eventdb.SaveSecrets(ctx, s.control(), row); err != nil {
		return Webhook{}, err
	}
	s.audit(ctx, actor, "webhook.rotate", row, "")
	return s.withSecret(row)
}

// Replay delivers again from a time on, and at once. It never moves a webhook past
// events that it has yet to get.
func (s *Service) Replay(ctx context.Context, actor account.Actor, id, since int64) error {
	row, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	if age := time.Since(time.UnixMilli(since)); age < -time.Minute || age > eventdb.Retention {
		return problem.Field("since", "out_of_range:replay", "must be within the last {days} days, for which events are kept", int(eventdb.Retention/(24*time.Hour)))
	}
	heads, err := eventdb.ReadHeads(ctx, s.cfg.Store)
	if err != nil {
		return err
	}
	from, err := heads.Since(ctx, since)
	if err != nil {
		return err
	}
	// A cursor that has expired stays, so that the sender notes the gap and goes on
	// from the earlier of the two times.
	reached, _ := eventdb.ParseCursor(row.Cursor)
	if heads.Check(reached) == nil {
		reached = from.NoLaterThan(reached)
	}
	if err := eventdb.Rewind(ctx, s.control(), id, reached, min(since, row.ReachedAt)); err != nil {
		return err
	}
	s.audit(ctx, actor, "webhook.replay", row, time.UnixMilli(since).UTC().Format(time.RFC3339))
	return nil
}

// Test sends a webhook one event of the type webhook.test, and returns how that went.
func (s *Service) Test(ctx context.Context, actor account.Actor, id int64) (Attempt, error) {
	row, err := s.find(ctx, actor, id)
	if err != nil {
		return Attempt{}, err
	}
	b, err := newBatch([]Event{{
		ID: "evt_" + rand.Text(), Type: "webhook.test", At: time.Now().UTC().Truncate(time.Millisecond), WorkspaceID: row.WorkspaceID,
		Data: map[string]string{"webhook": link.FormatID(id)},
	}})
	if err != nil {
		return Attempt{}, err
	}
	return s.post(ctx, row, b)
}
