package maintenance

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// addRoutes inserts routes and logs them. It leaves alone any that exist.
func addRoutes(ctx context.Context, tx store.DB, routes []route) error {
	slices.SortFunc(routes, func(a, b route) int { return cmp.Or(cmp.Compare(a.DomainID, b.DomainID), cmp.Compare(a.Code, b.Code)) })
	var values []any
	var hashes []uint64
	for _, r := range routes {
		values, hashes = append(values, r.DomainID, r.Code, r.group), append(hashes, r.Hash())
	}
	if _, err := tx.Insert(ctx, "routes", "domain_id, code, group_id", values, tx.KeepExisting("group_id")); err != nil {
		return err
	}
	return logRoutes(ctx, tx, hashes)
}

func logRoutes(ctx context.Context, tx store.DB, hashes []uint64) error {
	for some := range slices.Chunk(hashes, routesAtOnce) {
		if err := linkdb.LogRoutes(ctx, tx, some); err != nil {
			return err
		}
	}
	return nil
}

// renewEpoch tells every node that what it knows of the shard is void.
func renewEpoch(ctx context.Context, shard store.DB) error {
	_, err := shard.Exec(ctx, "UPDATE $.log_heads SET epoch = ?", store.NewEpoch())
	return err
}

// rebuildRouteLog locks the log first, so a route that is being added meanwhile
// is either seen here or logged afterwards.
func rebuildRouteLog(ctx context.Context, shard store.DB) error {
	return shard.Tx(ctx, func(tx store.DB) error {
		if err := renewEpoch(ctx, tx); err != nil {
			return err
		}
		for _, statement := range []string{"UPDATE $.log_heads SET position = 0 WHERE log = 'routes'", "DELETE FROM $.route_log"} {
			if _, err := tx.Exec(ctx, statement); err != nil {
				return err
			}
		}
		var hashes []uint64
		err := eachRoute(ctx, tx, "routes", func(r route) error {
			hashes = append(hashes, r.Hash())
			return nil
		})
		if err != nil {
			return err
		}
		return logRoutes(ctx, tx, hashes)
	})
}

// routeLogIsWhole reports whether the log has no gap and lists every route. It
// may list more, which only costs the Bloom filter a little.
func routeLogIsWhole(ctx context.Context, shard store.DB) (whole bool, err error) {
	err = snapshot(ctx, shard, func(tx store.DB) (err error) {
		var logged []uint64
		if logged, whole, err = readRouteLog(ctx, tx); err != nil || !whole {
			return err
		}
		slices.Sort(logged)
		return eachRoute(ctx, tx, "routes", func(r route) error {
			_, found := slices.BinarySearch(logged, r.Hash())
			whole = whole && found
			return nil
		})
	})
	return whole, err
}

func readRouteLog(ctx context.Context, tx store.DB) (hashes []uint64, gapless bool, err error) {
	var head int
	if err := tx.Get(ctx, &head, "SELECT position FROM $.log_heads WHERE log = 'routes'"); err != nil {
		return nil, false, err
	}
	gapless = true
	err = tx.Each(ctx, func(rows *sqlx.Rows) error {
		var position int
		var packed []byte
		err := rows.Scan(&position, &packed)
		for ; len(packed) >= 8; packed = packed[8:] {
			hashes = append(hashes, binary.LittleEndian.Uint64(packed))
		}
		gapless = gapless && position == len(hashes)
		return err
	}, "SELECT position, hashes FROM $.route_log ORDER BY position")
	return hashes, gapless && head == len(hashes), err
}
