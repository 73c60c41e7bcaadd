package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"
)

// EventTopic writes keyed messages to a topic, which it creates if that is missing.
type EventTopic struct{ cluster *cluster }

// NewEventTopic does not connect.
func NewEventTopic(k Kafka) (*EventTopic, error) {
	c, err := newCluster(k)
	return &EventTopic{c}, err
}

// Close ends the connections.
func (t *EventTopic) Close() error {
	t.cluster.disconnect()
	return nil
}

// Publish returns nil once all in-sync replicas have every message. After an error
// some may have been written. Those with one key go to one partition, in order, and
// it is the one that Kafka's own client would choose.
func (t *EventTopic) Publish(ctx context.Context, keys, messages [][]byte) error {
	c := t.cluster
	state, err := c.ensureClickTopic(ctx)
	if err != nil {
		return err
	}
	partitions := make([]int, state.partitions)
	for i := range partitions {
		partitions[i] = i
	}
	records, now := map[int][]kafka.Record{}, time.Now()
	for i, key := range keys {
		p := kafka.Murmur2Balancer{}.Balance(kafka.Message{Key: key}, partitions...)
		records[p] = append(records[p], kafka.Record{Time: now, Key: kafka.NewBytes(key), Value: kafka.NewBytes(messages[i])})
	}
	var writes errgroup.Group
	for p, some := range records {
		writes.Go(func() error {
			reply, err := c.client.Produce(ctx, &kafka.ProduceRequest{Topic: c.Topic, Partition: p, RequiredAcks: kafka.RequireAll, Records: kafka.NewRecordReader(some...)})
			if err != nil {
				return err
			}
			return reply.Error
		})
	}
	if err := writes.Wait(); err != nil {
		c.disconnect()
		return fmt.Errorf("write to %s: %w", c.Topic, err)
	}
	return nil
}
