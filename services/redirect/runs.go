package redirect

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hopline/hopline/services/internal/link"
)

const (
	// indexShare is the part of the cache's budget that the index takes, and
	// leastLinkBytes the least that a link counts for, so that the index has room.
	indexShare     = 7
	leastLinkBytes = 50
	// idleHalves is how many halves of the window a run is kept without a request.
	idleHalves = 20
)

// runTable holds the loaded runs, in memory that the cache lends it. Like the
// cache, it knows nothing of edits.
type runTable struct {
	cache *cache
	// links is read without the lock, so a node with no runs never takes that.
	links atomic.Int64

	mu    sync.RWMutex // guards the rest
	index runIndex     // nil while there are no runs
	runs  []*run       // by their number in the index; nil where one was dropped
}

// find returns the run that has a key, or nil, and the key's record.
func (t *runTable) find(key link.Key, hash uint64) (found *run, rec record) {
	if t.links.Load() == 0 {
		return nil, rec
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.index == nil {
		return nil, rec
	}
	t.index.each(hash, func(s slot) bool {
		r := t.runs[s.number()]
		if rec, _ = r.at(s.offset()); rec.key == key {
			found = r
		}
		return found != nil
	})
	return found, rec
}

// put keeps r in place of any older copy, and reports whether it found room. It
// drops runs that are cooler than cooler for that.
func (t *runTable) put(r *run, cooler float64, now moment) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.dropIndexIfEmpty()
	if old := t.numberOf(r.Run); old >= 0 {
		t.drop(old)
	}
	if t.index == nil {
		buckets := t.cache.total / indexShare / bucketBytes
		if buckets == 0 || !t.cache.lend(buckets*bucketBytes, now) {
			return false
		}
		t.index = make(runIndex, buckets)
	}
	for !t.cache.lend(r.size, now) {
		victim := t.coolest(cooler, now)
		if victim < 0 {
			return false
		}
		t.drop(victim)
	}
	number := slices.Index(t.runs, nil)
	if number < 0 {
		number, t.runs = len(t.runs), append(t.runs, nil)
	}
	t.runs[number] = r
	r.each(func(hash uint64, offset int) { t.index.add(hash, newSlot(hash, number, offset)) })
	t.links.Add(int64(r.links))
	return true
}

// wouldYield reports whether the table has an older copy of a run, or one that
// is cooler than cooler.
func (t *runTable) wouldYield(name link.Run, cooler float64, now moment) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.numberOf(name) >= 0 || t.coolest(cooler, now) >= 0
}

// get returns the loaded copy of a run, or nil.
func (t *runTable) get(name link.Run) *run {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if number := t.numberOf(name); number >= 0 {
		return t.runs[number]
	}
	return nil
}

// dropIdle gives back the memory of sends that are over.
func (t *runTable) dropIdle(now moment) {
	for number, more := 0, true; more; number++ {
		t.mu.Lock() // for each run, so that requests get through meanwhile
		if more = number < len(t.runs); more && t.runs[number] != nil && t.runs[number].heat.idleFor(now.half) >= idleHalves {
			t.drop(number)
			t.dropIndexIfEmpty()
		}
		t.mu.Unlock()
	}
}

func (t *runTable) numberOf(name link.Run) int {
	return slices.IndexFunc(t.runs, func(r *run) bool { return r != nil && r.Run == name })
}

func (t *runTable) coolest(below float64, now moment) int {
	coolest := -1
	for number, r := range t.runs {
		if r != nil && r.heat.at(now) < below {
			coolest, below = number, r.heat.at(now)
		}
	}
	return coolest
}

func (t *runTable) drop(number int) {
	r := t.runs[number]
	r.each(func(hash uint64, offset int) { t.index.remove(hash, newSlot(hash, number, offset)) })
	t.runs[number] = nil
	t.links.Add(int64(-r.links))
	t.cache.takeBack(r.size)
}

func (t *runTable) dropIndexIfEmpty() {
	if t.links.Load() == 0 {
		t.cache.takeBack(len(t.index) * bucketBytes)
		t.index, t.runs = nil, nil
	}
}
