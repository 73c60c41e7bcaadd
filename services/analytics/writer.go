// Package analytics turns batches of clicks into the access log and totals,
// and expires the log.
package analytics

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// Config is what a Writer needs.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Agents    *useragent.Parser // nil makes a new one
	Geo       *geo.DB           // nil if there is no location database

	// Addresses is how much of an address the log keeps.
	Addresses click.AddressMode
	// TransactionClicks is the most clicks in one transaction. Zero picks a
	// number that suits the database.
	TransactionClicks int

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

const (
	// SQLite has one writer, so a new link waits for a whole transaction.
	sqliteTransactionClicks = 1000
	mysqlTransactionClicks  = 5000
	// groupCost is a group's fixed statements, in clicks.
	groupCost = 25
)

// Writer stores clicks. It is safe for concurrent use.
type Writer struct {
	cfg        Config
	visitorKey []byte

	stored, repeated prometheus.Counter
	orphaned         *prometheus.CounterVec
	delay            prometheus.Histogram
}

// NewWriter returns a Writer.
func NewWriter(cfg Config) *Writer {
	if cfg.Agents == nil {
		cfg.Agents = useragent.NewParser()
	}
	metrics := promauto.With(cfg.Metrics)
	return &Writer{
		cfg:        cfg,
		visitorKey: cfg.Store.Installation.Key("analytics visitors"),
		stored: metrics.NewCounter(prometheus.CounterOpts{
			Name: "hopline_analytics_stored_total", Help: "Requests added to the access log.",
		}),
		repeated: metrics.NewCounter(prometheus.CounterOpts{
			Name: "hopline_analytics_repeated_total", Help: "Requests that were delivered again and ignored.",
		}),
		orphaned: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_analytics_orphaned_total", Help: "Requests dropped because their link or group does not exist.",
		}, []string{"missing"}),
		delay: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "hopline_analytics_delay_seconds", Help: "Time from a transaction's first request to its commit.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 600},
		}),
	}
}

// Write stores each click exactly once, however often and by however many
// processes it is delivered. A caller must not deliver part of a segment until
// Write has returned nil for the earlier parts, or is given them in the same
// call. After an error some clicks may be stored: deliver them all again. No
// click's content causes an error, and Write keeps nothing of batches.
func (w *Writer) Write(ctx context.Context, batches []click.Batch) error {
	shards, err := w.byShard(ctx, w.byGroup(batches))
	if err != nil {
		return err
	}
	errs := make([]error, len(shards))
	var wg sync.WaitGroup
	for index, groups := range shards {
		if len(groups) > 0 {
			wg.Go(func() { errs[index] = w.writeShard(ctx, w.cfg.Store.Shard(index), groups) })
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

// A run is some of one group's arrivals, in order. It is never empty.
type run []clickdb.Arrival

func (r run) groupID() int64 { return r[0].GroupID }

func (w *Writer) byGroup(batches []click.Batch) map[int64]run {
	batches = slices.Clone(batches)
	slices.SortStableFunc(batches, func(a, b click.Batch) int { return cmp.Compare(a.First, b.First) })
	sizes := map[int64]int{}
	for _, batch := range batches {
		for i := range batch.Clicks {
			sizes[batch.Clicks[i].GroupID]++
		}
	}
	groups := make(map[int64]run, len(sizes))
	for id, size := range sizes {
		groups[id] = make(run, 0, size)
	}
	e := w.newEnricher()
	for _, batch := range batches {
		for i := range batch.Clicks {
			c := &batch.Clicks[i]
			groups[c.GroupID] = append(groups[c.GroupID], e.arrival(c, batch.Segment, int64(batch.First)+int64(i)))
		}
	}
	return groups
}

// byShard orders each shard's groups by id, which is the order of locking.
func (w *Writer) byShard(ctx context.Context, groups map[int64]run) ([][]run, error) {
	shards := make([][]run, len(w.cfg.Store.Shards()))
	view := w.cfg.Directory.Current()
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		// A View asks the database about a group that it does not know.
		group, err := view.Group(ctx, id)
		switch {
		case problem.Is(err, problem.NotFound):
			w.dropped(ctx, "group", id, len(groups[id]))
		case err != nil:
			return nil, err
		default:
			zone, err := w.cfg.Directory.Zone(ctx, group.WorkspaceID)
			if err != nil {
				return nil, err
			}
			w.assignWorkspace(groups[id], group.WorkspaceID, zone)
			shards[group.Shard] = append(shards[group.Shard], groups[id])
		}
	}
	return shards, nil
}

func (w *Writer) dropped(ctx context.Context, missing string, groupID int64, clicks int) {
	w.orphaned.WithLabelValues(missing).Add(float64(clicks))
	w.cfg.Log.WarnContext(ctx, "dropped clicks whose "+missing+" does not exist", "group", groupID, "clicks", clicks)
}

func (w *Writer) writeShard(ctx context.Context, db store.DB, groups []run) error {
	size := mysqlTransactionClicks
	if db.Schema == "" {
		size = sqliteTransactionClicks
	}
	size = cmp.Or(w.cfg.TransactionClicks, size)
	for len(groups) > 0 {
		var slice []run
		slice, groups = cut(groups, size)
		if err := w.commit(ctx, db, slice); err != nil {
			return err
		}
	}
	return nil
}

// cut takes about size clicks from the front of groups, which it changes.
func cut(groups []run, size int) (slice, rest []run) {
	for size > 0 && len(groups) > 0 {
		n := min(size, len(groups[0]))
		slice = append(slice, groups[0][:n])
		if groups[0] = groups[0][n:]; len(groups[0]) == 0 {
			groups = groups[1:]
		}
		size -= n + groupCost
	}
	return slice, groups
}

func (w *Writer) commit(ctx context.Context, db store.DB, groups []run) error {
	var results []clickdb.Appended
	err := db.Tx(ctx, func(tx store.DB) (err error) {
		results, err = clickdb.Append(ctx, tx, groups)
		return err
	})
	if err != nil {
		return err
	}
	for i, result := range results {
		w.stored.Add(float64(result.Stored))
		w.repeated.Add(float64(result.Repeated))
		if result.UnknownLink > 0 {
			w.dropped(ctx, "link", groups[i].groupID(), result.UnknownLink)
		}
	}
	if results[0].Stored > 0 {
		w.delay.Observe(time.Since(time.UnixMilli(groups[0][0].At)).Seconds())
	}
	return nil
}
