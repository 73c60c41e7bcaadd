package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/click"
)

const (
	// writeClicks is the number of clicks at which a write stops gathering.
	writeClicks = 10_000
	// writeMessages does the same for messages with few clicks or none.
	writeMessages = 5_000
)

// errRewind ends the fetching, so that it starts again at an earlier place.
var errRewind = errors.New("going back for a lane that was held")

// place is a position in the topic. It is never changed.
type place struct {
	offsets map[int]int64 // of the next message, by partition
	// oldest is when the oldest message that was read there was produced, or zero.
	oldest time.Time
}

// Earlier implements position.
func (p place) Earlier(other place) place {
	earlier := place{maps.Clone(p.offsets), p.oldest}
	for id, offset := range other.offsets {
		earlier.offsets[id] = min(earlier.offsets[id], offset)
	}
	if p.oldest.IsZero() || (!other.oldest.IsZero() && other.oldest.Before(p.oldest)) {
		earlier.oldest = other.oldest
	}
	return earlier
}

// load is what goes into one write.
type load struct {
	batches          []click.Batch
	clicks, messages int
	from, to         place
}

// generation is a consumer's work between two rebalances.
type generation struct {
	*Consumer
	member     *member
	partitions []*partition
	lanes      *lanes[place]
	at         place
}

// consume stores the partitions' messages until ctx ends or Kafka stalls.
func (g *generation) consume(ctx context.Context) error {
	g.lanes = newLanes[place](ctx, g.sinkFailures)
	defer g.lanes.close()
	defer g.oldest.Store(0)
	for {
		fetched := make(chan []message)
		workers, ctx := errgroup.WithContext(ctx)
		for _, p := range g.partitions {
			p.next = g.at.offsets[p.id]
			workers.Go(func() error { return g.follow(ctx, p, fetched) })
		}
		workers.Go(func() error { return g.store(ctx, fetched) })
		if err := workers.Wait(); !errors.Is(err, errRewind) {
			return err
		}
	}
}

// store writes whatever has been fetched, so writes grow with the backlog.
func (g *generation) store(ctx context.Context, fetched <-chan []message) error {
	var pending []message
	for ctx.Err() == nil {
		if len(pending) == 0 {
			select {
			case pending = <-fetched:
			case <-g.lanes.ended:
			case <-ctx.Done():
			}
		}
		if len(pending) > 0 {
			var next *load
			next, pending = g.gather(ctx, pending, fetched)
			if ctx.Err() != nil {
				break // a message may not have been set aside
			}
			g.write(ctx, next)
			g.commit(ctx)
		}
		if back, rewound := g.lanes.resume(g.at); rewound {
			g.at = place{offsets: back.offsets}
			return errRewind
		}
	}
	return ctx.Err()
}

func (g *generation) gather(ctx context.Context, pending []message, fetched <-chan []message) (_ *load, rest []message) {
	l := &load{from: place{maps.Clone(g.at.offsets), time.Now()}, to: place{offsets: maps.Clone(g.at.offsets)}}
	for len(pending) > 0 && l.clicks < writeClicks && l.messages < writeMessages {
		g.add(ctx, l, pending[0])
		if pending = pending[1:]; len(pending) == 0 {
			select {
			case pending = <-fetched:
			default:
			}
		}
	}
	return l, pending
}

func (g *generation) add(ctx context.Context, l *load, m message) {
	l.messages++
	if m.ends != nil {
		l.batches = append(l.batches, m.ends...)
		return
	}
	p := m.partition
	// An offset is below the last one if the topic was made anew.
	l.from.offsets[p.id], l.to.offsets[p.id] = min(l.from.offsets[p.id], m.offset), m.offset+1
	if m.produced.Before(l.from.oldest) {
		l.from.oldest = m.produced
	}
	again := m.offset < p.furthest
	p.furthest = max(p.furthest, m.offset+1)
	installation, whole, err := decode(m.value)
	if err != nil {
		if !again {
			g.setAside(ctx, m, err)
		}
		return
	}
	batch := g.sources.Take(installation, whole)
	if foreign := len(whole.Clicks) - len(batch.Clicks); foreign > 0 && !again {
		g.foreign.Add(float64(foreign))
		g.foreignLog.Do(func() {
			g.log.Warn("passing over the clicks of another installation on the same topic", "installation", installation, "topic", g.cluster.Topic)
		})
	}
	if len(batch.Clicks) > 0 {
		l.batches = append(l.batches, batch)
		l.clicks += len(batch.Clicks)
	}
}

// write moves the segments' marks only when every lane has the load. If one is
// held, the load will be read again.
func (g *generation) write(ctx context.Context, l *load) {
	g.at = l.to
	g.noteOldest(g.lanes.stored(l.from))
	m := &marks{registry: g.registry, batches: l.batches}
	g.lanes.write([]click.Part{{Lane: marksLane, Write: m.read}}, l.from)
	g.lanes.write(g.sink.Split(ctx, l.batches, g.lanes.isHeld), l.from)
	g.clicks.Add(float64(l.clicks))
	if len(g.lanes.held) == 0 {
		m.advance(g.reportGap)
		g.lanes.write([]click.Part{{Lane: marksLane, Write: m.write}}, l.from)
	}
}

func (g *generation) noteOldest(unstored place) {
	if unstored.oldest.IsZero() {
		g.oldest.Store(0)
	} else {
		g.oldest.Store(unstored.oldest.UnixMilli())
	}
}

// commit may fail without harm: the messages would only be read again.
func (g *generation) commit(ctx context.Context) {
	stored := g.lanes.stored(g.at)
	g.noteOldest(stored)
	var offsets []kafka.OffsetCommit
	for _, p := range g.partitions {
		if offset := stored.offsets[p.id]; offset >= 0 && offset != p.committed {
			offsets = append(offsets, kafka.OffsetCommit{Partition: p.id, Offset: offset})
			p.stored.Store(offset)
		}
	}
	if len(offsets) == 0 {
		return
	}
	// A rebalance or a stop should not waste what has just been stored.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	if err := g.member.commit(ctx, offsets); err != nil {
		g.kafkaFailures.note(fmt.Errorf("commit offsets: %w", err))
		return
	}
	for _, p := range g.partitions {
		p.committed = stored.offsets[p.id]
	}
}
