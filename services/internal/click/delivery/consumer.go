package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

// defaultStallTimeout is the watchdog's patience.
const defaultStallTimeout = 30 * time.Second

var errStalled = errors.New("reading from Kafka has stalled")

// ConsumerConfig describes a Consumer.
type ConsumerConfig struct {
	Kafka Kafka
	// Group names the consumers that share the topic. It defaults to the topic
	// with ".analytics" added. A new group starts at the topic's beginning.
	Group string
	// Installation is added to the group's name, so that no two share a group.
	Installation string
	Sink         Sink
	Registry     Registry
	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Consumer writes its share of the click topic to a Sink, and commits offsets
// only afterwards.
type Consumer struct {
	cluster      *cluster
	group        string
	sink         Sink
	registry     Registry
	log          *slog.Logger
	stallTimeout time.Duration

	sources    click.Sources // set by Run
	foreignLog rate.Sometimes
	assigned   atomic.Pointer[[]*partition]
	// oldest is when the oldest message that is not stored yet was produced, in
	// Unix milliseconds, or zero.
	oldest          atomic.Int64
	missingReplicas atomic.Int64

	kafkaFailures, sinkFailures                   *failures
	clicks, foreign, gaps, dead, joins, restarted prometheus.Counter
}

// NewConsumer does not connect, so that a node can start while Kafka is down.
func NewConsumer(config ConsumerConfig) (*Consumer, error) {
	cluster, err := newCluster(config.Kafka)
	if err != nil {
		return nil, err
	}
	c := &Consumer{
		cluster: cluster, group: cmp.Or(config.Group, cluster.Topic+".analytics") + "." + config.Installation,
		sink: config.Sink, registry: config.Registry, log: orDiscard(config.Log), stallTimeout: defaultStallTimeout,
		foreignLog: rate.Sometimes{Interval: time.Hour},
	}
	c.assigned.Store(new([]*partition))
	c.register(config.Metrics)
	return c, nil
}

func (c *Consumer) register(m prometheus.Registerer) {
	c.kafkaFailures = newFailures(c.log, "cannot read clicks from Kafka",
		newCounter(m, "hopline_consumer_kafka_failures_total", "Failed requests of the consumer to Kafka."))
	c.sinkFailures = newFailures(c.log, "cannot store clicks; they wait in Kafka",
		newCounter(m, "hopline_consumer_write_failures_total", "Failed attempts to store clicks read from Kafka."))
	c.clicks = newCounter(m, "hopline_consumer_clicks_total", "Clicks read from Kafka and handed over, repeats included.")
	c.foreign = newCounter(m, "hopline_consumer_foreign_clicks_total", "Clicks on the topic that another installation served.")
	c.gaps = newCounter(m, "hopline_click_gaps_total", "Places where clicks were missing from a segment or from the topic.")
	c.dead = newCounter(m, "hopline_consumer_dead_letters_total", "Messages that could not be decoded and were set aside.")
	c.joins = newCounter(m, "hopline_consumer_rebalances_total", "Times that this consumer was assigned partitions.")
	c.restarted = newCounter(m, "hopline_consumer_stalls_total", "Times that the watchdog rebuilt the connection to Kafka.")
	newGauge(m, "hopline_consumer_partitions", "Partitions assigned to this consumer.",
		func() float64 { return float64(len(*c.assigned.Load())) })
	newGauge(m, "hopline_kafka_missing_replicas", "How many replicas the click topic has too few.",
		func() float64 { return float64(c.missingReplicas.Load()) })
	newGauge(m, "hopline_consumer_lag_messages", "Batches in this consumer's partitions that are not stored yet.", c.lag)
	newGauge(m, "hopline_consumer_lag_seconds", "Age of the oldest batch that is being stored.",
		func() float64 { return secondsSince(c.oldest.Load()) })
}

func (c *Consumer) lag() float64 {
	var total int64
	for _, p := range *c.assigned.Load() {
		total += max(0, p.end.Load()-p.stored.Load())
	}
	return float64(total)
}

// Run consumes, through any outage, until ctx ends.
func (c *Consumer) Run(ctx context.Context) error { return c.Replay(ctx, 0) }

// Replay is Run under a group whose name ends in n, unless that is zero, so each
// new n has the topic read again. It may be called again once it has returned.
func (c *Consumer) Replay(ctx context.Context, n int64) error {
	defer c.cluster.disconnect()
	m := &member{cluster: c.cluster, group: c.group}
	if n != 0 {
		m.group = fmt.Sprintf("%s.%d", c.group, n)
	}
	defer m.leave(ctx)
	// Only ctx ends either.
	_ = c.sinkFailures.retry(ctx, func() (err error) {
		c.sources, err = c.registry.Sources(ctx)
		return err
	})
	for ctx.Err() == nil {
		_ = c.kafkaFailures.retry(ctx, func() error { return c.session(ctx, m) })
	}
	return nil
}

// session is one generation of the group, and returns nil if a rebalance ended it.
// After an error it leaves no connection behind, so the next starts from nothing.
func (c *Consumer) session(ctx context.Context, m *member) error {
	err := c.serve(ctx, m)
	if errors.Is(err, errRebalance) || endsGeneration(err) {
		return nil
	}
	if errors.Is(err, errStalled) {
		c.restarted.Inc()
	}
	c.cluster.disconnect()
	return err
}

func (c *Consumer) serve(ctx context.Context, m *member) error {
	topic, err := c.cluster.ensureClickTopic(ctx)
	if err != nil {
		return err
	}
	share, err := m.join(ctx, topic.partitions)
	if err != nil {
		return fmt.Errorf("join the group %s: %w", m.group, err)
	}
	offsets, err := m.committed(ctx, share)
	if err != nil {
		return fmt.Errorf("read the offsets of the group %s: %w", m.group, err)
	}
	g := &generation{Consumer: c, member: m, at: place{offsets: offsets}}
	for id, offset := range offsets {
		p := &partition{id: id, committed: offset}
		p.stored.Store(max(0, offset))
		g.partitions = append(g.partitions, p)
	}
	c.assigned.Store(&g.partitions)
	defer c.assigned.Store(new([]*partition))
	c.joins.Inc()
	c.log.Info("joined the consumer group", "group", m.group, "partitions", len(share))

	workers, ctx := errgroup.WithContext(ctx)
	workers.Go(func() error { return c.stayMember(ctx, m) })
	workers.Go(func() error { return c.audit(ctx, topic, g.partitions) })
	workers.Go(func() error { return g.consume(ctx) })
	return workers.Wait()
}

// stayMember sends heartbeats until the generation is over.
func (c *Consumer) stayMember(ctx context.Context, m *member) error {
	for heard := time.Now(); wait.For(ctx, heartbeatInterval); {
		switch err := m.heartbeat(ctx); {
		case err == nil:
			heard = time.Now()
		case errors.Is(err, errRebalance) || ctx.Err() != nil:
			return err
		case time.Since(heard) > c.stallTimeout:
			return fmt.Errorf("%w: no heartbeat reaches the group %s: %w", errStalled, m.group, err)
		default:
			c.cluster.disconnect()
			c.kafkaFailures.note(fmt.Errorf("send a heartbeat: %w", err))
		}
	}
	return ctx.Err()
}
