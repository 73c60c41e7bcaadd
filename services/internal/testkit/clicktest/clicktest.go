// Package clicktest sets up workspaces, groups and links for tests and
// benchmarks of clicks.
package clicktest

import (
	"os"
	"strconv"
	"testing"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// Site is an installation. Its methods end the test on an error.
type Site struct {
	Store     *store.Store
	Directory *directory.Directory

	tb testing.TB
}

// New makes a Site of a store.
func New(tb testing.TB, s *store.Store) *Site {
	tb.Helper()
	site := &Site{Store: s, tb: tb}
	site.Must(directory.SetBaseURL(tb.Context(), s, "https://go.example", false))
	var err error
	site.Directory, err = directory.Open(tb.Context(), s)
	site.Must(err)
	return site
}

// Each runs test on a new Site on SQLite and on MySQL.
func Each(t *testing.T, test func(*testing.T, *Site)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, New(t, s)) })
}

// Must ends the test if err is not nil.
func (s *Site) Must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

// Workspace makes a workspace and returns a viewer of it.
func (s *Site) Workspace() account.Actor {
	var w link.Workspace
	s.Must(s.Store.Change(s.tb.Context(), func(tx store.DB) (err error) {
		w, err = controldb.InsertWorkspace(s.tb.Context(), s.Store, tx, "Team")
		return err
	}))
	return account.Actor{WorkspaceID: w.ID, Role: account.Viewer}
}

// SetZone gives the actor's workspace a time zone.
func (s *Site) SetZone(actor account.Actor, zone string) {
	s.Must(s.Store.Change(s.tb.Context(), func(tx store.DB) error {
		_, err := tx.Exec(s.tb.Context(), "UPDATE $.workspaces SET time_zone = ? WHERE id = ?", zone, actor.WorkspaceID)
		return err
	}))
	_, err := s.Directory.Fresh(s.tb.Context())
	s.Must(err)
}

// Group makes a group in the actor's workspace.
func (s *Site) Group(actor account.Actor) link.Group { return s.groups(actor, 1)[0] }

func (s *Site) groups(actor account.Actor, n int) []link.Group {
	groups := make([]link.Group, n)
	s.Must(s.Store.Change(s.tb.Context(), func(tx store.DB) error {
		for i := range groups {
			groups[i] = link.Group{WorkspaceID: actor.WorkspaceID, Name: "Campaign " + strconv.Itoa(i+1)}
			s.Must(groups[i].Clean())
			if err := controldb.InsertGroup(s.tb.Context(), s.Store, tx, &groups[i]); err != nil {
				return err
			}
		}
		return nil
	}))
	return groups
}

// Links makes n links in a group, with consecutive ids. Each of edits may
// change them first.
func (s *Site) Links(g link.Group, n int, edits ...func(*link.Link)) []link.Link {
	return s.deal([]link.Group{g}, n, edits)
}

// LinksInGroups makes some groups, and n links that go to each of them in turn.
func (s *Site) LinksInGroups(actor account.Actor, groups, n int) []link.Link {
	return s.deal(s.groups(actor, groups), n, nil)
}

func (s *Site) deal(groups []link.Group, n int, edits []func(*link.Link)) []link.Link {
	ctx, domain := s.tb.Context(), s.Directory.Current().DefaultDomain()
	first, err := store.Next(ctx, s.Store.Control(), "test links", int64(n))
	s.Must(err)
	links, rows := make([]link.Link, n), map[int][]linkdb.New{}
	routes := map[*store.Server][]linkdb.Route{}
	for i := range links {
		l, g := &links[i], groups[i%len(groups)]
		l.ID, l.WorkspaceID, l.GroupID, l.DomainID, l.Version = first+int64(i), g.WorkspaceID, g.ID, domain.ID, 1
		l.Code = "c" + strconv.FormatInt(l.ID, 10)
		l.Key, l.URL = domain.Key(l.Code), "https://example.com/"+l.Code
		for _, edit := range edits {
			edit(l)
		}
		rows[g.Shard] = append(rows[g.Shard], linkdb.New{Link: l})
		place := linkdb.RoutePlace(s.Store, l.Key)
		routes[place.Shard.Server] = append(routes[place.Shard.Server], linkdb.Route{Place: place, GroupID: g.ID})
	}
	for _, some := range routes {
		_, err := linkdb.ClaimRoutes(ctx, some)
		s.Must(err)
	}
	for shard, some := range rows {
		s.Must(s.Store.Shard(shard).Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, some) }))
	}
	return links
}

// ManyLinks makes n links in a group, and returns the first of their
// consecutive ids. Only that one can be found by its code: the rest have just
// their counters, which is all that storing and counting clicks reads.
func (s *Site) ManyLinks(g link.Group, n int) link.Link {
	const slice = 50_000
	first := s.Links(g, 1)[0]
	_, err := store.Next(s.tb.Context(), s.Store.Control(), "test links", int64(n))
	s.Must(err)
	for from := 1; from < n; from += slice {
		var values []any
		for i := from; i < min(from+slice, n); i++ {
			values = append(values, g.WorkspaceID, g.ID, first.ID+int64(i))
		}
		_, err := s.Store.Shard(g.Shard).Insert(s.tb.Context(), "link_counts", "workspace_id, group_id, link_id", values, "")
		s.Must(err)
	}
	return first
}

// Log returns a group's whole access log, newest first.
func (s *Site) Log(g link.Group) []clickdb.Row {
	rows, err := clickdb.Newest(s.tb.Context(), s.Store.Shard(g.Shard), clickdb.Scope{GroupID: g.ID}, clickdb.Filter{Span: clickdb.AllTime()}, 1<<30)
	s.Must(err)
	return rows
}

// Counters returns the counters of a link in g.
func (s *Site) Counters(g link.Group, linkID int64) clickdb.Counters {
	c, err := clickdb.LinkCounters(s.tb.Context(), s.Store.Shard(g.Shard), g.ID, linkID)
	s.Must(err)
	return c
}

// Findings returns what clickdb.Verify finds on all shards.
func (s *Site) Findings() (all []string) {
	for _, db := range s.Store.Shards() {
		s.Must(db.Snapshot(s.tb.Context(), func(tx store.DB) error {
			findings, err := clickdb.Verify(s.tb.Context(), tx)
			all = append(all, findings...)
			return err
		}))
	}
	return all
}

// EachEngine runs bench on SQLite and on MySQL, with a function that returns the
// settings of a new store of one shard.
func EachEngine(b *testing.B, bench func(b *testing.B, config func(testing.TB) store.Config)) {
	b.Helper()
	run := func(name string, config func(testing.TB) store.Config) {
		b.Run(name, func(b *testing.B) {
			bench(b, func(tb testing.TB) store.Config {
				cfg := config(tb)
				cfg.Shards, cfg.MySQL = 1, cfg.MySQL[:min(1, len(cfg.MySQL))]
				return cfg
			})
		})
	}
	run("sqlite", storetest.SQLite)
	run("mysql", storetest.MySQL)
}

// Size returns the number in an environment variable, or fallback if it is not
// set.
func Size(tb testing.TB, name string, fallback int) int {
	tb.Helper()
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		tb.Fatalf("%s must be a positive number", name)
	}
	return n
}
