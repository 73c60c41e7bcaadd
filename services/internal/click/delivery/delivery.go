// Package delivery carries clicks from a spool to the analytics writer: through
// Kafka in a cluster, and directly in a single process.
//
// Both ways deliver at least once, and each segment's clicks in order. Nothing
// is let go of, in the spool or in Kafka, until the next stage has it.
package delivery

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

// Sink stores clicks.
type Sink interface {
	// Split divides batches into at most one part for each lane, and may leave out
	// the lanes that are held. The parts may keep the batches.
	Split(ctx context.Context, batches []click.Batch, held func(lane int64) bool) []click.Part
}

// Registry is where an installation records what both ends of its topic must agree on.
type Registry interface {
	// Sources returns whose batches the installation takes.
	Sources(ctx context.Context) (click.Sources, error)
	// Topic returns where it reads, or nothing if it has yet to.
	Topic(ctx context.Context) (click.Topic, error)
	SetTopic(ctx context.Context, topic click.Topic) error
	// Seen returns how far a segment has been read, given the index of a batch that
	// is yet to be stored.
	Seen(ctx context.Context, segment [16]byte, first uint64) (uint64, error)
	SetSeen(ctx context.Context, segment [16]byte, next uint64) error
	// Unseen returns the segments of which more has been shipped than read.
	Unseen(ctx context.Context) ([]click.Progress, error)
	SetShipped(ctx context.Context, progress click.Progress) error
}

const (
	firstPause  = 50 * time.Millisecond
	longPause   = time.Second
	logInterval = 30 * time.Second
	// registryTimeout bounds the questions whose answer can be done without.
	registryTimeout = 2 * time.Second
)

// failures counts every error of one kind of work, and logs a few.
type failures struct {
	message string
	log     *slog.Logger
	count   prometheus.Counter
	seldom  rate.Sometimes
	last    atomic.Pointer[error]
}

func newFailures(log *slog.Logger, message string, count prometheus.Counter) *failures {
	return &failures{message: message, log: log, count: count, seldom: rate.Sometimes{Interval: logInterval}}
}

func (f *failures) note(err error) {
	f.count.Inc()
	f.last.Store(&err)
	f.seldom.Do(func() { f.log.Warn(f.message, "error", err) })
}

// latest returns the last error that was noted, or nil.
func (f *failures) latest() error {
	if err := f.last.Load(); err != nil {
		return *err
	}
	return nil
}

// retry calls try until it succeeds or ctx ends. It then returns the last
// error that the end of ctx did not cause, if there was one.
func (f *failures) retry(ctx context.Context, try func() error) (last error) {
	for pause := firstPause; ; pause = min(2*pause, longPause) {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return cmp.Or(last, err)
		}
		last = err
		f.note(err)
		if !wait.For(ctx, pause/2+rand.N(pause/2)) {
			return last
		}
	}
}

func orDiscard(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return log
}

func newCounter(metrics prometheus.Registerer, name, help string) prometheus.Counter {
	return promauto.With(metrics).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

func newGauge(metrics prometheus.Registerer, name, help string, value func() float64) {
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
}

// secondsSince takes Unix milliseconds, where zero means that nothing waits.
func secondsSince(start int64) float64 {
	if start == 0 {
		return 0
	}
	return max(0, time.Since(time.UnixMilli(start)).Seconds())
}
