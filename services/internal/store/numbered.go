package store

import (
	"context"
	"slices"
	"sync"
)

// GatherFirst is Gather for a list that is spread over shards. read returns a
// shard's first n keys and its number of items. They are merged as they arrive,
// so that memory does not grow with the number of shards.
func GatherFirst[K any](ctx context.Context, shards []DB, n int, compare func(a, b K) int, read func(context.Context, DB) ([]K, int64, error)) (first []K, total int64, err error) {
	var mu sync.Mutex // guards first and total
	_, err = Gather(ctx, shards, func(ctx context.Context, shard DB) (struct{}, error) {
		keys, count, err := read(ctx, shard)
		mu.Lock()
		defer mu.Unlock()
		first, total = append(first, keys...), total+count
		slices.SortFunc(first, compare)
		first = first[:min(len(first), n)]
		return struct{}{}, err
	})
	return first, total, err
}
