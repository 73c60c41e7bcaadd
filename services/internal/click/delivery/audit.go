package delivery

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

const (
	// auditInterval is how often shippers record their progress, and consumers
	// compare it with their own.
	auditInterval = 2 * time.Second
	// marksLane is the lane of the registry, which no Sink uses.
	marksLane = math.MaxInt64
)

// marks finds the gaps in one load, from how far its segments had been seen.
type marks struct {
	registry Registry
	batches  []click.Batch
	seen     map[[16]byte]uint64
}

// read must come before the batches are stored, as Registry.Seen requires.
func (m *marks) read(ctx context.Context) error {
	m.seen = map[[16]byte]uint64{}
	for _, batch := range m.batches {
		if _, known := m.seen[batch.Segment]; known {
			continue
		}
		seen, err := m.registry.Seen(ctx, batch.Segment, batch.First)
		if err != nil {
			return fmt.Errorf("read the mark of segment %x: %w", batch.Segment, err)
		}
		m.seen[batch.Segment] = seen
	}
	return nil
}

// advance calls gap for the clicks that are missing before any batch.
func (m *marks) advance(gap func(segment [16]byte, first, clicks uint64)) {
	for _, batch := range m.batches {
		seen := m.seen[batch.Segment]
		if batch.First > seen {
			gap(batch.Segment, seen, batch.First-seen)
		}
		m.seen[batch.Segment] = max(seen, batch.First+uint64(len(batch.Clicks)))
	}
}

func (m *marks) write(ctx context.Context) error {
	for segment, next := range m.seen {
		if err := m.registry.SetSeen(ctx, segment, next); err != nil {
			return fmt.Errorf("move the mark of segment %x: %w", segment, err)
		}
	}
	return nil
}

func (c *Consumer) reportGap(segment [16]byte, first, clicks uint64) {
	c.gaps.Inc()
	c.log.Error("clicks are missing from a segment", "segment", fmt.Sprintf("%x", segment), "first", first, "clicks", clicks)
}

// audit watches the topic's settings and the ends of the segments until ctx ends.
// It returns errRebalance if the topic is no longer the one that was shared out.
func (c *Consumer) audit(ctx context.Context, topic topicState, partitions []*partition) error {
	complaints := rate.Sometimes{Interval: logInterval}
	for {
		// Outages of Kafka and of the database are reported by the work that they stop.
		if err := c.auditRegistry(ctx, topic, partitions); err != nil {
			c.log.Debug("cannot compare the clicks read with those shipped", "error", err)
		}
		now, err := c.cluster.describe(ctx, c.cluster.Topic)
		if err == nil {
			c.checkReplicas(now)
		}
		if now.brokers > 0 && now.partitions != topic.partitions {
			return errRebalance
		}
		// Reading goes on, which is what saves the clicks that are there.
		if err := c.cluster.checkCleanup(ctx); errors.Is(err, errUnfit) {
			complaints.Do(func() { c.log.Error("redirect nodes are holding back their clicks", "error", err) })
		}
		if !wait.For(ctx, auditInterval) {
			return ctx.Err()
		}
	}
}

func (c *Consumer) checkReplicas(topic topicState) {
	wanted := c.cluster.wantedReplicas(topic)
	missing := int64(max(0, wanted-topic.replicas))
	if c.missingReplicas.Swap(missing) != missing && missing > 0 {
		c.log.Warn("the Kafka topic has too few replicas, so the loss of a broker can lose clicks",
			"topic", c.cluster.Topic, "replicas", topic.replicas, "wanted", wanted)
	}
}

// auditRegistry tells shippers where to ship, and each partition what it should
// hold. No later batch would show that the end of a segment is missing.
func (c *Consumer) auditRegistry(ctx context.Context, topic topicState, partitions []*partition) error {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	if err := c.registry.SetTopic(ctx, click.Topic{Cluster: topic.cluster, Name: c.cluster.Topic}); err != nil {
		return err
	}
	unseen, err := c.registry.Unseen(ctx)
	if err != nil {
		return err
	}
	for _, p := range partitions {
		var ends []click.Batch
		for _, shipped := range unseen {
			if shipped.Partition%topic.partitions == p.id {
				ends = append(ends, click.Batch{Segment: shipped.Segment, First: shipped.Next})
			}
		}
		p.shipped.Store(&ends)
	}
	return nil
}
