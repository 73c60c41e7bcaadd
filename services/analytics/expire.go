package analytics

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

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
		if err := e.Sweep(ctx, time.Now()); err != nil && ctx.Err() == nil {
			e.cfg.Log.WarnContext(ctx, "old clicks will be expired later", "error", err)
		}
		sleep(ctx, sweepEvery)
	}
	return nil
}

// Sweep deletes everything that is too old at the time now.
func (e *Expirer) Sweep(ctx context.Context, now time.Time) error {
	var errs []error
	for _, db := range e.cfg.Store.Shards() {
		ids, err := clickdb.GroupIDs(ctx, db)
		for i := 0; err == nil && i < len(ids); i++ {
			err = e.sweepGroup(ctx, db, ids[i], now)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (e *Expirer) sweepGroup(ctx context.Context, db store.DB, groupID int64, now time.Time) error {
	memory := visitorMemory
	if e.cfg.Retention > 0 {
		memory = min(memory, e.cfg.Retention)
	}
	// One day more, because visitors' days may be those of any zone.
	firstDay := clickdb.DayOf(now.Add(-memory).UnixMilli(), time.UTC) - 1
	err := paced(ctx, func() (bool, error) { return clickdb.ExpireVisitors(ctx, db, groupID, firstDay) })
	if err != nil || e.cfg.Retention == 0 {
		return err
	}
	return paced(ctx, func() (bool, error) {
		deleted, more, err := clickdb.ExpireRows(ctx, db, groupID, now.Add(-e.cfg.Retention).UnixMilli())
		if err == nil {
			e.expired.Add(float64(deleted))
		}
		return more, err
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
		sleep(ctx, 2*time.Since(start))
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
