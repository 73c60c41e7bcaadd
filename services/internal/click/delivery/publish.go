package delivery

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/spool"
)

// recheckInterval is how long a topic that was found fit is taken to be so.
const recheckInterval = 10 * time.Second

// publisher sends a spool's clicks to the topic, if its installation reads there.
type publisher struct {
	*cluster
	spool     *spool.Spool
	registry  Registry // may be nil
	mustExist bool
	log       *slog.Logger
	encoder   encoder

	reads      click.Topic // as last learnt
	partitions int         // zero until the topic has been found fit
	checked    time.Time
	progress   sync.Map // a segment's click.Progress, until the registry has it
}

func (p *publisher) publish(ctx context.Context, run spool.Run, message []byte) error {
	if err := p.findTopic(ctx); err != nil {
		return err
	}
	// The remainder matters only if the topic was made anew with fewer partitions.
	partition := p.spool.Pin(int(binary.BigEndian.Uint32(run.Segment[:])%uint32(p.partitions))) % p.partitions
	err := p.produce(ctx, p.Topic, partition, kafka.Record{
		Key: kafka.NewBytes(hex.AppendEncode(nil, run.Segment[:])), Value: kafka.NewBytes(message),
	})
	if err != nil {
		p.partitions = 0
		return err
	}
	pending, _ := p.progress.Load(run.Segment)
	last, _ := pending.(click.Progress)
	p.progress.Store(run.Segment, click.Progress{
		Segment: run.Segment, Partition: partition, Next: run.First + uint64(len(run.Clicks)), FromStart: run.First == 0 || last.FromStart,
	})
	return nil
}

func (p *publisher) findTopic(ctx context.Context) (err error) {
	if p.partitions > 0 && time.Since(p.checked) < recheckInterval {
		return nil
	}
	p.learn(ctx)
	p.checked = time.Now()
	if p.partitions, err = p.checkTopic(ctx); err != nil {
		p.disconnect()
	}
	return err
}

// learn asks where the installation reads, and leaves that in the spool for a
// drain that has no database. Shipping does not depend on an answer.
func (p *publisher) learn(ctx context.Context) {
	if p.registry == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	reads, err := p.registry.Topic(ctx)
	if err != nil {
		p.log.Debug("cannot ask where the installation reads clicks", "error", err)
		return
	}
	p.reads = reads
	label := p.spool.Label()
	label.Topic = cmp.Or(reads, click.Topic{Name: p.Topic})
	p.spool.SetLabel(label)
}

func (p *publisher) checkTopic(ctx context.Context) (partitions int, err error) {
	if p.reads.Name != "" && p.reads.Name != p.Topic {
		return 0, fmt.Errorf("%w %s: this installation reads %s (check --kafka-topic)", errUnfit, p.Topic, p.reads.Name)
	}
	topic, err := p.describe(ctx, p.Topic)
	switch missing := errors.Is(err, kafka.UnknownTopicOrPartition); {
	case err != nil && !missing:
		return 0, fmt.Errorf("find the Kafka topic %s: %w", p.Topic, err)
	case p.reads.Cluster != "" && p.reads.Cluster != topic.cluster:
		return 0, fmt.Errorf("%w %s: it is on the cluster %s, and this installation reads from %s (check --kafka)",
			errUnfit, p.Topic, topic.cluster, p.reads.Cluster)
	case missing && p.mustExist:
		return 0, fmt.Errorf("%w %s: it does not exist (check --kafka-topic, or start analytics, which creates it)", errUnfit, p.Topic)
	}
	if topic, err = p.ensureClickTopic(ctx); err != nil {
		return 0, err
	}
	if err := p.checkCleanup(ctx); err != nil {
		return 0, err
	}
	return topic.partitions, nil
}

// recordProgress lets analytics notice that acknowledged clicks never came. What
// cannot be recorded waits for the next call.
func (p *publisher) recordProgress(ctx context.Context) {
	if p.registry == nil {
		p.progress.Clear()
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), registryTimeout)
	defer cancel()
	for segment, value := range p.progress.Range {
		progress, _ := value.(click.Progress)
		if err := p.registry.SetShipped(ctx, progress); err != nil {
			p.log.Debug("cannot record how far the spool has been shipped", "error", err)
			return
		}
		p.progress.CompareAndDelete(segment, value)
	}
}
