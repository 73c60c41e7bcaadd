package links

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// scanRows is how many links a Scanner reads and holds at a time.
const scanRows = 2000

// Scanner reads all the links that pass a filter, in no particular order.
type Scanner struct {
	service *Service
	filter  linkdb.Filter
	scope   linkdb.Scope  // its Shards are those still to be read
	after   linkdb.Cursor // in the first of them

	links  []link.Link // read and not yet returned, by group
	groups map[int64]link.Group
}

// Scan checks a filter, and that every shard answers, and returns its Scanner.
func (s *Service) Scan(ctx context.Context, actor account.Actor, f Filter) (*Scanner, error) {
	scope, filter, err := s.resolve(ctx, s.directory.Current(), actor, f)
	if err != nil {
		return nil, err
	}
	return &Scanner{service: s, scope: scope, filter: filter}, store.Reach(ctx, scope.Shards)
}

// Next returns some links of one group, or none at the end.
func (s *Scanner) Next(ctx context.Context) ([]link.Link, link.Group, error) {
	for len(s.links) == 0 {
		if len(s.scope.Shards) == 0 {
			return nil, link.Group{}, nil
		}
		if err := s.read(ctx); err != nil {
			return nil, link.Group{}, err
		}
	}
	groupID, n := s.links[0].GroupID, 1
	for n < len(s.links) && s.links[n].GroupID == groupID {
		n++
	}
	some := s.links[:n]
	s.links = s.links[n:]
	return some, s.groups[groupID], nil
}

func (s *Scanner) read(ctx context.Context) error {
	var next linkdb.Cursor
	// By its number, because a shard may move during a long export.
	shard := s.service.store.Shard(s.scope.Shards[0].Index).Replica()
	parts, err := store.Gather(ctx, []store.DB{shard}, func(ctx context.Context, shard store.DB) (links []link.Link, err error) {
		links, next, err = linkdb.Walk(ctx, shard, s.scope, s.filter, s.after, scanRows)
		return links, err
	})
	if err != nil {
		return err
	}
	links := slices.Concat(parts...)
	if s.groups, err = s.service.GroupsOf(ctx, links); err != nil {
		return err
	}
	for i := range links {
		s.service.directory.Current().Name(&links[i])
	}
	slices.SortStableFunc(links, func(a, b link.Link) int { return cmp.Compare(a.GroupID, b.GroupID) })
	if s.links, s.after = links, next; next == (linkdb.Cursor{}) {
		s.scope.Shards = s.scope.Shards[1:]
	}
	return nil
}
