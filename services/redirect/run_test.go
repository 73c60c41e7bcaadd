package redirect

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

func TestADeltaSpellsAnyURLFromAnyBase(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("01afgA&/?#=%é")), 0, 40, -1)
	rapid.Check(t, func(t *rapid.T) {
		start, end := text.Draw(t, "start"), text.Draw(t, "end")
		base, url := []byte(start+text.Draw(t, "base")+end), []byte(start+text.Draw(t, "url")+end)
		if got := appendURL(nil, base, appendDelta(nil, base, url)); !bytes.Equal(got, url) {
			t.Fatalf("%q came back as %q", url, got)
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("https://a.example/?u=138&t=ff"), []byte("https://a.example/x?u=13900#t"))
	f.Fuzz(func(t *testing.T, base, url []byte) {
		if got := appendURL(nil, base, appendDelta(nil, base, url)); !bytes.Equal(got, url) {
			t.Fatalf("%q came back as %q", url, got)
		}
	})
}

func personalURL(random *rand.Rand, i int) string {
	phone := 13e9 + random.Int64N(7e9)
	if i%2 == 1 {
		return fmt.Sprintf("https://account.example.com/preferences/stop?u=%d&list=spring", phone)
	}
	return fmt.Sprintf("https://shop.example.com/spring?phone=%d&utm_source=sms&t=%016x%016x", phone, random.Uint64(), random.Uint64())
}

func builtRun(number int64) *run {
	b, random := newRunBuilder(link.Run{GroupID: 1, Number: number}, changelog.Stamp{}, maxOffset), rand.New(rand.NewPCG(1, uint64(number)))
	for i := range link.RunLength {
		id := b.First() + int64(i)
		must(0, b.add(&linkdb.RunRow{ID: id, Code: fmt.Appendf(nil, "%07x", id), URL: []byte(personalURL(random, i)), Rest: linkdb.Rest{DomainID: 1}}))
	}
	return b.finish()
}

func TestRunsStayWithinTheBudgetAndDisplaceNoHotLink(t *testing.T) {
	// A sixteenth of the default budget holds a sixteenth of a million links.
	c := newCache(4 << 20)
	for range 5 {
		hits(c, "hot", 500, 0)
	}
	hits(c, "cold", 20_000, 0)
	later := windowHalf * 3 / 2
	for range 5 {
		hits(c, "hot", 500, later)
	}
	table, kept := &runTable{cache: c}, 0
	for table.put(builtRun(int64(kept)), 0, momentOf(later)) {
		kept++
	}
	_, cached := c.size()
	if kept*link.RunLength < 1_000_000/16 || cached+int(c.lent.Load()) > c.total || hits(c, "hot", 500, later) != 500 {
		t.Errorf("%d runs and the cache take %d and %d bytes, and %d hot links are left", kept, c.lent.Load(), cached, hits(c, "hot", 500, later))
	}
	found := 0
	for id := range int64((kept + 1) * link.RunLength) {
		key := link.Key{DomainID: 1, Code: fmt.Sprintf("%07x", id)}
		if r, rec := table.find(key, key.Hash()); r != nil && rec.id != id {
			t.Fatalf("%s led to link %d", key.Code, rec.id)
		} else if r != nil {
			found++
		}
	}
	if lost := kept*link.RunLength - found; lost < 0 || lost > found/200 {
		t.Errorf("%d links were found in %d runs", found, kept)
	}
	if !table.put(builtRun(100), 1, momentOf(later)) {
		t.Error("a run in demand did not replace an unused one")
	}
	if table.dropIdle(momentOf(time.Hour)); c.lent.Load() != 0 {
		t.Errorf("idle runs still have %d bytes", c.lent.Load())
	}
}

// sendNode has a send of two runs, of which each link has the given options.
type sendNode struct {
	*testNode
	links []link.Link
}

const testRunLinks = 300

func newSendNode(t *testing.T, shared link.Settings) *sendNode {
	n, random := &sendNode{testNode: newTestNode(t)}, rand.New(rand.NewPCG(1, 2))
	var routes []linkdb.Route
	var all []linkdb.New
	for i := range 2 * testRunLinks {
		code := fmt.Sprint("s", i)
		l := link.Link{ID: int64(link.RunLength - testRunLinks + i), GroupID: 1, Code: code, Key: link.Key{DomainID: 1, Code: code}, Version: 1, Settings: shared}
		l.URL, l.Tags = personalURL(random, i), []string{code}
		n.links, all = append(n.links, l), append(all, linkdb.New{Link: &l})
		routes = append(routes, linkdb.Route{Place: linkdb.RoutePlace(n.cfg.Store, l.Key), GroupID: 1})
	}
	must(linkdb.ClaimRoutes(n.ctx, routes))
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error { return linkdb.Insert(n.ctx, tx, all) }))
	return n
}

// open requests some links, waits for any loads, and returns how many links are in runs.
func (n *sendNode) open(links []link.Link) int64 {
	for _, l := range links {
		must(n.resolver.resolve(n.ctx, l.Key, n.cfg.Follower.Now()))
	}
	for loader, busy := n.resolver.loader, true; busy; time.Sleep(time.Millisecond) {
		loader.mu.Lock()
		busy = loader.working
		loader.mu.Unlock()
	}
	return n.resolver.runs.links.Load()
}

