package events

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// fixture is a workspace with one link, whose webhooks may be on 127.0.0.1.
type fixture struct {
	*clicktest.Site
	*Service
	tb     testing.TB
	writer *analytics.Writer
	owner  account.Actor
	group  link.Group
	link   link.Link
}

func newFixture(tb testing.TB, site *clicktest.Site) *fixture {
	log := slog.New(slog.DiscardHandler)
	f := &fixture{Site: site, tb: tb, owner: site.Workspace(), writer: analytics.NewWriter(analytics.Config{Store: site.Store, Directory: site.Directory, Log: log})}
	f.Service = New(Config{
		Store: site.Store, Directory: site.Directory, Log: log, Networks: Networks{netip.MustParsePrefix("127.0.0.1/32")},
		Audit: func(context.Context, account.Actor, string, string, string) {},
	})
	f.owner.Role, f.group = account.Owner, site.Group(f.owner)
	f.link = site.Links(f.group, 1)[0]
	return f
}

func onSQLite(t *testing.T) *fixture {
	return newFixture(t, clicktest.New(t, storetest.Open(t, storetest.SQLite(t))))
}

// record stores n requests by a link preview, which are judged at once.
func (f *fixture) record(l link.Link, n int) error {
	c := click.Click{At: time.Now().UnixMilli(), GroupID: l.GroupID, LinkID: l.ID, Outcome: click.Redirected, UserAgent: []byte("Slackbot-LinkExpanding 1.0")}
	return f.writer.Write(f.tb.Context(), []click.Batch{{Segment: [16]byte([]byte(rand.Text())), Clicks: slices.Repeat([]click.Click{c}, n)}})
}

func (f *fixture) exec(db store.DB, statement string, args ...any) {
	f.tb.Helper()
	_, err := db.Exec(f.tb.Context(), statement, args...)
	f.Must(err)
}

func TestAReaderGetsEveryEventOnceWhileOthersWrite(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		const groups, rounds = 4, 6
		f := newFixture(t, site)
		links := append(f.LinksInGroups(f.owner, groups, groups), f.LinksInGroups(f.Workspace(), 1, 1)...)
		var writers sync.WaitGroup
		for _, l := range links {
			writers.Go(func() {
				for round := range rounds {
					if err := f.record(l, 1+3*round); err != nil {
						t.Error(err)
					}
				}
			})
		}
		written := make(chan struct{})
		go func() { writers.Wait(); close(written) }()
		clicks, ids, q := map[string]int{}, map[string]int{}, Query{Types: []string{"link.clicked"}}
		for done := false; !done; {
			select {
			case <-written:
				done = true
			default:
			}
			q.Limit = 1 + (q.Limit+4)%11
			page, err := f.List(t.Context(), f.owner, q)
			f.Must(err)
			for _, e := range page.Items {
				c, _ := e.Data.(*stats.EventClick)
				clicks[c.ID]++
				ids[e.ID]++
				if c.Expired || c.GroupID == links[groups].GroupID || clicks[c.ID] > 1 || ids[e.ID] > 1 {
					t.Errorf("got %+v", c)
				}
			}
			q.Cursor, done = page.Next, done && len(page.Items) < q.Limit
		}
		if want := groups * (1 + 4 + 7 + 10 + 13 + 16); len(clicks) != want {
			t.Errorf("got %d clicks, want %d", len(clicks), want)
		}
	})
}

func wantProblem(t *testing.T, err error, id string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Error](err); !ok || p.ID() != id {
		t.Errorf("got %v, want %s", err, id)
	}
}

