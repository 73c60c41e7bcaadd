package redirect

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hopline/hopline/services/internal/link"
)

const (
	// stripeBytes is the least that one lock guards, so that even a small cache
	// has room in each stripe for large entries.
	stripeBytes = 1 << 20
	maxStripes  = 64
	// sampled is how many entries compete to be evicted.
	sampled = 8
	// keptShare is the part of the budget that is never lent.
	keptShare = 16
)

// cache holds entries within a budget of bytes. While it has room it keeps
// whatever it is given. When it is full, a newcomer must be hotter than the
// entry that it would evict, so a scan of cold links displaces no hot one.
//
// It knows nothing of edits: the follower decides whether an entry may be used.
type cache struct {
	stripes []stripe
	total   int          // the budget
	lent    atomic.Int64 // the part of it that runs have
	absent  *sketch
}

type stripe struct {
	mu      sync.RWMutex
	entries map[uint64]*entry // by the hash of the key
	bytes   int
	_       [24]byte // fills a cache line
}

func newCache(bytes int) *cache {
	c := &cache{stripes: make([]stripe, min(max(bytes/stripeBytes, 1), maxStripes)), total: bytes, absent: new(sketch)}
	for i := range c.stripes {
		c.stripes[i].entries = map[uint64]*entry{}
	}
	return c
}

func (c *cache) stripe(hash uint64) *stripe {
	return &c.stripes[(hash>>32)*uint64(len(c.stripes))>>32]
}

func (c *cache) get(key link.Key, hash uint64) *entry {
	s := c.stripe(hash)
	s.mu.RLock()
	e := s.entries[hash]
	s.mu.RUnlock()
	if e == nil || e.key != key {
		return nil
	}
	return e
}

// offer counts a request for e, and keeps e if it deserves the room.
func (c *cache) offer(e *entry, hash uint64, now moment) {
	s := c.stripe(hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.entries[hash]; old != nil {
		e.heat.word.Store(old.heat.word.Load())
		s.remove(hash)
	}
	budget := c.stripeBudget()
	if int(e.size) > budget {
		return
	}
	e.heat.add(now.half, 1)
	if s.bytes+int(e.size) > budget {
		hotness := max(e.heat.at(now), c.absent.touch(hash, now))
		if !s.evict(budget-int(e.size), hotness, now) {
			return
		}
		e.heat.add(now.half, 1) // it was asked for before, or it would not have won
	}
	s.entries[hash] = e
	s.bytes += int(e.size)
}

func (c *cache) stripeBudget() int { return (c.total - int(c.lent.Load())) / len(c.stripes) }

// lend gives up part of the budget, and reports whether it could. For that it
// evicts only entries that had fewer than three requests within the window.
func (c *cache) lend(bytes int, now moment) bool {
	ok := c.lent.Add(int64(bytes)) <= int64(c.total-c.total/keptShare)
	for i := 0; ok && i < len(c.stripes); i++ {
		ok = c.stripes[i].shrink(c.stripeBudget(), now)
	}
	if !ok {
		c.takeBack(bytes)
	}
	return ok
}

func (s *stripe) shrink(downTo int, now moment) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for hash, e := range s.entries {
		if s.bytes <= downTo {
			break
		}
		if e.heat.at(now) < 3 {
			s.remove(hash)
		}
	}
	return s.bytes <= downTo
}

func (c *cache) takeBack(bytes int) { c.lent.Add(int64(-bytes)) }

// evict removes entries that are cooler than hotness until the stripe is down
// to the given size, and reports whether it got there.
func (s *stripe) evict(downTo int, hotness float64, now moment) bool {
	for s.bytes > downTo {
		var coolest uint64
		least, seen := hotness, 0
		for hash, e := range s.entries { // starts at a random place
			if h := e.heat.at(now); h < least {
				coolest, least = hash, h
			}
			if seen++; seen == sampled {
				break
			}
		}
		if least == hotness {
			return false
		}
		s.remove(coolest)
	}
	return true
}

func (s *stripe) remove(hash uint64) {
	s.bytes -= int(s.entries[hash].size)
	delete(s.entries, hash)
}

func (c *cache) size() (entries, bytes int) {
	for i := range c.stripes {
		s := &c.stripes[i]
		s.mu.RLock()
		entries, bytes = entries+len(s.entries), bytes+s.bytes
		s.mu.RUnlock()
	}
	return entries, bytes
}

// HotLink is a cached link, and about how many requests it had in the last minute.
type HotLink struct {
	Key      link.Key
	GroupID  int64
	Requests int64
}

func (c *cache) hottest(n int, now moment) (top []HotLink) {
	least := int64(1)
	for i := range c.stripes {
		s := &c.stripes[i]
		s.mu.RLock()
		for _, e := range s.entries {
			if requests := int64(e.heat.at(now)); requests >= least {
				top = append(top, HotLink{e.key, e.groupID, requests})
			}
		}
		s.mu.RUnlock()
		runtime.Gosched() // the whole scan takes long enough for visitors to notice
		slices.SortFunc(top, func(a, b HotLink) int { return cmp.Compare(b.Requests, a.Requests) })
		if len(top) > n {
			top, least = top[:n], top[n].Requests+1
		}
	}
	return top
}