// served counts the links that runs would answer for, and checks each answer.
func (n *sendNode) served(t *testing.T) (count int) {
	t.Helper()
	must(0, n.cfg.Follower.CatchUp(n.ctx, 0, n.cfg.Follower.Now()))
	for _, l := range n.links {
		e := n.resolver.fromRun(l.Key, l.Key.Hash(), n.cfg.Follower.Now())
		if e == nil {
			continue
		}
		if count++; !bytes.Equal(e.encode(), newEntry(l.Key, &l, e.stamp).encode()) {
			t.Fatalf("%s is served as %q", l.Code, e.encode())
		}
	}
	return count
}

func (n *sendNode) change(from, to int) {
	var changes []linkdb.Change
	for i := from; i < to; i++ {
		before := n.links[i]
		n.links[i].URL += "&fixed"
		changes = append(changes, linkdb.Change{Before: before, After: n.links[i]})
	}
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error { return linkdb.Save(n.ctx, tx, changes, linkdb.Cause{}) }))
}

func TestOnlyARunThatIsInDemandIsLoaded(t *testing.T) {
	n := newSendNode(t, link.Settings{})
	madeUp := make([]link.Link, 20)
	for i := range madeUp {
		madeUp[i].Key = link.Key{DomainID: 1, Code: fmt.Sprint("made-up-", i)}
	}
	if loaded := n.open(append(madeUp, n.links[0], n.links[0], n.links[0], n.links[0])); loaded != 0 {
		t.Errorf("made-up codes and one link loaded %d links", loaded)
	}
	if loaded := n.open(n.links[:firstMisses]); loaded != testRunLinks || n.served(t) != testRunLinks {
		t.Errorf("%d links were loaded, and %d are served", loaded, n.served(t))
	}
}

func TestAnEditVoidsOnlyWhatItTouchesOfALoadedSend(t *testing.T) {
	n := newSendNode(t, link.Settings{ExpiresAt: 4e12, MaxClicks: 3, Variants: []link.Variant{{ID: 1, URL: "https://b.example/", Weight: 1}}})
	want := func(after string, count int) {
		t.Helper()
		if got := n.served(t); got != count {
			t.Fatalf("after %s, runs serve %d links, want %d", after, got, count)
		}
	}
	n.open(n.links[testRunLinks-firstMisses : testRunLinks+firstMisses])
	want("loading", 2*testRunLinks)
	n.change(testRunLinks, testRunLinks+1)
	want("an edit", 2*testRunLinks-1)
	n.change(0, 100)
	want("a fix in the first run", testRunLinks-1)
	n.open(n.links[:worthALoad])
	want("many misses", 2*testRunLinks-1)
	must(groupdb.Close(n.ctx, n.shard, 1, 1))
	want("deleting the group", 0)
	n.open(n.links)
	want("many misses in a deleted group", 0)
}

func TestARunThatOutgrowsItsRoomIsCutAndReadOnce(t *testing.T) {
	n := newSendNode(t, link.Settings{})
	// A personal fallback makes each link a kind of its own.
	var changes []linkdb.Change
	for i := range testRunLinks {
		before := n.links[i]
		n.links[i].FallbackURL, n.links[i].Version = before.URL, before.Version+1
		changes = append(changes, linkdb.Change{Before: before, After: n.links[i]})
	}
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error { return linkdb.Save(n.ctx, tx, changes, linkdb.Cause{}) }))
	n.served(t)
	loader, name := n.resolver.loader, link.RunOf(1, n.links[0].ID)
	load := func() *run {
		loader.load(&demand{Run: name}, false)
		return loader.table.get(name)
	}
	room := load().size * 19 / 20
	loader.cfg.CacheBytes = 2 * room
	cut := load()
	if served := n.served(t); served != cut.links || served >= testRunLinks || cut.size > room+room/50 {
		t.Fatalf("%d of %d links are served, from %d bytes in a room of %d", served, cut.links, cut.size, room)
	}
	if load() != cut {
		t.Error("the run was read again with no edit")
	}
	n.change(0, 100)
	if n.served(t); load() == cut || n.served(t) < leastRunLinks {
		t.Error("the run was not read again after a fix")
	}
}

func TestLinksThatKeepComingFromOneShardNeedNoRoute(t *testing.T) {
	n := newSendNode(t, link.Settings{})
	n.resolver.loader.cfg.CacheBytes = 0
	n.open(n.links[:longStreak])
	must(n.shard.Exec(n.ctx, "DROP TABLE routes"))
	next := n.links[longStreak]
	if e, err := n.resolver.read(next.Key, next.Key.Hash()); err != nil || e.url != next.URL {
		t.Fatalf("got %+v, %v", e, err)
	}
	// Only its route can show that a link is absent, and a wrong hunch ends the streak.
	for _, key := range []link.Key{{DomainID: 1, Code: "elsewhere"}, next.Key} {
		if e, err := n.resolver.read(key, key.Hash()); err == nil {
			t.Errorf("%s was answered with %+v, without its route", key.Code, e)
		}
	}
}

func BenchmarkBuildRun(b *testing.B) {
	for b.Loop() {
		builtRun(1)
	}
}
