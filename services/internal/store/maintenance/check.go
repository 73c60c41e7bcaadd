package maintenance

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

const maxFindings = 100

// Report is what Check or Recover found.
type Report struct {
	Links, Routes int64
	// Unused counts routes that lead to no link. A create that was cut short
	// leaves one, and a burst of creates some more, so they are no fault.
	Unused int64
	// Faults counts what is wrong, and Findings describes the first hundred.
	Faults   int64
	Findings []string
}

func (r *Report) add(format string, args ...any) {
	if r.Faults++; r.Faults <= maxFindings {
		r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
	}
}

// Check verifies that routes, links and totals agree. It changes nothing, and
// work that goes on meanwhile causes no false finding: a route commits before
// its link, and a group before both.
func Check(ctx context.Context, s *store.Store) (report Report, err error) {
	report.Links, err = linksAmongRoutes(s, &report, func(_ store.DB, links []route) error {
		for _, r := range links {
			report.add("the link with %s has no route", r)
		}
		return nil
	}).run(ctx, s)
	if err != nil {
		return report, err
	}
	groups, err := groupShards(ctx, s)
	if err != nil {
		return report, err
	}
	report.Routes, err = routesAmongLinks(groups, func(_ store.DB, routes []route) error {
		report.Unused += int64(len(routes))
		return nil
	}).run(ctx, s)
	if err != nil {
		return report, err
	}
	for _, shard := range s.Shards() {
		for _, check := range []func(context.Context, store.DB, *Report) error{checkRouteLog, checkCounts, checkOwners(s), checkDeletions(s)} {
			if err := check(ctx, shard, &report); err != nil {
				return report, fmt.Errorf("check %s: %w", shard, err)
			}
		}
	}
	return report, nil
}

func checkRouteLog(ctx context.Context, shard store.DB, report *Report) error {
	whole, err := routeLogIsWhole(ctx, shard)
	if err == nil && !whole {
		report.add("the route log of shard %d does not list its routes", shard.Index)
	}
	return err
}

func checkCounts(ctx context.Context, shard store.DB, report *Report) error {
	return snapshot(ctx, shard, func(tx store.DB) error {
		var uncounted []int64
		err := tx.Select(ctx, &uncounted, `SELECT DISTINCT l.group_id FROM $.links l
			LEFT JOIN $.link_counts c ON c.group_id = l.group_id AND c.link_id = l.id WHERE c.link_id IS NULL`)
		if err != nil {
			return err
		}
		for _, group := range uncounted {
			report.add("group %d has links with no click counter", group)
		}
		findings, err := clickdb.Verify(ctx, tx)
		for _, finding := range findings {
			report.add("%s", finding)
		}
		return err
	})
}

// checkOwners finds links whose group or domain the control schema lacks,
// which means that it is older than the shard.
func checkOwners(s *store.Store) func(context.Context, store.DB, *Report) error {
	return func(ctx context.Context, shard store.DB, report *Report) error {
		for _, owner := range []struct{ kind, known string }{
			{"group", fmt.Sprint("SELECT id FROM $.link_groups WHERE shard = ", shard.Index)},
			{"domain", "SELECT id FROM $.domains"},
		} {
			var used, known []int64
			if err := shard.Select(ctx, &used, "SELECT DISTINCT "+owner.kind+"_id FROM $.links"); err != nil {
				return err
			}
			if err := s.Control().Select(ctx, &known, owner.known); err != nil {
				return err
			}
			for _, id := range without(used, known) {
				report.add("shard %d has links of %s %d, which the control schema does not have there", shard.Index, owner.kind, id)
			}
		}
		return nil
	}
}

func without(ids, known []int64) (rest []int64) {
	set := make(map[int64]bool, len(known))
	for _, id := range known {
		set[id] = true
	}
	for _, id := range ids {
		if !set[id] {
			rest = append(rest, id)
		}
	}
	return rest
}
