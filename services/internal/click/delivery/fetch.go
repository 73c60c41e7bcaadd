package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

const (
	// fetchBytes bounds what a partition holds in memory.
	fetchBytes = 1 << 20
	fetchWait  = 2 * time.Second
)

// partition is a consumer's progress in one partition of the topic.
type partition struct {
	id     int
	next   int64        // the offset to fetch, or kafka.FirstOffset; used by follow alone
	stored atomic.Int64 // the offset after the last message stored
	end    atomic.Int64 // the offset after the last message in Kafka
	// shipped has an empty batch at the end of each segment that shippers have put here.
	shipped atomic.Pointer[[]click.Batch]

	committed int64 // used by store alone
	furthest  int64 // the offset after the last message ever read; used by store alone
}

type message struct {
	partition  *partition
	offset     int64
	produced   time.Time
	key, value []byte
	// ends, in place of a record, says that everything before these should have come.
	ends []click.Batch
}

// follow hands over a partition's messages in order. It is also the watchdog:
// it gives up when it has neither moved nor been up to date for too long. Time
// spent waiting for the sink does not count.
func (c *Consumer) follow(ctx context.Context, p *partition, out chan<- []message) error {
	for healthy := time.Now(); ; {
		// What was acknowledged before a fetch began is below the end that it reports.
		ends := p.shipped.Swap(nil)
		messages, err := c.fetch(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if isGone(err) {
			return fmt.Errorf("read partition %d: %w", p.id, err)
		}
		if err == nil && p.next >= p.end.Load() && ends != nil && len(*ends) > 0 {
			messages = append(messages, message{ends: *ends})
		}
		if len(messages) > 0 {
			c.handOver(ctx, p, messages, out)
		}
		if len(messages) > 0 || err == nil && p.next >= p.end.Load() {
			healthy = time.Now()
			continue
		}
		if err != nil {
			c.cluster.disconnect()
			c.kafkaFailures.note(fmt.Errorf("read partition %d: %w", p.id, err))
		}
		if time.Since(healthy) > c.stallTimeout {
			return fmt.Errorf("%w at offset %d of partition %d", errStalled, p.next, p.id)
		}
		wait.For(ctx, longPause/4)
	}
}

// isGone reports an answer that a deleted topic gives. Its successor has new
// offsets, so the group must be asked for them again.
func isGone(err error) bool {
	return errors.Is(err, kafka.UnknownTopicOrPartition) || errors.Is(err, kafka.NotLeaderForPartition)
}

// handOver keeps the lag up to date for as long as the sink makes it wait.
func (c *Consumer) handOver(ctx context.Context, p *partition, messages []message, out chan<- []message) {
	for {
		select {
		case out <- messages:
			return
		case <-ctx.Done():
			return
		case <-time.After(fetchWait):
			if _, end, err := c.cluster.bounds(ctx, p.id); err == nil {
				p.end.Store(end)
			}
		}
	}
}

func (c *Consumer) fetch(ctx context.Context, p *partition) ([]message, error) {
	if p.next == kafka.FirstOffset {
		if err := c.rewind(ctx, p); err != nil {
			return nil, err
		}
	}
	reply, err := c.cluster.client.Fetch(ctx, &kafka.FetchRequest{
		Topic: c.cluster.Topic, Partition: p.id, Offset: p.next, MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
	})
	switch {
	case err != nil:
		return nil, err
	case errors.Is(reply.Error, kafka.OffsetOutOfRange):
		return nil, c.rewind(ctx, p)
	case reply.Error != nil:
		return nil, reply.Error
	}
	p.end.Store(reply.HighWatermark)
	return p.read(reply.Records)
}

// rewind goes to the first message that Kafka has. That is also the safe place
// when the offset lies past the end, as it does after the topic was made anew.
func (c *Consumer) rewind(ctx context.Context, p *partition) error {
	first, end, err := c.cluster.bounds(ctx, p.id)
	if err != nil {
		return err
	}
	p.end.Store(end)
	if first <= p.next && p.next <= end {
		return nil
	}
	if p.next != kafka.FirstOffset {
		c.gaps.Inc()
		c.log.Error("Kafka no longer has the offset to be read next, so clicks may be missing",
			"partition", p.id, "offset", p.next, "first", first, "end", end)
	}
	p.next = first
	p.stored.Store(first)
	return nil
}

// read returns the messages from p.next on, even if an error follows them.
func (p *partition) read(records kafka.RecordReader) (messages []message, err error) {
	for {
		record, err := records.ReadRecord()
		if errors.Is(err, io.EOF) {
			return messages, nil
		}
		if err != nil {
			return messages, err
		}
		key, keyErr := readAndClose(record.Key)
		value, valueErr := readAndClose(record.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return messages, err
		}
		// Kafka sends a whole record batch, even if it starts before the offset.
		if record.Offset >= p.next {
			messages = append(messages, message{partition: p, offset: record.Offset, produced: record.Time, key: key, value: value})
			p.next = record.Offset + 1
		}
	}
}

func readAndClose(b kafka.Bytes) ([]byte, error) {
	if b == nil {
		return nil, nil
	}
	data, err := kafka.ReadAll(b)
	return data, errors.Join(err, b.Close())
}
