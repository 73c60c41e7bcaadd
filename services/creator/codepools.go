package creator

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
)

const (
	// poolLife is no longer than a request may take between its two commits, so
	// that a shard which is restored loses no more routes than it could anyway.
	poolLife  = 2 * time.Second
	maxRefill = 1024
	// leastPooledLength leaves so many codes that unused ones are no loss.
	leastPooledLength = 7
)

// codePools claims routes ahead for groups that get many small requests. A shared
// commit costs three statements for each shard that it touches, however few its
// routes, and that is most of what a single link costs the database.
//
// A code that lapses here is a route with no link, as after a crash.
type codePools struct {
	claim   func(context.Context, []*item) error
	now     func() time.Time
	refills *coalesce.Runner[*codePool, *codePool]

	mu sync.Mutex // guards the fields below, and those of each codePool
	// current has the kinds that were asked for since turned, and older those
	// of the poolLife before.
	current, older map[kind]*codePool
	turned         time.Time
}

// kind is all that a generated code and its route depend on.
type kind struct {
	groupID, domainID int64
	strategy          link.Strategy
	length            int
}

type codePool struct {
	group     link.Group
	domain    *link.Domain
	codes     []pooledCode // oldest first
	asked     int          // halved at each turn
	refilling bool
}

type pooledCode struct {
	code   string
	lapses time.Time
}

// refillSize is how many codes to claim at once: at most half a second's worth.
func (s *codePool) refillSize() int { return min(s.asked/8, maxRefill) }

func newCodePools(claim func(context.Context, []*item) error, now func() time.Time) *codePools {
	s := &codePools{claim: claim, now: now}
	s.refills = coalesce.New(coalesce.Options{MaxSize: 1, MaxQueued: 64, Timeout: poolLife}, s.refill)
	return s
}

// supply makes those items ready for which it has a code. It never waits.
func (s *codePools) supply(items []*item) {
	for _, it := range items {
		arbitrary := it.group.Strategy == link.Snowflake || it.group.Strategy == link.Random
		if it.stage == unclaimed && !it.custom && arbitrary && it.group.CodeLength >= leastPooledLength {
			s.take(it)
		}
	}
}

func (s *codePools) take(it *item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	pool := s.poolFor(it, now)
	for len(pool.codes) > 0 && it.stage != ready {
		if next := pool.codes[0]; now.Before(next.lapses) {
			it.name(next.code)
			it.stage = ready
		}
		pool.codes = pool.codes[1:]
	}
	if pool.asked++; pool.refillSize() > maxShared && len(pool.codes) < pool.refillSize()/2 && !pool.refilling {
		pool.refilling = s.refills.Send(pool)
	}
}

func (s *codePools) poolFor(it *item, now time.Time) *codePool {
	if age := now.Sub(s.turned); age > 2*poolLife {
		s.current, s.older, s.turned = map[kind]*codePool{}, nil, now
	} else if age > poolLife {
		s.current, s.older, s.turned = map[kind]*codePool{}, s.current, now
	}
	k := kind{it.group.ID, it.domain.ID, it.group.Strategy, it.group.CodeLength}
	pool := s.current[k]
	if pool == nil {
		if pool = s.older[k]; pool == nil {
			pool = &codePool{group: it.group, domain: it.domain}
		}
		pool.asked /= 2
		s.current[k] = pool
	}
	return pool
}

// refill passes over a failure: requests then claim for themselves, and report it.
func (s *codePools) refill(ctx context.Context, one []*codePool) ([]*codePool, error) {
	pool := one[0]
	s.mu.Lock()
	items, lapses := make([]*item, pool.refillSize()), s.now().Add(poolLife)
	s.mu.Unlock()
	for i := range items {
		items[i] = &item{group: pool.group, domain: pool.domain}
	}
	_ = s.claim(ctx, items)
	items = slices.DeleteFunc(items, func(it *item) bool { return it.stage != ready })
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, it := range items {
		pool.codes = append(pool.codes, pooledCode{it.link.Code, lapses})
	}
	pool.refilling = false
	return one, nil
}
