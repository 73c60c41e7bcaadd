package analytics

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

const (
	// DefaultRetention is how long rows stay in the access log.
	DefaultRetention = 90 * 24 * time.Hour

	// visitorMemory is how late a click can arrive and still be matched with
	// its visitor's other clicks. It outlasts Kafka's usual retention.
	visitorMemory = 8 * 24 * time.Hour
	sweepEvery    = 15 * time.Minute
)

// ExpirerConfig is what an Expirer needs.
type ExpirerConfig struct {
	Store *store.Store
	// Retention is how long rows stay in the access log. Zero keeps them.
	Retention time.Duration

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Expirer deletes old rows of the access log. Counters and totals stay. Any
// number of processes may run one.
type Expirer struct {
	cfg     ExpirerConfig
	expired prometheus.Counter
}

// NewExpirer returns an Expirer.
func NewExpirer(cfg ExpirerConfig) *Expirer {
	return &Expirer{cfg: cfg, expired: promauto.With(cfg.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "hopline_analytics_expired_total", Help: "Rows deleted from the access log because of their age.",
	})}
}

// Run sweeps at once and then regularly, until ctx ends.
func (e *Expirer) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := e.Sweep(ctx, e.cfg.Store.Control().SweepTime()); err != nil && ctx.Err() == nil {
			e.cfg.Log.WarnContext(ctx, "old clicks will be expired later", "error", err)
		}
		wait.For(ctx, sweepEvery)
	}
	return nil
}

// Sweep deletes everything that is too old at the time now.
func (e *Expirer) Sweep(ctx context.Context, now time.Time) error {
	var errs []error
	for _, db := range e.cfg.Store.Shards() {
		errs = append(errs, e.sweepShard(ctx, db, e.expiryAt(now)), clickdb.ExpireSources(ctx, db, now))
	}
	return errors.Join(errs...)
}

func (e *Expirer) expiryAt(now time.Time) (before clickdb.Expiry) {
	memory := visitorMemory
	if e.cfg.Retention > 0 {
		memory, before.Rows = min(memory, e.cfg.Retention), now.Add(-e.cfg.Retention).UnixMilli()
	}
	// One day more, because visitors' days may be those of any zone.
	before.Visitors = clickdb.DayOf(now.Add(-memory).UnixMilli(), time.UTC) - 1
	return before
}

func (e *Expirer) sweepShard(ctx context.Context, db store.DB, before clickdb.Expiry) error {
	groups, err := clickdb.DueGroups(ctx, db, before)
	if err != nil {
		return err
	}
	for _, group := range groups {
		if err := e.sweepGroup(ctx, db, group, before); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expirer) sweepGroup(ctx context.Context, db store.DB, group clickdb.Scope, before clickdb.Expiry) error {
	err := paced(ctx, func() (bool, error) { return clickdb.ExpireVisitors(ctx, db, group.GroupID, before.Visitors) })
	if err != nil {
		return err
	}
	return paced(ctx, func() (bool, error) {
		deleted, err := clickdb.ExpireRows(ctx, db, group, before.Rows)
		if err != nil {
			return false, err
		}
		e.expired.Add(float64(deleted))
		return deleted > 0, nil
	})
}

// paced repeats step while there is more, and leaves other writers two thirds
// of the time.
func paced(ctx context.Context, step func() (more bool, err error)) error {
	for {
		start := time.Now()
		if more, err := step(); err != nil || !more {
			return err
		}
		wait.For(ctx, 2*time.Since(start))
	}
}
