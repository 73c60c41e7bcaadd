package linkdb

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Place is a key, and the shard in which to look for it.
type Place struct {
	Key   link.Key
	Shard store.DB
}

// RoutePlace returns where the route of key belongs.
func RoutePlace(s *store.Store, key link.Key) Place {
	shards := s.Shards()
	return Place{Key: key, Shard: shards[link.Shard(key.Hash(), len(shards))]}
}

// Route says which group has a key.
type Route struct {
	Place
	GroupID int64
}

// Claim is the outcome of claiming a route.
type Claim uint8

// A route is new, so that no link can have it; or it may have been the group's
// already, and then only the links table can tell; or it is another group's.
const (
	ClaimedNew Claim = iota
	ClaimedAgain
	Lost
)

// ClaimRoutes adds the routes that do not exist yet, in one transaction, and
// returns the outcome of each. All must belong on one server.
func ClaimRoutes(ctx context.Context, routes []Route) ([]Claim, error) {
	// One order for every writer, so that none can deadlock with another.
	order := make([]int, len(routes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &routes[i], &routes[j]
		return cmp.Or(cmp.Compare(a.Shard.Index, b.Shard.Index), cmp.Compare(a.Key.DomainID, b.Key.DomainID), strings.Compare(a.Key.Code, b.Key.Code))
	})
	byShard := runs(order, func(i int) int { return routes[i].Shard.Index })
	claims := make([]Claim, len(routes))
	err := routes[0].Shard.Tx(ctx, func(tx store.DB) (err error) {
		added := make([][]uint64, len(byShard))
		for n, some := range byShard {
			if added[n], err = claimInShard(ctx, tx.With(routes[some[0]].Shard), routes, some, claims); err != nil {
				return err
			}
		}
		for n, some := range byShard {
			if err := LogRoutes(ctx, tx.With(routes[some[0]].Shard), added[n]); err != nil {
				return err
			}
		}
		return nil
	})
	return claims, err
}

// claimInShard sets claims[i] for each i in some, and returns the hashes of at
// least the routes that it added.
func claimInShard(ctx context.Context, tx store.DB, routes []Route, some []int, claims []Claim) (hashes []uint64, err error) {
	values := make([]any, 0, 3*len(some))
	for _, i := range some {
		values = append(values, routes[i].Key.DomainID, routes[i].Key.Code, routes[i].GroupID)
		hashes = append(hashes, routes[i].Key.Hash())
		claims[i] = ClaimedNew
	}
	added, err := tx.Insert(ctx, "routes", "domain_id, code, group_id", values, tx.KeepExisting("group_id"))
	if err != nil || int(added) == len(some) {
		return hashes, err
	}
	places := make([]Place, len(some))
	for n, i := range some {
		places[n] = Place{Key: routes[i].Key, Shard: tx}
	}
	owners, err := Owners(ctx, places)
	if err != nil {
		return nil, err
	}
	for n, i := range some {
		if claims[i] = ClaimedAgain; owners[n] != routes[i].GroupID {
			claims[i] = Lost
		}
	}
	if added == 0 {
		return nil, nil
	}
	return hashes, nil
}

// runs cuts a slice wherever its key changes.
func runs[T any](items []T, key func(T) int) (all [][]T) {
	for len(items) > 0 {
		n := 1
		for n < len(items) && key(items[n]) == key(items[0]) {
			n++
		}
		all, items = append(all, items[:n]), items[n:]
	}
	return all
}

// Owners returns the group of each key's route, or zero where there is no
// route. All places must be on one server.
func Owners(ctx context.Context, places []Place) ([]int64, error) {
	return lookUp(ctx, places, func(some []Place, owners map[link.Key]int64) error {
		query, args := union("SELECT domain_id, code, group_id FROM $.routes", some)
		return some[0].Shard.Each(ctx, func(rows *sqlx.Rows) error {
			var key link.Key
			var group int64
			err := rows.Scan(&key.DomainID, &key.Code, &group)
			owners[key] = group
			return err
		}, query, args...)
	})
}

// Find returns the link with each key, without its counts, or nil where there
// is none. All places must be on one server.
func Find(ctx context.Context, places []Place) ([]*link.Link, error) {
	return lookUp(ctx, places, func(some []Place, found map[link.Key]*link.Link) error {
		query, args := union(selectLink+" FROM $.links l", some)
		links, err := queryLinks(ctx, some[0].Shard, false, query, args...)
		for i := range links {
			found[links[i].Key] = &links[i]
		}
		return err
	})
}

// lookUp returns what read finds, in the order of places. A key counts as missing
// only on a server that is still the primary and has lost nothing.
func lookUp[T any](ctx context.Context, places []Place, read func(some []Place, found map[link.Key]T) error) ([]T, error) {
	if len(places) == 0 {
		return nil, nil
	}
	vouch, found := places[0].Shard.Witness(), map[link.Key]T{}
	for some := range slices.Chunk(places, maxPlaces) {
		if err := read(some, found); err != nil {
			return nil, err
		}
	}
	ordered, missing := make([]T, len(places)), false
	for i, place := range places {
		value, ok := found[place.Key]
		ordered[i], missing = value, missing || !ok
	}
	if !missing {
		return ordered, nil
	}
	if err := vouch(ctx); err != nil {
		return nil, err
	}
	return ordered, nil
}

// maxPlaces keeps a union within SQLite's limit of 500 parts.
const maxPlaces = 500

// union makes one query for keys in several shards and domains of a server.
func union(selectFrom string, places []Place) (query string, args []any) {
	type part struct {
		shard  int
		domain int64
	}
	parts := map[part][]Place{}
	for _, place := range places {
		p := part{place.Shard.Index, place.Key.DomainID}
		parts[p] = append(parts[p], place)
	}
	var selects []string
	for some := range maps.Values(parts) {
		selects = append(selects, some[0].Shard.Qualify(selectFrom)+" WHERE domain_id = ? AND code IN (?"+strings.Repeat(",?", len(some)-1)+")")
		args = append(args, some[0].Key.DomainID)
		for _, place := range some {
			args = append(args, place.Key.Code)
		}
	}
	return strings.Join(selects, " UNION ALL "), args
}
