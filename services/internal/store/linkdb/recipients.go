package linkdb

import (
	"context"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/store"
)

// OfRecipients returns those of some links that a campaign made. They are given as
// for InGroups.
func OfRecipients(ctx context.Context, shard store.DB, groupOf map[int64]int64) (ids []int64, err error) {
	byGroup := map[int64][]int64{}
	for _, id := range slices.Sorted(maps.Keys(groupOf)) {
		byGroup[groupOf[id]] = append(byGroup[groupOf[id]], id)
	}
	for groupID, all := range byGroup {
		for some := range slices.Chunk(all, maxListed) {
			var found []int64
			list, args := store.In(some)
			if err := shard.Select(ctx, &found, "SELECT link_id FROM $.link_counts WHERE link_id IN "+list+" AND group_id = ? AND job_id <> 0", append(args, groupID)...); err != nil {
				return nil, err
			}
			ids = append(ids, found...)
		}
	}
	return ids, nil
}

// DeleteHistory removes every earlier version of some of a group's locked links.
func DeleteHistory(ctx context.Context, tx store.DB, groupID int64, ids []int64) error {
	for some := range slices.Chunk(ids, maxListed) {
		list, args := store.In(some)
		if _, err := tx.Exec(ctx, "DELETE FROM $.link_history WHERE link_id IN "+list+" AND group_id = ?", append(args, groupID)...); err != nil {
			return err
		}
	}
	return nil
}
