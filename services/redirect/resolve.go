package redirect

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// loadTimeout is how long a visitor waits for the database before a 503.
	loadTimeout = 3 * time.Second
	// lagging is the age of the follower's knowledge from which a cached link
	// could break the promise of one second. A request then waits, for at most
	// lagWait, to learn whether the shard is cut off or the node was just slow.
	lagging = 800 * time.Millisecond
	lagWait = 500 * time.Millisecond
	// offeredOneIn is how seldom a link of a run is offered to the cache. A hot one
	// soon gets there, and those that are opened once hardly ever do.
	offeredOneIn = 32
)

// resolver finds links: in the local cache or a loaded run, or past the filter
// in Redis, or in the database.
type resolver struct {
	cfg     Config
	metrics *metrics
	cache   *cache
	runs    *runTable
	loader  *runLoader
	shared  *shared
	flights singleflight.Group

	// Concurrent loads share queries. Each server has its own queues.
	routes []*coalesce.Runner[linkdb.Place, int64]
	links  []*coalesce.Runner[linkdb.Place, *link.Link]
	// groupShards outlives the directory's views, since a group never moves to
	// another shard, so loads need the control schema only for new groups.
	groupShards sync.Map
	streak      streak
}

func newResolver(cfg Config, m *metrics) *resolver {
	r := &resolver{cfg: cfg, metrics: m, cache: newCache(cfg.CacheBytes), shared: newShared(cfg.Redis)}
	r.runs = &runTable{cache: r.cache}
	r.loader = &runLoader{cfg: cfg, metrics: m, table: r.runs}
	options := coalesce.Options{MaxSize: 500, MaxQueued: 20_000, Timeout: loadTimeout}
	for range cfg.Store.Servers() {
		r.routes = append(r.routes, coalesce.New(options, linkdb.Owners))
		r.links = append(r.links, coalesce.New(options, linkdb.Find))
	}
	return r
}

// resolve returns the link with a key, or nil if there was none when the request
// arrived. An error means that the node cannot tell. key may be borrowed.
func (r *resolver) resolve(ctx context.Context, key link.Key, arrived changelog.Instant) (*entry, error) {
	hash := key.Hash()
	if e := r.cache.get(key, hash); e != nil && r.usable(e, hash, arrived) {
		e.heat.add(uint64(arrived/windowHalf), 1)
		r.metrics.lookups[byCache].Inc()
		return e, nil
	}
	if e := r.fromRun(key, hash, arrived); e != nil {
		r.metrics.lookups[byRun].Inc()
		return e, nil
	}
	if !link.MayExist(key.Code) {
		return nil, nil
	}
	if absent, err := r.denied(ctx, key, hash, arrived); absent || err != nil {
		return nil, err
	}
	name := r.shared.name(key)
	key.Code = name[len(name)-len(key.Code):] // borrowed no more
	for {
		got, err, _ := r.flights.Do(name, func() (any, error) { return r.load(key, name, hash) })
		f, _ := got.(flight)
		if err != nil {
			return nil, err
		}
		// A load that began earlier may have missed a link, or an edit, that was
		// acknowledged before this request came. The next one cannot.
		if f.began >= arrived || (f.entry != nil && r.usable(f.entry, hash, arrived)) {
			r.metrics.lookups[f.layer].Inc()
			return f.entry, nil
		}
	}
}

// fromRun returns a link from a loaded run, or nil if none has a current copy.
func (r *resolver) fromRun(key link.Key, hash uint64, arrived changelog.Instant) *entry {
	run, rec := r.runs.find(key, hash)
	if run == nil {
		return nil
	}
	// The new stamp takes the entry past edits of the group's other runs.
	stamp, ok := r.cfg.Follower.Renew(run.stamp, hash, run.hash, run.allHash)
	if !ok {
		return nil
	}
	e := run.entry(&rec, stamp)
	if !r.usable(e, hash, arrived) {
		return nil
	}
	run.heat.add(uint64(arrived/windowHalf), 1)
	if rand.N(offeredOneIn) == 0 {
		r.cache.offer(e, hash, momentOf(arrived))
	}
	return e
}

// usable reports whether a copy of a link may answer a request.
func (r *resolver) usable(e *entry, hash uint64, arrived changelog.Instant) bool {
	follower := r.cfg.Follower
	if !follower.Admits(e.stamp, hash, e.groupHash) {
		return false
	}
	age, cutOff := follower.Age(e.stamp.Shard, arrived)
	current := age < lagging || (!cutOff && r.caughtUp(e.stamp.Shard, arrived-lagging))
	// Asked again, because the age may be that of a catch-up that has just ended.
	return (current || age <= r.cfg.MaxStale) && follower.Admits(e.stamp, hash, e.groupHash)
}

