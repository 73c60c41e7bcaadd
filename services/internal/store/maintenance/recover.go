package maintenance

import (
	"context"
	"fmt"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Repairs is what Recover did.
type Repairs struct {
	// Routes were made for links that had none.
	Routes int64
	// Retired codes had a route and no link, and now count as deleted.
	Retired int64
}

// Recover makes the shards agree again after some were put back to an earlier
// state, and ends the hold on them. lost is how far back the control schema was
// put; it matters only if no process noticed. Running it twice does no harm.
func Recover(ctx context.Context, s *store.Store, lost time.Duration) (done Repairs, err error) {
	noticed, err := s.ControlLoss(ctx)
	if err != nil {
		return done, err
	}
	if lost = max(lost, noticed); lost > 0 {
		lost += clockError
	}
	if err := s.Change(ctx, func(tx store.DB) error { return noteLoss(ctx, tx, lost) }); err != nil {
		return done, err
	}
	_, err = linksAmongRoutes(s, new(Report), func(shard store.DB, routes []route) error {
		done.Routes += int64(len(routes))
		return shard.Tx(ctx, func(tx store.DB) error { return addRoutes(ctx, tx, routes) })
	}).run(ctx, s)
	if err != nil {
		return done, err
	}
	groups, err := groupShards(ctx, s)
	if err != nil {
		return done, err
	}
	_, err = routesAmongLinks(groups, func(shard store.DB, routes []route) error {
		done.Retired += int64(len(routes))
		return retire(ctx, s, shard, routes)
	}).run(ctx, s)
	if err != nil {
		return done, err
	}
	if err := groupdb.Reconcile(ctx, s); err != nil {
		return done, err
	}
	for _, shard := range s.Shards() {
		if err := renewLogs(ctx, shard); err != nil {
			return done, fmt.Errorf("renew the change log of %s: %w", shard, err)
		}
	}
	return done, s.Release(ctx)
}

// retire gives routes a purged link each. A route alone would let its group
// take the code again, and the lost link may be in somebody's inbox.
func retire(ctx context.Context, s *store.Store, shard store.DB, routes []route) error {
	first, err := store.Next(ctx, s.Control(), linkCounter, int64(len(routes)))
	if err != nil {
		return err
	}
	now, links := time.Now().UnixMilli(), make([]linkdb.New, len(routes))
	for i, r := range routes {
		links[i].Link = &link.Link{
			ID: first + int64(i), GroupID: r.group, DomainID: r.DomainID, Code: r.Code, Key: r.Key,
			Life: link.Purged, Version: 1, CreatedAt: now, UpdatedAt: now,
		}
	}
	err = shard.Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, links) })
	if store.IsDuplicate(err) {
		return fmt.Errorf("links are being created: stop the creators and run this again: %w", err)
	}
	return err
}

func renewLogs(ctx context.Context, shard store.DB) error {
	whole, err := routeLogIsWhole(ctx, shard)
	if err != nil {
		return err
	}
	if whole {
		return renewEpoch(ctx, shard)
	}
	return rebuildRouteLog(ctx, shard)
}
