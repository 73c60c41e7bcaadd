package analytics

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/problem"
)

// Write stores each click exactly once, however often and by however many
// processes it is delivered. A caller must not deliver part of a segment until
// Write has returned nil for the earlier parts, or is given them in the same
// call. After an error some clicks may be stored: deliver them all again. No
// click's content causes an error, and Write keeps nothing of batches.
func (w *Writer) Write(ctx context.Context, batches []click.Batch) error {
	parts := w.Split(ctx, batches, func(int64) bool { return false })
	errs := make([]error, len(parts))
	var wg sync.WaitGroup
	for i, part := range parts {
		wg.Go(func() { errs[i] = part.Write(ctx) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// A share is one group's clicks, in order. It is never empty.
type share struct {
	home   home
	clicks []delivered
}

type delivered struct {
	batch *click.Batch
	i     int
}

// Split is Write in parts that fail on their own, leaving out the lanes that are
// held. A shard's lane is its index. A group whose shard cannot be learnt just now
// has a lane of its own, the complement of its id, and stays in it while that is held.
func (w *Writer) Split(ctx context.Context, batches []click.Batch, held func(lane int64) bool) (parts []click.Part) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	groups, shards := byGroup(batches), map[int][]share{}
	// The order of ids is the order of locking.
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		if id > 0 && held(^id) {
			continue
		}
		found, err := w.homes.find(ctx, id)
		switch {
		case id <= 0 || problem.Is(err, problem.NotFound):
			w.dropped(ctx, "group", id, len(groups[id]))
		case err != nil:
			parts = append(parts, w.unplaced(id, groups[id]))
		case !held(int64(found.Shard)):
			shards[found.Shard] = append(shards[found.Shard], share{found, groups[id]})
		}
	}
	for index, shares := range shards {
		parts = append(parts, click.Part{Lane: int64(index), Write: func(ctx context.Context) error {
			return w.writeShard(ctx, w.cfg.Store.Shard(index), slices.Clone(shares))
		}})
	}
	return parts
}

func (w *Writer) unplaced(groupID int64, clicks []delivered) click.Part {
	return click.Part{Lane: ^groupID, Write: func(ctx context.Context) error {
		found, err := w.homes.find(ctx, groupID)
		if problem.Is(err, problem.NotFound) {
			w.dropped(ctx, "group", groupID, len(clicks))
			return nil
		}
		if err != nil {
			return err
		}
		return w.writeShard(ctx, w.cfg.Store.Shard(found.Shard), []share{{found, clicks}})
	}}
}

func byGroup(batches []click.Batch) map[int64][]delivered {
	batches = slices.Clone(batches)
	slices.SortStableFunc(batches, func(a, b click.Batch) int { return cmp.Compare(a.First, b.First) })
	groups := map[int64][]delivered{}
	for b := range batches {
		for i := range batches[b].Clicks {
			id := batches[b].Clicks[i].GroupID
			groups[id] = append(groups[id], delivered{&batches[b], i})
		}
	}
	return groups
}
