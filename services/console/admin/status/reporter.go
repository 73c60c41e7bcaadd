package status

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/statusdb"
)

// Reporter writes one process's reports.
type Reporter struct {
	Store *store.Store
	// Name is unique among the processes, and the same after a restart.
	Name    string
	Roles   []string
	Version string
	Metrics prometheus.Gatherer
	// HotLinks is nil in a process that serves no redirects.
	HotLinks func(most int) []HotLink
	Log      *slog.Logger
}

// Run reports until ctx ends, and then withdraws the report. So one that has
// gone stale is of a process that died or is cut off.
func (r *Reporter) Run(ctx context.Context) error {
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		r.withdraw(ctx)
	}()
	last := Report{StartedAt: time.Now().UnixMilli()}
	wait.Every(ctx, interval, func() {
		last = r.after(last, time.Now())
		// An outage of the database is logged by those whom it harms.
		if err := r.write(ctx, last); err != nil {
			r.Log.Debug("could not store the status report", "error", err)
		}
	})
	return nil
}

func (r *Reporter) after(last Report, now time.Time) Report {
	next := Report{Name: r.Name, Roles: r.Roles, Version: r.Version, StartedAt: last.StartedAt, At: now.UnixMilli(), Figures: gather(r.Metrics)}
	next.Warnings = gatherWarnings(r.Metrics)
	if last.At != 0 && next.At > last.At {
		next.RedirectsPerSecond = 1000 * float64(next.Redirects-last.Redirects) / float64(next.At-last.At)
	}
	// Finding the hot links reads the whole cache, which an idle process is spared.
	if r.HotLinks != nil && (next.Redirects > last.Redirects || len(last.HotLinks) > 0) {
		next.HotLinks = r.HotLinks(hotLinks)
	}
	return next
}

func (r *Reporter) write(ctx context.Context, report Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, interval)
	defer cancel()
	return statusdb.Put(ctx, r.Store.Control(), r.Name, report.At, data)
}

func (r *Reporter) withdraw(ctx context.Context) {
	if err := statusdb.Forget(ctx, r.Store.Control(), r.Name, time.Now().Add(-forgottenAfter).UnixMilli()); err != nil {
		r.Log.Debug("could not withdraw the status report", "error", err)
	}
}
