// Package events is the feed of what happens in a workspace, and its readers:
// callers who keep a cursor, webhooks, and the publisher to Kafka.
package events

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/platform/sealed"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

const (
	// DefaultPage is how many events a page holds unless the caller says.
	DefaultPage = 100
	expireEvery = 15 * time.Minute
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Audit     func(ctx context.Context, actor account.Actor, action, subject, detail string)
	// Networks are where webhooks may be besides the public internet.
	Networks Networks
	Log      *slog.Logger
}

// Service reads the feed and keeps webhooks.
type Service struct {
	cfg     Config
	secrets sealed.Box
	client  *http.Client
}

// New returns a Service.
func New(cfg Config) *Service {
	return &Service{cfg: cfg, secrets: sealed.New(cfg.Store.Installation.Key("webhook secrets")), client: cfg.Networks.client()}
}

// Event is something that happened.
type Event struct {
	ID          string    `json:"id"`
	Type        string    `json:"type"`
	At          time.Time `json:"at"`
	WorkspaceID int64     `json:"workspace,string"`
	Data        any       `json:"data"`

	// shortURL is that of its link, if it has one.
	shortURL string
}

var typeNames = map[eventdb.Type]string{
	eventdb.LinkClicked: "link.clicked", eventdb.ClickReclassified: "click.reclassified",
	eventdb.LinkCreated: "link.created", eventdb.LinkUpdated: "link.updated", eventdb.LinkDeleted: "link.deleted", eventdb.LinkRestored: "link.restored",
	eventdb.ConversionCreated: "conversion.created", eventdb.ConversionDeleted: "conversion.deleted",
	eventdb.CampaignFinished: "campaign.finished", eventdb.GroupDeleted: "group.deleted",
}

// Types lists the types of events.
func Types() []string { return slices.Sorted(maps.Values(typeNames)) }

// SplitTypes returns the names in a list with commas between them.
func SplitTypes(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

func parseTypes(names []string) (types []eventdb.Type, err error) {
	known := Types()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, problem.Field("types", "invalid_option:event_type", "{value:.64q} is not one of {known}", name, strings.Join(known, ", "))
		}
	}
	for t, name := range typeNames {
		if slices.Contains(names, name) {
			types = append(types, t)
		}
	}
	return types, nil
}

// Query asks for a page of the feed.
type Query struct {
	Types []string // none means all
	// Without a Cursor, the page starts at the oldest kept event from the time Since on.
	Cursor string
	Since  int64
	Limit  int // zero means DefaultPage
}

// List returns the next events of the actor's workspace. Next is never empty.
func (s *Service) List(ctx context.Context, actor account.Actor, q Query) (page paging.Page[Event], err error) {
	if err := actor.Require(account.Viewer); err != nil {
		return page, err
	}
	limit, err := paging.Size(q.Limit, DefaultPage, paging.MaxSize)
	if err != nil {
		return page, err
	}
	types, err := parseTypes(q.Types)
	if err != nil {
		return page, err
	}
	heads, err := eventdb.ReadHeads(ctx, s.cfg.Store)
	if err != nil {
		return page, err
	}
	from, err := q.start(ctx, heads)
	if err != nil {
		return page, err
	}
	pointers, next, err := heads.Read(ctx, from, eventdb.Filter{WorkspaceID: actor.WorkspaceID, Types: types}, limit)
	if err != nil {
		return page, err
	}
	page.Next = next.String()
	page.Items, err = s.describe(ctx, pointers, actor.SeesRecipients())
	return page, err
}

func (q Query) start(ctx context.Context, heads *eventdb.Heads) (eventdb.Cursor, error) {
	if q.Cursor == "" && q.Since == 0 {
		return heads.Oldest(), nil
	}
	if q.Cursor == "" {
		return heads.Since(ctx, q.Since)
	}
	c, ok := eventdb.ParseCursor(q.Cursor)
	if !ok {
		return c, paging.BadCursor()
	}
	return c, nil
}

func (s *Service) describe(ctx context.Context, pointers []eventdb.Pointer, seesRecipients bool) ([]Event, error) {
	if len(pointers) == 0 {
		return []Event{}, nil
	}
	view, err := s.cfg.Directory.Fresh(ctx) // it has the domain of every link that is pointed to
	if err != nil {
		return nil, err
	}
	audience := stats.Audience{View: view, SeesRecipients: seesRecipients}
	events, err := eventdb.Follow(ctx, s.cfg.Store, pointers, func(db store.DB, some []eventdb.Pointer) ([]Event, error) { return load(ctx, audience, db, some) })
	for i := range events {
		e, p := &events[i], pointers[i]
		e.ID, e.Type, e.At, e.WorkspaceID = eventID(p), typeNames[p.Type], time.UnixMilli(p.WrittenAt).UTC(), p.WorkspaceID
	}
	return events, err
}

// eventID includes the time, because positions are given out again after a restore.
func eventID(p eventdb.Pointer) string {
	return digest("evt_", fmt.Append(nil, p.Shard, p.Position, p.Index, p.WrittenAt))
}

func digest(prefix string, data []byte) string {
	sum := sha256.Sum256(data)
	return prefix + base64.RawURLEncoding.EncodeToString(sum[:15])
}

// Expire ends old events, at once and then regularly, until ctx ends. Any number of
// processes may run it.
func (s *Service) Expire(ctx context.Context) error {
	wait.Every(ctx, expireEvery, func() {
		for _, shard := range s.cfg.Store.Shards() {
			if err := eventdb.Expire(ctx, shard, shard.SweepTime()); err != nil && ctx.Err() == nil {
				s.cfg.Log.WarnContext(ctx, "old events will be expired later", "shard", shard.Index, "error", err)
			}
		}
	})
	return nil
}
