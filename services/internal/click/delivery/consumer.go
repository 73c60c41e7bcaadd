package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"
)

const (
	// sessionTimeout is how long the partitions of a killed consumer lie idle.
	// Brokers accept nothing shorter by default.
	sessionTimeout    = 6 * time.Second
	heartbeatInterval = time.Second
	rebalanceTimeout  = 15 * time.Second
	leaveTimeout      = 2 * time.Second
	// defaultStallTimeout is the watchdog's patience.
	defaultStallTimeout = 30 * time.Second
)

var errStalled = errors.New("reading from Kafka has stalled")

// ConsumerConfig describes a Consumer.
type ConsumerConfig struct {
	Kafka Kafka
	// Group names the consumers that share the topic. It defaults to the topic
	// with ".analytics" added. A new group starts at the topic's beginning.
	Group string
	// Replay, unless it is zero, is added to the group's name. Each new value
	// therefore has the topic read again.
	Replay int64
	Sink   Sink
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
	log          *slog.Logger
	stallTimeout time.Duration

	// known holds every partition that was ever assigned, so that a gap is
	// noticed across a broker's restart. Only Run's goroutine uses the map.
	known    map[int]*partition
	assigned atomic.Pointer[[]*partition]
	// oldest is when the oldest message in hand was produced, in Unix
	// milliseconds, or zero.
	oldest atomic.Int64

	kafkaFailures, sinkFailures          *failures
	clicks, gaps, dead, joins, restarted prometheus.Counter
}

// NewConsumer does not connect, so that a node can start while Kafka is down.
func NewConsumer(config ConsumerConfig) (*Consumer, error) {
	cluster, err := newCluster(config.Kafka)
	if err != nil {
		return nil, err
	}
	c := &Consumer{
		cluster: cluster, group: cmp.Or(config.Group, cluster.Topic+".analytics"), sink: config.Sink,
		log: orDiscard(config.Log), stallTimeout: defaultStallTimeout, known: map[int]*partition{},
	}
	if config.Replay != 0 {
		c.group = fmt.Sprintf("%s.%d", c.group, config.Replay)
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
	c.gaps = newCounter(m, "hopline_click_gaps_total", "Places where clicks were missing from a segment or from the topic.")
	c.dead = newCounter(m, "hopline_consumer_dead_letters_total", "Messages that could not be decoded and were set aside.")
	c.joins = newCounter(m, "hopline_consumer_rebalances_total", "Times that this consumer was assigned partitions.")
	c.restarted = newCounter(m, "hopline_consumer_stalls_total", "Times that the watchdog rebuilt the connection to Kafka.")
	newGauge(m, "hopline_consumer_partitions", "Partitions assigned to this consumer.",
		func() float64 { return float64(len(*c.assigned.Load())) })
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
func (c *Consumer) Run(ctx context.Context) error {
	_ = c.kafkaFailures.retry(ctx, func() error { return c.session(ctx) }) // only ctx ends it
	return nil
}

// session is one membership of the group. It always ends with an error, and
// leaves no connection behind, so the next one starts from nothing.
func (c *Consumer) session(ctx context.Context) error {
	defer c.cluster.disconnect()
	// Joining before the topic exists would give an empty assignment.
	if _, err := c.cluster.ensureClickTopic(ctx); err != nil {
		return err
	}
	group, leave, err := c.join()
	if err != nil {
		return err
	}
	defer leave()
	for {
		generation, err := c.nextGeneration(ctx, group)
		if err == nil {
			err = c.serve(ctx, generation)
		}
		if errors.Is(err, errStalled) {
			c.restarted.Inc()
		}
		if err != nil {
			return err
		}
	}
}

// join returns the group and a function that leaves it in bounded time, by
// cutting the connections if the broker does not answer.
func (c *Consumer) join() (*kafka.ConsumerGroup, func(), error) {
	connections, cut := context.WithCancel(context.Background())
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := c.cluster.transport.Dial(connections, network, address)
		if err == nil {
			context.AfterFunc(connections, func() { _ = conn.Close() })
		}
		return conn, err
	}
	group, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID: c.group, Brokers: c.cluster.Brokers, Topics: []string{c.cluster.Topic},
		Dialer: &kafka.Dialer{
			ClientID: clientID, Timeout: requestTimeout, DialFunc: dial, TLS: c.cluster.TLS, SASLMechanism: c.cluster.auth,
		},
		StartOffset: kafka.FirstOffset, WatchPartitionChanges: true,
		SessionTimeout: sessionTimeout, HeartbeatInterval: heartbeatInterval,
		RebalanceTimeout: rebalanceTimeout, JoinGroupBackoff: longPause / 2,
	})
	if err != nil {
		cut()
		return nil, nil, err
	}
	return group, func() {
		defer cut()
		defer time.AfterFunc(leaveTimeout, cut).Stop()
		_ = group.Close() // always nil
	}, nil
}

func (c *Consumer) nextGeneration(ctx context.Context, group *kafka.ConsumerGroup) (*kafka.Generation, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.stallTimeout, errStalled)
	defer cancel()
	for {
		generation, err := group.Next(ctx)
		switch {
		case err == nil:
			return generation, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("join the group %s: %w", c.group, context.Cause(ctx))
		case !errors.Is(err, kafka.RebalanceInProgress):
			c.kafkaFailures.note(fmt.Errorf("join the group %s: %w", c.group, err))
		}
	}
}

// serve works on a generation's partitions, and returns nil if a rebalance
// ended that.
func (c *Consumer) serve(ctx context.Context, generation *kafka.Generation) error {
	work, stop := context.WithCancel(ctx)
	defer stop()
	finished := make(chan struct{})
	defer close(finished)
	// The group does not join again before this function has returned.
	generation.Start(func(member context.Context) {
		defer context.AfterFunc(member, stop)()
		<-finished
	})

	partitions := c.assign(generation.Assignments[c.cluster.Topic])
	defer c.assigned.Store(new([]*partition))
	fetched := make(chan []message)
	workers, workerCtx := errgroup.WithContext(work)
	for _, p := range partitions {
		workers.Go(func() error { return c.follow(workerCtx, p, fetched) })
	}
	workers.Go(func() error { return c.store(workerCtx, generation, fetched) })
	err := workers.Wait()
	if work.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (c *Consumer) assign(assignments []kafka.PartitionAssignment) []*partition {
	partitions := make([]*partition, len(assignments))
	for i, assignment := range assignments {
		p := c.known[assignment.ID]
		// If another consumer has gone further, what is known of the segments is out of date.
		if p == nil || assignment.Offset > p.stored.Load() {
			p = &partition{id: assignment.ID, expected: map[[16]byte]uint64{}}
			c.known[p.id] = p
		}
		p.next = assignment.Offset
		p.stored.Store(max(0, assignment.Offset))
		partitions[i] = p
	}
	c.assigned.Store(&partitions)
	c.joins.Inc()
	c.log.Info("joined the consumer group", "group", c.group, "partitions", len(partitions))
	return partitions
}
