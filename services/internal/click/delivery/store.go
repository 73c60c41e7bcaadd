package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/services/internal/click"
)

const (
	// writeClicks is the number of clicks at which a write stops gathering.
	writeClicks = 10_000
	// writeMessages does the same for messages with few clicks or none.
	writeMessages = 5_000
	// maxSegments bounds what a partition remembers for finding gaps.
	maxSegments       = 4096
	deadLetterTimeout = 5 * time.Second
)

// load is what goes into one write.
type load struct {
	batches          []click.Batch
	clicks, messages int
	oldest           time.Time
	ends             map[*partition]int64
}

// store writes whatever has been fetched, so writes grow with the backlog.
func (c *Consumer) store(ctx context.Context, generation *kafka.Generation, fetched <-chan []message) error {
	var pending []message
	for {
		if len(pending) == 0 {
			select {
			case pending = <-fetched:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		next := load{ends: map[*partition]int64{}, oldest: pending[0].produced}
		for len(pending) > 0 && next.clicks < writeClicks && next.messages < writeMessages {
			c.add(ctx, &next, pending[0])
			if pending = pending[1:]; len(pending) == 0 {
				select {
				case pending = <-fetched:
				default:
				}
			}
		}
		if err := c.write(ctx, &next); err != nil {
			return err
		}
		c.commit(generation, next.ends)
	}
}

func (c *Consumer) add(ctx context.Context, to *load, m message) {
	to.messages++
	to.ends[m.partition] = m.offset + 1
	if m.produced.Before(to.oldest) {
		to.oldest = m.produced
	}
	batch, err := decode(m.value)
	if err != nil {
		c.setAside(ctx, m, err)
		return
	}
	if missing := m.partition.advance(batch); missing > 0 {
		c.gaps.Inc()
		c.log.Error("clicks are missing from a segment", "segment", fmt.Sprintf("%x", batch.Segment),
			"first", batch.First-missing, "clicks", missing, "partition", m.partition.id, "offset", m.offset)
	}
	if len(batch.Clicks) > 0 {
		to.batches = append(to.batches, batch)
		to.clicks += len(batch.Clicks)
	}
}

// advance returns how many clicks are missing between the batch and the one
// before it in its segment.
func (p *partition) advance(batch click.Batch) (missing uint64) {
	expected, seen := p.expected[batch.Segment]
	if seen && batch.First > expected {
		missing = batch.First - expected
	}
	if !seen && len(p.expected) >= maxSegments {
		clear(p.expected)
	}
	p.expected[batch.Segment] = max(expected, batch.First+uint64(len(batch.Clicks)))
	return missing
}

func (c *Consumer) write(ctx context.Context, l *load) error {
	if len(l.batches) == 0 {
		return ctx.Err()
	}
	c.oldest.Store(l.oldest.UnixMilli())
	defer c.oldest.Store(0)
	if err := c.sinkFailures.retry(ctx, func() error { return c.sink.Write(ctx, l.batches) }); err != nil {
		return err
	}
	c.clicks.Add(float64(l.clicks))
	return nil
}

// commit may fail without harm: the messages would only be read again.
func (c *Consumer) commit(generation *kafka.Generation, ends map[*partition]int64) {
	offsets := make(map[int]int64, len(ends))
	for p, end := range ends {
		offsets[p.id] = end
	}
	if err := generation.CommitOffsets(map[string]map[int]int64{c.cluster.Topic: offsets}); err != nil {
		c.kafkaFailures.note(fmt.Errorf("commit offsets: %w", err))
	}
	for p, end := range ends {
		p.stored.Store(end)
	}
}

// setAside copies a message to the dead-letter topic. It does not insist, since
// a bad message must hold up nothing, and the log says where the original is.
func (c *Consumer) setAside(ctx context.Context, m message, why error) {
	ctx, cancel := context.WithTimeout(ctx, deadLetterTimeout)
	defer cancel()
	topic := c.cluster.Topic + deadSuffix
	origin := fmt.Sprintf("%s/%d/%d", c.cluster.Topic, m.partition.id, m.offset)
	var refused error
	err := c.kafkaFailures.retry(ctx, func() error {
		_, err := c.cluster.ensureTopic(ctx, topic, 1)
		if err == nil {
			err = c.cluster.produce(ctx, topic, 0, kafka.Record{
				Key: kafka.NewBytes(m.key), Value: kafka.NewBytes(m.value),
				Headers: []kafka.Header{{Key: "origin", Value: []byte(origin)}, {Key: "error", Value: []byte(why.Error())}},
			})
		}
		if isRefusal(err) {
			refused = err
			return nil
		}
		return err
	})
	c.dead.Inc()
	if err = errors.Join(err, refused); err != nil {
		c.log.Error("passed over a message that cannot be decoded, without a copy", "origin", origin, "error", why, "copy", err)
		return
	}
	c.log.Error("set aside a message that cannot be decoded", "origin", origin, "error", why, "topic", topic)
}

// isRefusal reports whether a broker has answered in a way that waiting will not change.
func isRefusal(err error) bool {
	code, ok := errors.AsType[kafka.Error](err)
	return ok && !code.Temporary()
}
