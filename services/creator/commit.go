package creator

import (
	"context"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// maxShared is the size of the largest request that shares commits with
// others. Larger ones commit alone, so that none waits behind them.
const maxShared = 16

// committer lets concurrent requests share their two commits. Each server has
// its own queues, so one that is slow holds up no other.
type committer struct {
	claims  []*coalesce.Runner[[]linkdb.Route, []linkdb.Claim]
	inserts []*coalesce.Runner[insertion, struct{}]
}

type insertion struct {
	shard store.DB
	links []linkdb.New
}

func newCommitter(s *store.Store) *committer {
	c := &committer{}
	options := coalesce.Options{MaxSize: 256, MaxQueued: 20_000, Timeout: stepTimeout}
	for range s.Servers() {
		c.claims = append(c.claims, coalesce.New(options, claimTogether))
		c.inserts = append(c.inserts, coalesce.New(options, insertTogether))
	}
	return c
}

// claim takes routes that belong on one server.
func (c *committer) claim(ctx context.Context, routes []linkdb.Route) ([]linkdb.Claim, error) {
	if len(routes) > maxShared {
		return linkdb.ClaimRoutes(ctx, routes)
	}
	claims, err := c.claims[routes[0].Shard.Server.Index].Do(ctx, routes)
	return claims, waitError(ctx, err)
}

func claimTogether(ctx context.Context, requests [][]linkdb.Route) ([][]linkdb.Claim, error) {
	claims, err := linkdb.ClaimRoutes(ctx, slices.Concat(requests...))
	if err != nil {
		return nil, err
	}
	answers := make([][]linkdb.Claim, len(requests))
	for i, request := range requests {
		answers[i], claims = claims[:len(request)], claims[len(request):]
	}
	return answers, nil
}

// insert stores links in a shared commit. A duplicate may be another request's.
func (c *committer) insert(ctx context.Context, shard store.DB, links []linkdb.New) error {
	_, err := c.inserts[shard.Server.Index].Do(ctx, insertion{shard, links})
	return waitError(ctx, err)
}

func insertTogether(ctx context.Context, requests []insertion) ([]struct{}, error) {
	byShard := map[int]insertion{}
	for _, request := range requests {
		byShard[request.shard.Index] = insertion{request.shard, append(byShard[request.shard.Index].links, request.links...)}
	}
	return make([]struct{}, len(requests)), requests[0].shard.Tx(ctx, func(tx store.DB) error {
		for _, index := range slices.Sorted(maps.Keys(byShard)) {
			if err := linkdb.Insert(ctx, tx.With(byShard[index].shard), byShard[index].links); err != nil {
				return err
			}
		}
		return nil
	})
}

// waitError reports a full queue or a wait that ran out as an outage.
func waitError(ctx context.Context, err error) error {
	if err != nil && (err == coalesce.ErrFull || err == ctx.Err()) { //nolint:errorlint // the Runner's own errors are never wrapped
		return problem.Outage("the database", err)
	}
	return err
}