func TestACursorThatMayHaveMissedEventsIsRefused(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		f := newFixture(t, site)
		shard := f.Store.Shard(f.group.Shard)
		read := func(q Query, want int) string {
			t.Helper()
			page, err := f.List(t.Context(), f.owner, q)
			if err != nil || len(page.Items) != want {
				t.Fatalf("got %d events and %v, want %d", len(page.Items), err, want)
			}
			return page.Next
		}
		refused := func(cursor, id string) {
			t.Helper()
			_, err := f.List(t.Context(), f.owner, Query{Cursor: cursor})
			wantProblem(t, err, id)
		}
		f.Links(f.group, 3)
		behind, current := read(Query{Limit: 2}, 2), read(Query{}, 4)
		f.exec(shard, "UPDATE $.event_log SET at = at - ?", (eventdb.Retention + 2*time.Hour).Milliseconds())
		f.Links(f.group, 2)
		read(Query{Since: time.Now().Add(-time.Hour).UnixMilli()}, 2)

		f.Must(eventdb.Expire(t.Context(), shard, time.Now()))
		var left int
		if f.Must(shard.Get(t.Context(), &left, "SELECT COUNT(*) FROM $.event_log")); left != 1 {
			t.Errorf("%d rows are left, want the one of the last commit", left)
		}
		refused(behind, "cursor_expired")
		read(Query{Cursor: current}, 2)
		read(Query{}, 2)
		refused(current[:len(current)-2], "invalid_cursor")
		f.exec(shard, "UPDATE $.log_heads SET epoch = epoch + 1")
		refused(current, "cursor_expired:restored")
	})
}

func TestAServerThatLacksCommitsCostsNoReaderItsCursor(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, storetest.MySQL(t))
	f := newFixture(t, clicktest.New(t, s))
	s.StartWatch(t.Context())
	f.Links(f.group, 1)
	page, err := f.List(t.Context(), f.owner, Query{})
	f.Must(err)
	shard := s.Shard(f.group.Shard).Unheld()
	f.exec(shard, "UPDATE $.event_head SET position = position - 1")
	f.exec(shard, "UPDATE $.accepted_commits SET commits = 0")
	if _, err := f.List(t.Context(), f.owner, Query{Cursor: page.Next}); !problem.Is(err, problem.Unavailable) {
		t.Errorf("got %v, want an outage", err)
	}
}

func TestEventsKeepTheVerdictOfTheirTime(t *testing.T) {
	t.Parallel()
	f := onSQLite(t)
	f.Must(f.record(f.link, 1))
	row, shard := f.Log(f.group)[0], f.Store.Shard(f.group.Shard)
	f.Must(shard.Tx(t.Context(), func(tx store.DB) error {
		f.exec(tx, "UPDATE $.click_log SET bot_reason = ''")
		items := []eventdb.Item{{ID: row.Seq, At: row.At, Was: row.BotReason}}
		eventdb.Append(tx, eventdb.Entry{Type: eventdb.ClickReclassified, WorkspaceID: row.WorkspaceID, GroupID: row.GroupID, Items: items})
		return nil
	}))
	want := func(summary string) {
		t.Helper()
		page, err := f.List(t.Context(), f.owner, Query{Types: []string{"link.clicked", "click.reclassified"}})
		f.Must(err)
		text, _ := json.Marshal(page.Items)
		var got []struct {
			Type string
			Data struct {
				Bot, Expired bool
				Was          struct{ Bot bool }
			}
		}
		if f.Must(json.Unmarshal(text, &got)); fmt.Sprint(got) != summary {
			t.Errorf("got %v, want %s", got, summary)
		}
	}
	want("[{link.clicked {true false {false}}} {click.reclassified {false false {true}}}]")
	f.exec(shard, "DELETE FROM $.click_log")
	want("[{link.clicked {true true {false}}} {click.reclassified {false true {true}}}]")
}

func FuzzParseCursor(f *testing.F) {
	f.Add(eventdb.Cursor{}.String())
	f.Add("AAAAAQIEBgjerb7v")
	f.Fuzz(func(t *testing.T, text string) {
		if c, ok := eventdb.ParseCursor(text); ok && c.String() != text {
			t.Errorf("%q is read as %q", text, c)
		}
	})
}
