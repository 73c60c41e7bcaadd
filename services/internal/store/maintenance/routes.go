package maintenance

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// routesAtOnce bounds a look-up, and a row of the route log.
const routesAtOnce = 2000

// route is what the tables of routes and of links have in common.
type route struct {
	link.Key
	group int64
}

func (r route) String() string {
	return fmt.Sprintf("code %q of domain %d (group %d)", r.Code, r.DomainID, r.group)
}

// eachRoute visits the rows of "routes" or "links".
func eachRoute(ctx context.Context, db store.DB, table string, visit func(route) error) error {
	return db.Each(ctx, func(rows *sqlx.Rows) error {
		r, err := scanRoute(rows)
		if err != nil {
			return err
		}
		return visit(r)
	}, "SELECT domain_id, code, group_id FROM $."+table)
}

func scanRoute(rows *sqlx.Rows) (r route, err error) {
	err = rows.Scan(&r.DomainID, &r.Code, &r.group)
	return r, err
}

// pairing looks up the rows of one table in its counterpart: links among the
// routes, or routes among the links.
type pairing struct {
	from, in string
	// shardOf returns where a row's counterpart belongs, or false to pass over it.
	shardOf func(route) (int, bool)
	// missing gets the rows that have no counterpart in a shard.
	missing func(store.DB, []route) error
	// conflict gets a row whose counterpart is another group's.
	conflict func(r route, other int64)
}

// run returns how many rows it read.
func (p pairing) run(ctx context.Context, s *store.Store) (count int64, err error) {
	type place struct {
		shard  int
		domain int64
	}
	waiting, size := map[place][]route{}, 0
	flush := func() error {
		for at, routes := range waiting {
			if err := p.lookUp(ctx, s.Shard(at.shard), routes); err != nil {
				return err
			}
		}
		clear(waiting)
		size = 0
		return nil
	}
	add := func(r route) error {
		count++
		if shard, ok := p.shardOf(r); ok {
			at := place{shard, r.DomainID}
			waiting[at] = append(waiting[at], r)
		}
		if size++; size < routesAtOnce {
			return nil
		}
		return flush()
	}
	for _, shard := range s.Shards() {
		if err := snapshot(ctx, shard, func(tx store.DB) error { return eachRoute(ctx, tx, p.from, add) }); err != nil {
			return count, fmt.Errorf("the %s of %s: %w", p.from, shard, err)
		}
	}
	return count, flush()
}

// lookUp takes routes of one domain.
func (p pairing) lookUp(ctx context.Context, shard store.DB, routes []route) error {
	codes := make([]string, len(routes))
	for i, r := range routes {
		codes[i] = r.Code
	}
	list, args := store.In(codes)
	groups := map[link.Key]int64{}
	err := shard.Each(ctx, func(rows *sqlx.Rows) error {
		r, err := scanRoute(rows)
		groups[r.Key] = r.group
		return err
	}, "SELECT domain_id, code, group_id FROM $."+p.in+" WHERE code IN "+list+" AND domain_id = ?", append(args, routes[0].DomainID)...)
	if err != nil {
		return fmt.Errorf("the %s of %s: %w", p.in, shard, err)
	}
	var missing []route
	for _, r := range routes {
		if group, found := groups[r.Key]; !found {
			missing = append(missing, r)
		} else if group != r.group {
			p.conflict(r, group)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return p.missing(shard, missing)
}

func linksAmongRoutes(s *store.Store, report *Report, missing func(store.DB, []route) error) pairing {
	return pairing{
		from: "links", in: "routes", missing: missing,
		shardOf:  func(r route) (int, bool) { return link.Shard(r.Hash(), len(s.Shards())), true },
		conflict: func(r route, other int64) { report.add("the link with %s is hidden by a route to group %d", r, other) },
	}
}

// routesAmongLinks leaves conflicts to linksAmongRoutes, which sees them all.
func routesAmongLinks(groups map[int64]int, missing func(store.DB, []route) error) pairing {
	return pairing{
		from: "routes", in: "links", missing: missing,
		shardOf: func(r route) (int, bool) {
			shard, ok := groups[r.group]
			return shard, ok
		},
		conflict: func(route, int64) {},
	}
}

// groupShards returns the shard of every group.
func groupShards(ctx context.Context, s *store.Store) (map[int64]int, error) {
	groups := map[int64]int{}
	err := s.Control().Each(ctx, func(rows *sqlx.Rows) error {
		var id int64
		var shard int
		err := rows.Scan(&id, &shard)
		groups[id] = shard
		return err
	}, "SELECT id, shard FROM $.link_groups WHERE shard >= 0 AND shard < ?", len(s.Shards()))
	return groups, err
}
