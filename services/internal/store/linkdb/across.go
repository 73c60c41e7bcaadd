package linkdb

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// InGroups returns those that exist of some links of a shard, given as the id of
// each one's group by its own id. Deleted links are among them, and they have no
// counts. It takes a query for every few hundred, however many groups they are in.
func InGroups(ctx context.Context, shard store.DB, groupOf map[int64]int64) (all []link.Link, err error) {
	const mostTerms = 250 // SQLite limits the depth of an expression
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(groupOf)), mostTerms) {
		var args []any
		for _, id := range ids {
			args = append(args, groupOf[id], id)
		}
		where := strings.Join(slices.Repeat([]string{"(l.group_id = ? AND l.id = ?)"}, len(ids)), " OR ")
		links, err := queryLinks(ctx, shard, false, selectLink+" FROM $.links l WHERE "+where, args...)
		if err != nil {
			return nil, err
		}
		all = append(all, links...)
	}
	return all, nil
}
