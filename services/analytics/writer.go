// Package analytics turns batches of clicks into the access log and totals,
// and expires the log.
package analytics

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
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

// groupCost is a group's fixed statements, in clicks.
const groupCost = 25

// Writer stores clicks. It is safe for concurrent use.
type Writer struct {
	cfg        Config
	homes      *homes
	visitorKey []byte
	paces      []pace // by shard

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
		homes:      newHomes(cfg.Store, cfg.Directory),
		visitorKey: cfg.Store.Installation.Key("analytics visitors"),
		paces:      make([]pace, len(cfg.Store.Shards())),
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

// A run is some of one group's arrivals, in order. It is never empty.
type run []clickdb.Arrival

func (r run) groupID() int64 { return r[0].GroupID }

func (w *Writer) enrich(e *enricher, shares []share) []run {
	runs := make([]run, len(shares))
	for i, s := range shares {
		runs[i] = make(run, len(s.clicks))
		for j, d := range s.clicks {
			runs[i][j] = e.arrival(&d.batch.Clicks[d.i], d.batch.Segment, int64(d.batch.First)+int64(d.i))
			if d.batch.Unnamed {
				runs[i][j].Code = d.batch.Clicks[d.i].Code
			}
		}
		w.assignWorkspace(runs[i], s.home.WorkspaceID, s.home.rules)
	}
	return runs
}

func (w *Writer) dropped(ctx context.Context, missing string, groupID int64, clicks int) {
	w.orphaned.WithLabelValues(missing).Add(float64(clicks))
	w.cfg.Log.WarnContext(ctx, "dropped clicks whose "+missing+" does not exist", "group", groupID, "clicks", clicks)
}

// writeShard works out each transaction's rows while the one before it is stored. It changes groups.
func (w *Writer) writeShard(ctx context.Context, db store.DB, groups []share) error {
	var storing errgroup.Group
	for e := w.newEnricher(); len(groups) > 0; {
		var slice []share
		slice, groups = cut(groups, w.transactionClicks(db))
		runs := w.enrich(e, slice)
		if err := storing.Wait(); err != nil {
			return err
		}
		storing.Go(func() error { return w.commit(ctx, db, runs) })
	}
	return storing.Wait()
}

func (w *Writer) transactionClicks(db store.DB) int {
	if db.Schema == "" {
		return cmp.Or(w.cfg.TransactionClicks, w.paces[db.Index].size())
	}
	return cmp.Or(w.cfg.TransactionClicks, mostClicks)
}

// cut takes about size clicks from the front of groups, which it changes.
func cut(groups []share, size int) (slice, rest []share) {
	for size > 0 && len(groups) > 0 {
		n := min(size, len(groups[0].clicks))
		slice = append(slice, share{groups[0].home, groups[0].clicks[:n]})
		if groups[0].clicks = groups[0].clicks[n:]; len(groups[0].clicks) == 0 {
			groups = groups[1:]
		}
		size -= n + groupCost
	}
	return slice, groups
}

func (w *Writer) commit(ctx context.Context, db store.DB, groups []run) error {
	var results []clickdb.Appended
	start, waits := time.Now(), db.Server.Waits()
	err := db.Tx(ctx, func(tx store.DB) (err error) {
		results, err = clickdb.Append(ctx, tx, groups)
		return err
	})
	if err != nil {
		return err
	}
	clicks := 0
	for i, result := range results {
		clicks += result.Stored + result.Held
		w.stored.Add(float64(result.Stored))
		w.repeated.Add(float64(result.Repeated))
		if result.UnknownLink > 0 {
			w.dropped(ctx, "link", groups[i].groupID(), result.UnknownLink)
		}
	}
	w.paces[db.Index].note(clicks, time.Since(start), db.Server.Waits() > waits)
	if results[0].Stored > 0 {
		w.delay.Observe(time.Since(time.UnixMilli(groups[0][0].At)).Seconds())
	}
	return nil
}
