package stats

import (
	"crypto/rand"
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

// fixture is a workspace with one group, fed by the real writer.
type fixture struct {
	*clicktest.Site
	*Service
	tb     testing.TB
	writer *analytics.Writer
	actor  account.Actor
	group  link.Group
}

func newFixture(tb testing.TB, site *clicktest.Site, cfg analytics.Config) *fixture {
	cfg.Store, cfg.Directory, cfg.Log = site.Store, site.Directory, slog.New(slog.DiscardHandler)
	f := &fixture{
		Site: site, Service: New(Config{Store: site.Store, Directory: site.Directory}),
		tb: tb, writer: analytics.NewWriter(cfg), actor: site.Workspace(),
	}
	f.group = site.Group(f.actor)
	return f
}

func eachEngine(t *testing.T, test func(*testing.T, *fixture)) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) { test(t, newFixture(t, site, analytics.Config{})) })
}

func onSQLite(t *testing.T) *fixture {
	return newFixture(t, clicktest.New(t, storetest.Open(t, storetest.SQLite(t))), analytics.Config{})
}

func (f *fixture) link(edits ...func(*link.Link)) link.Link { return f.Links(f.group, 1, edits...)[0] }

// record stores clicks as a new segment.
func (f *fixture) record(clicks ...click.Click) {
	f.tb.Helper()
	f.Must(f.writer.Write(f.tb.Context(), []click.Batch{{Segment: [16]byte([]byte(rand.Text())), Clicks: clicks}}))
}

func (f *fixture) report(scope Scope, q Query) *Report {
	f.tb.Helper()
	r, err := f.Report(f.tb.Context(), f.actor, scope, q)
	f.Must(err)
	return r
}

func (f *fixture) top(scope Scope, q TopQuery) *Top {
	f.tb.Helper()
	top, err := f.TopLinks(f.tb.Context(), f.actor, scope, q)
	f.Must(err)
	return top
}

// pages returns every page of the log as one list.
func (f *fixture) pages(scope Scope, q LogQuery) (all []Click) {
	f.tb.Helper()
	for {
		page, err := f.Clicks(f.tb.Context(), f.actor, scope, q)
		f.Must(err)
		if all, q.Cursor = append(all, page.Items...), page.Next; q.Cursor == "" {
			return all
		}
	}
}

func instant(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func clickOn(l link.Link, at time.Time, edits ...func(*click.Click)) click.Click {
	c := click.Click{
		At: at.UnixMilli(), GroupID: l.GroupID, LinkID: l.ID, Outcome: click.Redirected,
		IP: netip.MustParseAddr("203.0.113.9"), UserAgent: []byte(browser),
	}
	for _, edit := range edits {
		edit(&c)
	}
	return c
}

func byBot(c *click.Click) { c.UserAgent = []byte("curl/8.8.0") }

func withAgent(agent string) func(*click.Click) {
	return func(c *click.Click) { c.UserAgent = []byte(agent) }
}

// edit changes a link as a creator would, with an entry in its history.
func (f *fixture) edit(l *link.Link, change func(*link.Link)) {
	changes := []linkdb.Change{{Before: *l, After: *l}}
	changes[0].After.Settings = l.Clone()
	change(&changes[0].After)
	f.Must(f.Store.Shard(f.group.Shard).Tx(f.tb.Context(), func(tx store.DB) error {
		return linkdb.Save(f.tb.Context(), tx, changes, linkdb.Cause{At: time.Now().UnixMilli()})
	}))
	*l = changes[0].After
}
