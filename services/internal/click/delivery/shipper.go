package delivery

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/spool"
)

// shipInterval is how long clicks gather into a batch.
const shipInterval = 100 * time.Millisecond

// ShipperConfig describes a Shipper. Exactly one of Kafka and Sink is set.
type ShipperConfig struct {
	Spool *spool.Spool
	Kafka *Kafka
	Sink  Sink
	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Shipper empties a spool, with one batch in flight. It is the spool's only
// reader, so Run and Drain must not overlap.
type Shipper struct {
	spool      *spool.Spool
	sink       Sink
	cluster    *cluster
	partitions int // zero until the topic has been found
	encoder    encoder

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
		var err error
		if s.cluster, err = newCluster(*config.Kafka); err != nil {
			return nil, err
		}
	}
	s.failures = newFailures(orDiscard(config.Log), "cannot ship clicks; they wait in the spool",
		newCounter(config.Metrics, "hopline_shipper_failures_total", "Failed attempts to ship a batch of clicks."))
	s.clicks = newCounter(config.Metrics, "hopline_shipper_clicks_total", "Clicks shipped from the spool.")
	s.volume = newCounter(config.Metrics, "hopline_shipper_bytes_total", "Size of the shipped batches, after compression.")
	newGauge(config.Metrics, "hopline_shipper_stalled_seconds", "How long the shipper has been trying to ship one batch.",
		func() float64 { return secondsSince(s.waitingSince.Load()) })
	return s, nil
}

// Run ships clicks as they come, through any outage, until ctx ends.
func (s *Shipper) Run(ctx context.Context) error {
	defer s.disconnect()
	if s.cluster != nil {
		// A wrong address or password shows now, and not at the first click.
		if err := s.findTopic(ctx); err != nil && ctx.Err() == nil {
			s.failures.note(err)
		}
	}
	for {
		_, _ = s.ship(ctx) // fails only when ctx ends
		if s.spool.Backlog() < spool.MaxRunBytes {
			sleep(ctx, shipInterval)
		}
		if ctx.Err() != nil {
			return nil
		}
	}
}

// Drain ships until the spool is empty. If ctx ends first, the error says what
// was in the way, and the rest stays in the spool.
func (s *Shipper) Drain(ctx context.Context) error {
	defer s.disconnect()
	for {
		if n, err := s.ship(ctx); n == 0 {
			return err
		}
	}
}

// Shipped returns how many clicks this Shipper has delivered.
func (s *Shipper) Shipped() int64 { return s.shipped.Load() }

// ship delivers one batch and returns its number of clicks.
func (s *Shipper) ship(ctx context.Context) (int, error) {
	s.waitingSince.Store(time.Now().UnixMilli())
	defer s.waitingSince.Store(0)
	var run spool.Run
	err := s.failures.retry(ctx, func() (err error) {
		run, err = s.spool.Next()
		return err
	})
	if err != nil || len(run.Clicks) == 0 {
		return 0, err
	}
	message := s.encoder.encode(run)
	if err := s.failures.retry(ctx, func() error { return s.send(ctx, run, message) }); err != nil {
		return 0, err
	}
	s.spool.Release(run)
	s.shipped.Add(int64(len(run.Clicks)))
	s.clicks.Add(float64(len(run.Clicks)))
	s.volume.Add(float64(len(message)))
	return len(run.Clicks), nil
}

func (s *Shipper) send(ctx context.Context, run spool.Run, message []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.cluster != nil {
		return s.publish(ctx, run.Segment, message)
	}
	batch, err := decode(message)
	if err != nil {
		return fmt.Errorf("decode segment %x from click %d: %w", run.Segment, run.First, err)
	}
	return s.sink.Write(ctx, []click.Batch{batch})
}

func (s *Shipper) publish(ctx context.Context, segment [16]byte, message []byte) error {
	if err := s.findTopic(ctx); err != nil {
		return err
	}
	// The remainder matters only if the topic was made anew with fewer partitions.
	partition := s.spool.Pin(int(binary.BigEndian.Uint32(segment[:])%uint32(s.partitions))) % s.partitions
	err := s.cluster.produce(ctx, s.cluster.Topic, partition, kafka.Record{
		Key: kafka.NewBytes(hex.AppendEncode(nil, segment[:])), Value: kafka.NewBytes(message),
	})
	if err != nil {
		s.partitions = 0
	}
	return err
}

func (s *Shipper) findTopic(ctx context.Context) (err error) {
	if s.partitions == 0 {
		s.partitions, err = s.cluster.ensureClickTopic(ctx)
	}
	return err
}

func (s *Shipper) disconnect() {
	if s.cluster != nil {
		s.cluster.disconnect()
	}
}
