package redirect

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// testNode has one shard, and a follower that never polls: it catches up only
// when the node asks it to.
type testNode struct {
	*Node
	ctx   context.Context
	shard store.DB
	ids   int64
}

func newTestNode(t testing.TB) *testNode {
	cfg := storetest.SQLite(t)
	cfg.Shards = 1
	ctx, s, log := t.Context(), storetest.Open(t, cfg), slog.New(slog.DiscardHandler)
	must(0, directory.SetBaseURL(ctx, s, "https://go.example", true))
	must(0, s.Change(ctx, func(tx store.DB) error {
		_, err := controldb.InsertWorkspace(ctx, s, tx, "team")
		return err
	}))
	clicks := must(spool.Open(spool.Config{Dir: t.TempDir()}))
	t.Cleanup(func() { must(0, clicks.Close()) })
	follower := changelog.New(changelog.Config{Store: s, Log: log})
	must(0, follower.CatchUp(ctx, 0, 0))
	return &testNode{ctx: ctx, shard: s.Shard(0), Node: New(Config{
		Store: s, Directory: must(directory.Open(ctx, s)), Follower: follower, Spool: clicks,
		Limiter: ratelimit.New(ratelimit.Config{Off: true}), CacheBytes: 1 << 20, MaxStale: time.Hour, Log: log,
	})}
}

func (n *testNode) add(code, url string) link.Link {
	n.ids++
	l := link.Link{ID: n.ids, GroupID: 1, Code: code, Key: link.Key{DomainID: 1, Code: code}, Version: 1, Settings: link.Settings{URL: url}}
	must(linkdb.ClaimRoutes(n.ctx, []linkdb.Route{{Place: linkdb.RoutePlace(n.cfg.Store, l.Key), GroupID: 1}}))
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error { return linkdb.Insert(n.ctx, tx, []linkdb.New{{Link: &l}}) }))
	return l
}

func (n *testNode) edit(l link.Link, url string) {
	after := l
	after.URL = url
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error {
		return linkdb.Save(n.ctx, tx, []linkdb.Change{{Before: l, After: after}}, linkdb.Cause{})
	}))
}

func TestAPlainCachedRedirectAllocatesNothing(t *testing.T) {
	n := newTestNode(t)
	n.add("promo", "https://example.com/sale")
	c := app.NewContext(0)
	c.Request.SetRequestURI("http://go.example/promo?fbclid=x")
	c.Request.Header.Set("User-Agent", "Mozilla/5.0")
	c.Request.Header.Set("Referer", "https://mail.example/")
	allocations := testing.AllocsPerRun(1000, func() {
		c.Response.Reset()
		n.Handle(n.ctx, c)
	})
	if location := c.Response.Header.Get("Location"); allocations != 0 || location != "https://example.com/sale" {
		t.Errorf("%v allocations to redirect to %q", allocations, location)
	}
}

func TestALoadThatBeganEarlierCannotDenyANewLink(t *testing.T) {
	n := newTestNode(t)
	release := make(chan struct{})
	began := n.cfg.Follower.Now()
	n.resolver.flights.DoChan("1:new", func() (any, error) {
		<-release
		return flight{began: began}, nil
	})
	l := n.add("new", "https://example.com/")
	time.AfterFunc(50*time.Millisecond, func() { close(release) })
	if e := must(n.resolver.resolve(n.ctx, l.Key, n.cfg.Follower.Now())); e == nil {
		t.Error("the link was denied")
	}
}

func TestANodeThatFellBehindCatchesUpBeforeItServesItsCache(t *testing.T) {
	n := newTestNode(t)
	l := n.add("promo", "https://example.com/old")
	must(n.resolver.resolve(n.ctx, l.Key, n.cfg.Follower.Now()))
	n.edit(l, "https://example.com/new")
	if e := must(n.resolver.resolve(n.ctx, l.Key, n.cfg.Follower.Now()+lagging)); e.url != "https://example.com/new" {
		t.Errorf("it served %s", e.url)
	}
}

func TestACutOffNodeServesItsCacheUntilMaxStale(t *testing.T) {
	n := newTestNode(t)
	cached, cold := n.add("cached", "https://example.com/"), n.add("cold", "https://example.com/")
	must(n.resolver.resolve(n.ctx, cached.Key, n.cfg.Follower.Now()))
	for _, table := range []string{"log_heads", "routes"} {
		must(n.shard.Exec(n.ctx, "DROP TABLE "+table))
	}
	for _, c := range []struct {
		key      link.Key
		maxStale time.Duration
		served   bool
	}{{cached.Key, time.Hour, true}, {cold.Key, time.Hour, false}, {cached.Key, 0, false}} {
		n.resolver.cfg.MaxStale = c.maxStale
		if e, err := n.resolver.resolve(n.ctx, c.key, n.cfg.Follower.Now()+lagging); (e != nil) != c.served || (err == nil) != c.served {
			t.Errorf("%s within %s: entry %v, error %v", c.key.Code, c.maxStale, e != nil, err)
		}
	}
}

func BenchmarkCachedRedirect(b *testing.B) {
	n := newTestNode(b)
	n.add("promo", "https://example.com/sale")
	c := app.NewContext(0)
	c.Request.SetRequestURI("http://go.example/promo")
	c.Request.Header.Set("User-Agent", "Mozilla/5.0")
	for b.Loop() {
		c.Response.Reset()
		n.Handle(n.ctx, c)
	}
}
