package delivery

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

// shipInterval is how long clicks gather into a batch.
const shipInterval = 100 * time.Millisecond

// ShipperConfig describes a Shipper. Exactly one of Kafka and Sink is set.
type ShipperConfig struct {
	Spool *spool.Spool
	Sink  Sink
	Kafka *Kafka
	// Registry says where the installation reads. Without one, the spool's label does.
	Registry Registry
	// MustExist keeps the shipper from creating the topic.
	MustExist bool
	// Masker, if set, is applied to the clicks of earlier starts.
	Masker *click.Masker
	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Shipper empties a spool, with one batch in flight. It is the spool's only
// reader, so Run and Drain must not overlap.
type Shipper struct {
	spool *spool.Spool
	sink  Sink
	kafka *publisher // nil if there is a sink

	failures       *failures
	clicks, volume prometheus.Counter
	shipped        atomic.Int64
	waitingSince   atomic.Int64 // Unix milliseconds; zero with no batch in hand
}

// NewShipper does not connect, so that a node can start while Kafka is down.
func NewShipper(config ShipperConfig) (*Shipper, error) {
	if (config.Kafka == nil) == (config.Sink == nil) {
		return nil, errors.New("a shipper needs either Kafka or a sink")
	}
	s := &Shipper{spool: config.Spool, sink: config.Sink}
	if config.Kafka != nil {
		cluster, err := newCluster(*config.Kafka)
		if err != nil {
			return nil, err
		}
		label := config.Spool.Label()
		s.kafka = &publisher{
			cluster: cluster, spool: config.Spool, registry: config.Registry, mustExist: config.MustExist, log: orDiscard(config.Log),
			encoder: encoder{installation: label.Installation, masker: config.Masker}, reads: label.Topic,
		}
	}
	s.failures = newFailures(orDiscard(config.Log), "cannot ship clicks; they wait in the spool",
		newCounter(config.Metrics, "hopline_shipper_failures_total", "Failed attempts to ship a batch of clicks."))
	s.clicks = newCounter(config.Metrics, "hopline_shipper_clicks_total", "Clicks shipped from the spool.")
	s.volume = newCounter(config.Metrics, "hopline_shipper_bytes_total", "Size of the shipped batches, after any compression.")
	newGauge(config.Metrics, "hopline_shipper_stalled_seconds", "How long the shipper has been trying to ship one batch.",
		func() float64 { return secondsSince(s.waitingSince.Load()) })
	return s, nil
}

// Run ships clicks as they come, through any outage, until ctx ends.
func (s *Shipper) Run(ctx context.Context) error {
	if s.kafka != nil {
		defer s.kafka.disconnect()
		var recorder sync.WaitGroup
		defer recorder.Wait()
		recorder.Go(func() {
			for wait.For(ctx, auditInterval) {
				s.kafka.recordProgress(ctx)
			}
		})
		// A wrong address or password shows now, and not at the first click.
		if err := s.kafka.findTopic(ctx); err != nil && ctx.Err() == nil {
			s.failures.note(err)
		}
	}
	for ctx.Err() == nil {
		_, _ = s.ship(ctx, func() {}) // fails only when ctx ends
		if s.spool.Backlog() < spool.MaxRunBytes {
			wait.For(ctx, shipInterval)
		}
	}
	return nil
}

// Drain ships until the spool is empty. If ctx ends first, or the topic is not one
// to ship to, the error says what was in the way, and the rest stays in the spool.
func (s *Shipper) Drain(ctx context.Context) error {
	if s.kafka != nil {
		defer s.kafka.disconnect()
		defer s.kafka.recordProgress(ctx)
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	for {
		if n, err := s.ship(ctx, giveUp); n == 0 {
			return err
		}
	}
}

// Shipped returns how many clicks this Shipper has delivered.
func (s *Shipper) Shipped() int64 { return s.shipped.Load() }

// ship delivers one batch and returns its number of clicks. It calls refused if
// the topic is unfit.
func (s *Shipper) ship(ctx context.Context, refused func()) (int, error) {
	s.waitingSince.Store(time.Now().UnixMilli())
	defer s.waitingSince.Store(0)
	next := s.spool.Next
	if s.kafka == nil {
		next = s.spool.NextLong
	}
	run, err := s.read(ctx, next)
	if err != nil || len(run.Clicks) == 0 {
		return 0, err
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if s.kafka != nil {
		run, err = s.publish(ctx, run, refused)
	} else {
		err = s.store(ctx, run)
	}
	if err != nil {
		return 0, err
	}
	s.spool.Release(run)
	s.shipped.Add(int64(len(run.Clicks)))
	s.clicks.Add(float64(len(run.Clicks)))
	return len(run.Clicks), nil
}

func (s *Shipper) read(ctx context.Context, next func() (spool.Run, error)) (run spool.Run, err error) {
	err = s.failures.retry(ctx, func() (err error) {
		run, err = next()
		return err
	})
	return run, err
}

// publish returns how much of the run it has sent.
func (s *Shipper) publish(ctx context.Context, run spool.Run, refused func()) (spool.Run, error) {
	run, message := s.kafka.encoder.encode(run)
	err := s.failures.retry(ctx, func() error {
		err := s.kafka.publish(ctx, run, message)
		if errors.Is(err, errUnfit) {
			refused()
		}
		return err
	})
	if err != nil {
		return run, err
	}
	s.volume.Add(float64(len(message)))
	return run, nil
}

// store returns once every lane has the first run. While one is held, it gives
// the others the clicks that follow.
func (s *Shipper) store(ctx context.Context, first spool.Run) error {
	lanes := newLanes[spool.Position](ctx, s.failures)
	defer lanes.close()
	for run := first; ; {
		if len(run.Clicks) > 0 {
			lanes.write(s.sink.Split(ctx, []click.Batch{parseRun(run)}, lanes.isHeld), run.Start)
		}
		at, _ := lanes.resume(run.End)
		if lanes.stored(first.End) == first.End {
			break
		}
		if (len(run.Clicks) == 0 && !wait.For(ctx, shipInterval)) || ctx.Err() != nil {
			return cmp.Or(s.failures.latest(), ctx.Err())
		}
		var err error
		if run, err = s.read(ctx, func() (spool.Run, error) { return s.spool.ReadAhead(at) }); err != nil {
			return err
		}
	}
	for _, encoded := range first.Clicks {
		s.volume.Add(float64(len(encoded)))
	}
	return nil
}