func (r *resolver) caughtUp(shard int, since changelog.Instant) bool {
	ctx, cancel := context.WithTimeout(context.Background(), lagWait)
	defer cancel()
	return r.cfg.Follower.CatchUp(ctx, shard, since) == nil
}

// denied reports whether the filter or a negative entry rules a key out, after
// a catch-up that began once the request had arrived.
func (r *resolver) denied(ctx context.Context, key link.Key, hash uint64, arrived changelog.Instant) (bool, error) {
	follower := r.cfg.Follower
	if !follower.Check(key, hash).Absent() {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	if err := follower.CatchUp(ctx, follower.ShardOf(hash), arrived); err != nil {
		return false, err
	}
	verdict := follower.Check(key, hash)
	switch verdict {
	case changelog.Filtered:
		r.metrics.lookups[byFilter].Inc()
	case changelog.KnownAbsent:
		r.metrics.lookups[byNegative].Inc()
	}
	return verdict.Absent(), nil
}

// flight is the outcome of a load that requests share.
type flight struct {
	entry *entry // nil if there is no such link
	layer layer
	began changelog.Instant
}

func (r *resolver) load(key link.Key, name string, hash uint64) (flight, error) {
	began := r.cfg.Follower.Now()
	// Another load may have ended since this request missed the cache.
	if e := r.cache.get(key, hash); e != nil && r.usable(e, hash, began) {
		return flight{e, byCache, began}, nil
	}
	r.metrics.loads.Inc()
	f := flight{r.shared.get(key, name), byRedis, began}
	if f.entry == nil || !r.usable(f.entry, hash, began) {
		var err error
		if f.entry, err = r.read(key, hash); err != nil {
			return f, problem.Outage("the database", err)
		}
		if f.layer = byDatabase; f.entry != nil {
			r.streak.note(f.entry.stamp.Shard)
			r.shared.put(f.entry)
		}
	}
	if f.entry != nil {
		r.cache.offer(f.entry, hash, momentOf(began))
		r.loader.missed(f.entry, momentOf(began))
	}
	return f, nil
}

// read gets a link from the primaries.
func (r *resolver) read(key link.Key, hash uint64) (*entry, error) {
	if e := r.readOnHunch(key); e != nil {
		return e, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	noteAbsent := r.cfg.Follower.Watch(key, hash)
	place := linkdb.RoutePlace(r.cfg.Store, key)
	groupID, err := r.routes[place.Shard.Server.Index].Do(ctx, place)
	if err != nil {
		return nil, err
	}
	if groupID == 0 {
		noteAbsent()
		return nil, nil
	}
	shard, err := r.shardOf(ctx, groupID)
	if err != nil {
		return nil, err
	}
	e, err := r.readIn(ctx, shard, key)
	// A route with no link is not noted as absent: its link may come at any
	// moment, and no log would tell.
	if e == nil || e.groupID != groupID {
		return nil, err
	}
	return e, nil
}

// readOnHunch skips the route. That is safe, since only the group that has a route
// ever stores its link. It returns nil for a wrong hunch and for any failure.
func (r *resolver) readOnHunch(key link.Key) *entry {
	shard, ok := r.streak.hunch()
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), hunchTimeout)
	defer cancel()
	e, _ := r.readIn(ctx, shard, key)
	if e == nil {
		r.streak.end()
	}
	return e
}

func (r *resolver) readIn(ctx context.Context, shard int, key link.Key) (*entry, error) {
	stamp, db := r.cfg.Follower.Stamp(shard), r.cfg.Store.Shard(shard)
	l, err := r.links[db.Server.Index].Do(ctx, linkdb.Place{Key: key, Shard: db})
	if l == nil {
		return nil, err
	}
	return newEntry(key, l, stamp), nil
}

func (r *resolver) shardOf(ctx context.Context, groupID int64) (int, error) {
	cached, _ := r.groupShards.Load(groupID)
	if shard, ok := cached.(int); ok {
		return shard, nil
	}
	group, err := r.cfg.Directory.Current().Group(ctx, groupID)
	if err == nil {
		r.groupShards.Store(groupID, group.Shard)
	}
	return group.Shard, err
}
