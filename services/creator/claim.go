package creator

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Bounds on the search for one link's code: how many proposals reach the
// database, and how many the filter may turn down before each of those.
const (
	maxDraws = 32
	maxSkips = 2000
)

// claim leaves every item ready, refused or done.
func (s *Service) claim(ctx context.Context, items []*item) error {
	for {
		if err := s.check(ctx, at(items, unchecked)); err != nil {
			return err
		}
		if err := s.propose(ctx, items); err != nil {
			return err
		}
		todo := at(items, unclaimed)
		if len(todo) == 0 {
			return nil
		}
		if err := s.claimRoutes(ctx, todo); err != nil {
			return err
		}
	}
}

// propose gives each unclaimed item a code that no other item has. Custom codes
// go first, so that a generated one never takes theirs.
func (s *Service) propose(ctx context.Context, items []*item) error {
	used := make(map[link.Key]bool, len(items))
	for _, it := range items {
		if it.stage == ready || (it.stage == unclaimed && it.custom) {
			if used[it.link.Key] {
				it.lose()
			}
			used[it.link.Key] = true
		}
	}
	for _, it := range items {
		if it.stage == unclaimed && !it.custom {
			if err := s.draw(ctx, it, used); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) draw(ctx context.Context, it *item, used map[link.Key]bool) error {
	if it.draws > 0 {
		s.collisions.WithLabelValues("database").Inc()
	}
	for skips := 0; skips < maxSkips && it.draws < maxDraws; skips++ {
		code, err := s.codes.propose(ctx, &it.group, it.domain, it.link.URL, it.draws+skips > 0)
		if err != nil {
			return err
		}
		if s.cfg.Avoid.In(code) {
			continue
		}
		if it.name(code); !used[it.link.Key] && !link.Reserved(code) && !s.probablyTaken(it.link.Key) {
			used[it.link.Key] = true
			it.draws++
			return nil
		}
		s.collisions.WithLabelValues("filter").Inc()
	}
	it.fail(problem.New(problem.Conflict, "code_space_full",
		"nearly every code of {length} characters is taken on {host}; raise the group's code_length", it.group.CodeLength, it.domain.Host))
	return nil
}

func (s *Service) probablyTaken(key link.Key) bool {
	return s.cfg.Follower.Check(key, key.Hash()) == changelog.Probable
}

func (s *Service) claimRoutes(ctx context.Context, items []*item) error {
	type claimant struct {
		*item
		route linkdb.Route
	}
	all := make([]claimant, len(items))
	for i, it := range items {
		all[i] = claimant{it, linkdb.Route{Place: linkdb.RoutePlace(s.cfg.Store, it.link.Key), GroupID: it.group.ID}}
	}
	var servers errgroup.Group
	for _, some := range groupBy(all, func(c claimant) *store.Server { return c.route.Shard.Server }) {
		servers.Go(func() error {
			routes := make([]linkdb.Route, len(some))
			for i, c := range some {
				routes[i] = c.route
			}
			claims, err := s.commits.claim(ctx, routes)
			for i := 0; err == nil && i < len(some); i++ {
				some[i].claimed(claims[i])
			}
			return err
		})
	}
	return servers.Wait()
}

func (it *item) claimed(claim linkdb.Claim) {
	switch claim {
	case linkdb.ClaimedNew:
		it.stage = ready
	case linkdb.ClaimedAgain:
		it.stage = unchecked
	case linkdb.Lost:
		it.lose()
	}
}

// check looks for links that already have the routes of items. That only saves
// a failed insert: the links table's unique key has the last word.
func (s *Service) check(ctx context.Context, items []*item) error {
	for _, some := range byGroup(items) {
		shard := s.cfg.Store.Shard(some[0].group.Shard)
		places := make([]linkdb.Place, len(some))
		for i, it := range some {
			places[i] = linkdb.Place{Key: it.link.Key, Shard: shard}
		}
		holders, err := linkdb.Find(ctx, places)
		if err != nil {
			return err
		}
		for i, it := range some {
			if it.stage = ready; holders[i] != nil {
				it.lose()
			}
		}
	}
	return nil
}
