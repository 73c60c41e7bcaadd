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
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/click"
)

// Sink stores clicks. Write must take each click once however often it is
// given, also by two processes at a time. After an error it gets the same
// batches again, for as long as it takes.
type Sink interface {
	Write(ctx context.Context, batches []click.Batch) error
}

const (
	firstPause  = 50 * time.Millisecond
	longPause   = time.Second
	logInterval = 30 * time.Second
)

// failures counts every error of one kind of work, and logs a few.
type failures struct {
	message string
	log     *slog.Logger
	count   prometheus.Counter
	seldom  rate.Sometimes
}

func newFailures(log *slog.Logger, message string, count prometheus.Counter) *failures {
	return &failures{message: message, log: log, count: count, seldom: rate.Sometimes{Interval: logInterval}}
}

func (f *failures) note(err error) {
	f.count.Inc()
	f.seldom.Do(func() { f.log.Warn(f.message, "error", err) })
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
		if !sleep(ctx, pause/2+rand.N(pause/2)) {
			return last
		}
	}
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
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
