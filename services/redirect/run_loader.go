package redirect

import (
	"context"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// A run is loaded once firstMisses of its links have missed the cache within the
	// window. Loading costs about as much as worthALoad misses, so it takes that
	// many to load a run again, or to put another out.
	firstMisses = 4
	worthALoad  = 128
	// leastRunLinks keeps links that were made one by one on the ordinary path.
	leastRunLinks = 256
	maxDemands    = 1 << 14
	// loadGap lies between two reads, so that the look-ups of the links which are still
	// missing wait behind one at most.
	loadGap = 3 * time.Millisecond
)

// runLoader watches the misses of the cache, and loads in the background the
// runs that they come from. No request ever waits for it.
type runLoader struct {
	cfg     Config
	metrics *metrics
	table   *runTable

	mu      sync.Mutex // guards the rest
	demands map[link.Run]*demand
	queue   []*demand
	working bool
	full    bool   // the last run found no room
	swept   uint64 // the half in which idle runs were last dropped
}

// demand counts the misses of one run.
type demand struct {
	link.Run
	shard         int
	heat          heat
	misses        int // since it was last considered
	tried, queued bool
}

// missed notes a link that had to come from Redis or the database.
func (l *runLoader) missed(e *entry, now moment) {
	if l.cfg.CacheBytes < leastRunLinks*leastLinkBytes {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.swept != now.half {
		l.swept, l.full = now.half, false
		go l.table.dropIdle(now)
	}
	d := l.demandOf(e, now)
	d.heat.add(now.half, 1)
	if d.misses++; d.queued || d.heat.at(now) < firstMisses || (d.tried && d.misses < worthALoad) {
		return
	}
	d.tried, d.queued, l.queue = true, true, append(l.queue, d)
	if !l.working {
		l.working = true
		go l.work()
	}
}

func (l *runLoader) demandOf(e *entry, now moment) *demand {
	name := link.RunOf(e.groupID, e.linkID)
	if d := l.demands[name]; d != nil && d.heat.idleFor(now.half) < idleHalves {
		return d
	}
	if l.demands == nil || len(l.demands) >= maxDemands {
		l.demands, l.queue = map[link.Run]*demand{}, nil
	}
	l.demands[name] = &demand{Run: name, shard: e.stamp.Shard}
	return l.demands[name]
}

func (l *runLoader) work() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue) > 0 {
		d, full := l.queue[0], l.full
		l.queue = l.queue[1:]
		l.mu.Unlock()
		full = l.load(d, full)
		time.Sleep(loadGap)
		l.mu.Lock()
		l.full, d.queued, d.misses = full, false, 0
	}
	l.working = false
}

// load takes and returns whether the table is full. If it is, a run is not even
// read unless another would make way.
func (l *runLoader) load(d *demand, full bool) bool {
	// The links that a cut run lacks keep missing, and would be left out again.
	if r := l.table.get(d.Run); r != nil && r.cut {
		if _, current := l.cfg.Follower.Renew(r.stamp, r.hash, r.allHash); current {
			return full
		}
	}
	now, cooler := momentOf(l.cfg.Follower.Now()), 0.0
	hotness := d.heat.at(now)
	if hotness >= worthALoad {
		cooler = hotness / 2
	}
	if full && !l.table.wouldYield(d.Run, cooler, now) {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	l.metrics.runLoads.Inc()
	// A run that could never fit would put others out in vain.
	b := newRunBuilder(d.Run, l.cfg.Follower.Stamp(d.shard), l.cfg.CacheBytes/2)
	if err := linkdb.EachOfRun(ctx, l.cfg.Store.Shard(d.shard), d.Run, b.add); err != nil {
		// Requests go on the ordinary way, and report an outage themselves.
		l.cfg.Log.Debug("could not load a run of links", "group", d.GroupID, "error", err)
		return full
	}
	if b.links < leastRunLinks {
		return full
	}
	b.heat.add(now.half, uint64(hotness))
	return !l.table.put(b.finish(), cooler, now) || (full && cooler > 0)
}
