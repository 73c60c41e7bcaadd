package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/platform/partial"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// A search may rightly take long, so reads have no deadline. Their server is
	// pinged instead, and a frozen one is given up within the sum of these.
	pingInterval = 400 * time.Millisecond
	pingTimeout  = 1800 * time.Millisecond
	// gatherWidth leaves most of a server's connections to other requests.
	gatherWidth = 8
)

// Gather calls read for each of the shards, side by side, and returns the
// results in their order. If a server is down or frozen it fails within three
// seconds, as problem.Unavailable. Under partial.Allow it leaves out that
// server's shards instead, and later calls do not wait for them again.
func Gather[T any](ctx context.Context, shards []DB, read func(context.Context, DB) (T, error)) ([]T, error) {
	gaps := partial.From(ctx)
	missing := gaps.Shards()
	byServer := map[*Server][]int{}
	for i, shard := range shards {
		if !slices.Contains(missing, shard.Index) {
			byServer[shard.Server] = append(byServer[shard.Server], i)
		}
	}
	results, answered := make([]T, len(shards)), make([]bool, len(shards))
	servers, running := errgroup.WithContext(ctx)
	for _, some := range byServer {
		servers.Go(func() error {
			err := shards[some[0]].whileAlive(running, some, func(ctx context.Context, i int) (err error) {
				results[i], err = read(ctx, shards[i])
				answered[i] = err == nil
				return err
			})
			if gaps == nil || running.Err() != nil || !problem.Is(err, problem.Unavailable) {
				return err
			}
			for _, i := range some {
				answered[i] = false
				gaps.Add(shards[i].Index)
			}
			return nil
		})
	}
	if err := servers.Wait(); err != nil {
		return nil, err
	}
	whole := results[:0]
	for i, result := range results {
		if answered[i] {
			whole = append(whole, result)
		}
	}
	return whole, nil
}

// Reach fails as Gather does unless every shard answers. It is for work that
// should not begin if it cannot end.
func Reach(ctx context.Context, shards []DB) error {
	_, err := Gather(ctx, shards, func(ctx context.Context, shard DB) (one int, err error) {
		err = shard.Get(ctx, &one, "SELECT 1")
		return one, err
	})
	return err
}

// whileAlive runs work for each item, and cancels it if db's server stops
// answering.
func (db DB) whileAlive(ctx context.Context, items []int, work func(context.Context, int) error) error {
	if err := db.Held(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	if db.Server.mysql {
		watcher.Go(func() {
			defer cancel()
			db.awaitOutage(ctx)
		})
	}
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(gatherWidth)
	for _, item := range items {
		workers.Go(func() error { return work(working, item) })
	}
	return classify(workers.Wait())
}

// awaitOutage returns when a ping fails or ctx ends.
func (db DB) awaitOutage(ctx context.Context) {
	for wait.For(ctx, pingInterval) {
		// Not cancelled with ctx, which would close the urgent connection.
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
		err := db.Urgent().Get(limited, new(int), "SELECT 1")
		cancel()
		if err != nil {
			return
		}
	}
}
