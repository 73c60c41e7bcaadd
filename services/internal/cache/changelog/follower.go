// Package changelog follows the shards' change logs, so that a process can
// tell without a query whether a code may exist and whether a cached link is
// still right.
package changelog

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	pollInterval = 100 * time.Millisecond
	// catchUpGap bounds what a flood of made-up codes costs each server.
	catchUpGap     = 10 * time.Millisecond
	catchUpTimeout = 2 * time.Second
	// cutOffAfter is how many catch-ups in a row must fail. One is not enough:
	// a process that was frozen fails the one that it was in.
	cutOffAfter = 2
)

// Config describes a Follower.
type Config struct {
	Store *store.Store
	// Dir keeps the filters between runs. If it is empty, they are rebuilt
	// from the log at each start.
	Dir     string
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Follower knows each shard's log up to its last catch-up.
type Follower struct {
	cfg     Config
	started time.Time
	shards  []*shard
	gates   []*coalesce.Gate // by server
}

type shard struct {
	edits  atomic.Pointer[edits] // nil before the first catch-up
	routes routes
	// synced is the Instant at which the last catch-up that succeeded began.
	synced   atomic.Int64
	failures atomic.Int32 // since then
	// catchingUp keeps two servers' catch-ups apart while the shard moves.
	catchingUp sync.Mutex
}

// Instant is a moment on the monotonic clock of one Follower.
type Instant = time.Duration

// New returns a Follower that knows nothing yet.
func New(cfg Config) *Follower {
	f := &Follower{cfg: cfg, started: time.Now()}
	for range cfg.Store.Shards() {
		f.shards = append(f.shards, &shard{})
	}
	for _, server := range cfg.Store.Servers() {
		f.gates = append(f.gates, coalesce.NewGate(catchUpGap, catchUpTimeout, func(ctx context.Context) error { return f.catchUpWith(ctx, server) }))
	}
	metrics := promauto.With(cfg.Metrics)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "hopline_changelog_staleness_seconds", Help: "Time since this process last caught up with its most out-of-date shard.",
	}, func() float64 { return f.Staleness().Seconds() })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "hopline_filter_loading_shards", Help: "Shards whose Bloom filter is not in use, because it is still loading.",
	}, func() float64 { return float64(f.Loading()) })
	return f
}

// Now returns the present Instant.
func (f *Follower) Now() Instant { return time.Since(f.started) }

// At returns the Instant of a time that time.Now gave.
func (f *Follower) At(t time.Time) Instant { return t.Sub(f.started) }

// Run follows the logs and keeps the filters until ctx ends.
func (f *Follower) Run(ctx context.Context) error {
	var wg sync.WaitGroup
	for _, gate := range f.gates {
		// A failure is logged where it happens, and shows as staleness.
		wg.Go(func() { wait.Every(ctx, pollInterval, func() { _ = gate.Pass(ctx) }) })
	}
	f.buildFilters(ctx)
	wg.Wait()
	return nil
}

// CatchUp returns once the follower knows all that a shard had committed at
// the Instant since. Callers share catch-ups, which are paced.
func (f *Follower) CatchUp(ctx context.Context, index int, since Instant) error {
	behind := func() bool { return Instant(f.shards[index].synced.Load()) <= since }
	// A second pass is for a shard that moved meanwhile, or a coarse clock.
	for range 3 {
		if !behind() {
			return nil
		}
		if err := f.gates[f.cfg.Store.Shard(index).Server.Index].Pass(ctx); err != nil && behind() {
			return problem.Outage("the database", err)
		}
	}
	return problem.Outage("the database", errors.New("the shard is moving"))
}

// Age returns how old, at the Instant now, the follower's knowledge of a shard
// is, and whether that is because the shard does not answer.
func (f *Follower) Age(index int, now Instant) (age time.Duration, cutOff bool) {
	s := f.shards[index]
	return now - Instant(s.synced.Load()), s.failures.Load() >= cutOffAfter
}

// Staleness returns the greatest Age.
func (f *Follower) Staleness() (oldest time.Duration) {
	for index := range f.shards {
		age, _ := f.Age(index, f.Now())
		oldest = max(oldest, age)
	}
	return oldest
}

// ShardOf returns the shard that holds the route with the given hash.
func (f *Follower) ShardOf(hash uint64) int { return link.Shard(hash, len(f.shards)) }

func (f *Follower) catchUpWith(ctx context.Context, server *store.Server) error {
	began := f.Now()
	var dbs []store.DB
	for _, db := range f.cfg.Store.Shards() {
		if db.Server == server {
			dbs = append(dbs, db.Urgent())
		}
	}
	if len(dbs) == 0 {
		return nil
	}
	err := f.catchUpShards(ctx, dbs, began)
	if err == nil {
		return nil
	}
	for _, db := range dbs {
		if s := f.shards[db.Index]; Instant(s.synced.Load()) < began && s.failures.Add(1) == cutOffAfter && db.Index == dbs[len(dbs)-1].Index {
			f.cfg.Log.Warn("cut off from a database server; only cached links of its shards are served", "server", server.Name, "error", err)
		}
	}
	return err
}

// catchUpShards takes the shards of one server.
func (f *Follower) catchUpShards(ctx context.Context, dbs []store.DB, began Instant) error {
	vouch := dbs[0].Witness()
	heads, err := linkdb.Heads(ctx, dbs)
	if err != nil {
		return err
	}
	if err := vouch(ctx); err != nil {
		return err
	}
	for i, db := range dbs {
		if err := f.catchUpShard(ctx, db, heads[i], began); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) catchUpShard(ctx context.Context, db store.DB, head linkdb.Head, began Instant) error {
	s := f.shards[db.Index]
	s.catchingUp.Lock()
	defer s.catchingUp.Unlock()
	if Instant(s.synced.Load()) > began {
		return nil
	}
	if err := f.followEdits(ctx, db, head); err != nil {
		return err
	}
	s.routes.follow(ctx, db, head)
	s.synced.Store(int64(began))
	s.failures.Store(0)
	return nil
}
