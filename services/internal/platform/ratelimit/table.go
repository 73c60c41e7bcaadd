package ratelimit

import (
	"hash/maphash"
	"sync"
	"time"
)

// A table has sets*ways slots of 24 bytes: 3 MB, however many keys it sees.
const (
	sets = 1 << 14
	ways = 8
)

// table holds the counts of one process. A key lives in one small set. A new
// key takes the slot that is nearest to having its whole allowance back, so a
// crowd of one-time visitors cannot make it forget an offender.
type table struct {
	seed maphash.Seed
	sets [sets]set
}

type set struct {
	mu    sync.Mutex // guards slots
	slots [ways]slot
}

type slot struct {
	id    uint64
	whole time.Duration // when the allowance is whole again
	held  time.Duration // until when Redis refuses the key
}

func newTable() *table { return &table{seed: maphash.MakeSeed()} }

func (t *table) id(rule Rule, key string) uint64 {
	return maphash.Comparable(t.seed, [2]string{rule.Name, key})
}

// with calls fn on the slot of id, which it makes if need be.
func (t *table) with(id uint64, fn func(*slot)) {
	s := &t.sets[id%sets]
	s.mu.Lock()
	defer s.mu.Unlock()
	idlest := &s.slots[0]
	for i := range s.slots {
		candidate := &s.slots[i]
		if candidate.id == id {
			fn(candidate)
			return
		}
		if max(candidate.whole, candidate.held) < max(idlest.whole, idlest.held) {
			idlest = candidate
		}
	}
	*idlest = slot{id: id}
	fn(idlest)
}

// spend returns how long to wait, or zero or less if it granted the call.
func (t *table) spend(id uint64, rule Rule, now time.Duration) (wait time.Duration) {
	t.with(id, func(s *slot) {
		whole := max(s.whole, now) + rule.Every
		if wait = max(s.held-now, whole-now-time.Duration(rule.Burst)*rule.Every); wait <= 0 {
			s.whole = whole
		}
	})
	return wait
}

// hold takes back the call just granted, and refuses the key until a time.
func (t *table) hold(id uint64, rule Rule, until time.Duration) {
	t.with(id, func(s *slot) { s.whole, s.held = s.whole-rule.Every, until })
}

func (t *table) refund(id uint64, rule Rule) {
	t.with(id, func(s *slot) { s.whole, s.held = s.whole-rule.Every, 0 })
}
