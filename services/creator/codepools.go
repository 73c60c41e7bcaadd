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
	// stockLife is no longer than a request may take between its two commits, so
	// that a shard which is restored loses no more routes than it could anyway.
	stockLife = 2 * time.Second
	maxLot    = 1024
	// leastStockedLength leaves so many codes that unused ones are no loss.
	leastStockedLength = 7
)

// stock claims routes ahead for groups that get many small requests. A shared
// commit costs three statements for each shard that it touches, however few its
// routes, and that is most of what a single link costs the database.
//
// A code that lapses here is a route with no link, as after a crash.
type stock struct {
	claim   func(context.Context, []*item) error
	now     func() time.Time
	refills *coalesce.Runner[*shelf, *shelf]

	mu sync.Mutex // guards the fields below, and those of each shelf
	// shelves has the kinds that were asked for since turned, and older those
	// of the stockLife before.
	shelves, older map[kind]*shelf
	turned         time.Time
}

// kind is all that a generated code and its route depend on.
type kind struct {
	groupID, domainID int64
	strategy          link.Strategy
	length            int
}

type shelf struct {
	group     link.Group
	domain    *link.Domain
	codes     []stockedCode // oldest first
	asked     int           // halved at each turn
	refilling bool
}

type stockedCode struct {
	code   string
	lapses time.Time
}

// lot is how many codes to claim at once: at most half a second's worth.
func (s *shelf) lot() int { return min(s.asked/8, maxLot) }

func newStock(claim func(context.Context, []*item) error, now func() time.Time) *stock {
	s := &stock{claim: claim, now: now}
	s.refills = coalesce.New(coalesce.Options{MaxSize: 1, MaxQueued: 64, Timeout: stockLife}, s.refill)
	return s
}

// supply makes those items ready for which it has a code. It never waits.
func (s *stock) supply(items []*item) {
	for _, it := range items {
		arbitrary := it.group.Strategy == link.Snowflake || it.group.Strategy == link.Random
		if it.stage == unclaimed && !it.custom && arbitrary && it.group.CodeLength >= leastStockedLength {
			s.take(it)
		}
	}
}

func (s *stock) take(it *item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	sh := s.shelfFor(it, now)
	for len(sh.codes) > 0 && it.stage != ready {
		if next := sh.codes[0]; now.Before(next.lapses) {
			it.name(next.code)
			it.stage = ready
		}
		sh.codes = sh.codes[1:]
	}
	if sh.asked++; sh.lot() > maxShared && len(sh.codes) < sh.lot()/2 && !sh.refilling {
		sh.refilling = s.refills.Send(sh)
	}
}

func (s *stock) shelfFor(it *item, now time.Time) *shelf {
	if age := now.Sub(s.turned); age > 2*stockLife {
		s.shelves, s.older, s.turned = map[kind]*shelf{}, nil, now
	} else if age > stockLife {
		s.shelves, s.older, s.turned = map[kind]*shelf{}, s.shelves, now
	}
	k := kind{it.group.ID, it.domain.ID, it.group.Strategy, it.group.CodeLength}
	sh := s.shelves[k]
	if sh == nil {
		if sh = s.older[k]; sh == nil {
			sh = &shelf{group: it.group, domain: it.domain}
		}
		sh.asked /= 2
		s.shelves[k] = sh
	}
	return sh
}

// refill passes over a failure: requests then claim for themselves, and report it.
func (s *stock) refill(ctx context.Context, one []*shelf) ([]*shelf, error) {
	sh := one[0]
	s.mu.Lock()
	items, lapses := make([]*item, sh.lot()), s.now().Add(stockLife)
	s.mu.Unlock()
	for i := range items {
		items[i] = &item{group: sh.group, domain: sh.domain}
	}
	_ = s.claim(ctx, items)
	items = slices.DeleteFunc(items, func(it *item) bool { return it.stage != ready })
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, it := range items {
		sh.codes = append(sh.codes, stockedCode{it.link.Code, lapses})
	}
	sh.refilling = false
	return one, nil
}
