package delivery

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/pkg/clickv1"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// topic is a topic of one test's own, on a real broker.
type topic struct {
	testing.TB
	Kafka
	admin        *cluster
	registry     *deliverydb.Registry
	installation string
}

func needKafka(t testing.TB) []string {
	brokers := os.Getenv("HOPLINE_TEST_KAFKA")
	if brokers == "" {
		t.Skip("needs Kafka: set HOPLINE_TEST_KAFKA, or run scripts/test")
	}
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	return strings.Split(brokers, ",")
}

func newTopic(t testing.TB, partitions int) topic {
	settings := Kafka{Brokers: needKafka(t), Topic: "test-" + rand.Text(), Partitions: partitions}
	admin, err := newCluster(settings)
	must(t, err)
	made := topic{TB: t, Kafka: settings, admin: admin}.installed()
	t.Cleanup(made.delete)
	return made
}

func (t topic) delete() {
	defer t.admin.disconnect()
	_, err := t.admin.client.DeleteTopics(context.Background(), &kafka.DeleteTopicsRequest{Topics: []string{t.Topic, t.Topic + deadSuffix}})
	must(t, err)
}

// installed returns the topic as a new installation uses it.
func (t topic) installed() topic {
	s := storetest.Open(t, storetest.SQLite(t))
	t.registry, t.installation = deliverydb.New(s), s.Installation.ID
	return t
}

func (t topic) shipper() *Shipper {
	clicks := openSpool(t, t.TempDir())
	clicks.SetLabel(spool.Label{Installation: t.installation})
	return newShipper(t, ShipperConfig{Spool: clicks, Kafka: &t.Kafka, Registry: t.registry})
}

func (t topic) consumer(sink Sink, group string) *Consumer {
	c, err := NewConsumer(ConsumerConfig{
		Kafka: t.Kafka, Group: t.Topic + group, Installation: t.installation,
		Sink: sink, Registry: t.registry, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	must(t, err)
	return c
}

func (t topic) produce(value []byte) {
	eventually(t, "the topic", func() bool {
		_, err := t.admin.ensureClickTopic(t.Context())
		return err == nil && t.admin.produce(t.Context(), t.Topic, 0, kafka.Record{Value: kafka.NewBytes(value)}) == nil
	})
}

func (t topic) produceClicks(first uint64, clicks int) {
	value, err := clickbatch.Encode(&clickv1.Batch{Installation: t.installation, Segment: make([]byte, 16), First: first, Clicks: make([]*clickv1.Click, clicks)})
	must(t, err)
	t.produce(value)
}

func awaitCount(t *testing.T, what string, counter prometheus.Counter) {
	t.Helper()
	eventually(t, what, func() bool { return testutil.ToFloat64(counter) > 0 })
}

func awaitPartitions(t *testing.T, c *Consumer, want int) {
	t.Helper()
	eventually(t, "the assignment", func() bool { return len(*c.assigned.Load()) == want })
}

func TestClicksArriveOnceThroughRebalances(t *testing.T) {
	topic, sink := newTopic(t, 4), new(ledger)
	first, second := topic.consumer(sink, ""), topic.consumer(sink, "")
	stopFirst := start(t, first.Run)
	shippers := []*Shipper{topic.shipper(), topic.shipper(), topic.shipper()}
	total := 0
	for _, step := range []func(){
		func() { awaitPartitions(t, first, 4) },
		func() { start(t, second.Run); awaitPartitions(t, second, 2) },
		func() { stopFirst(); awaitPartitions(t, second, 4) },
	} {
		for _, s := range shippers {
			record(s, 4000)
			must(t, s.Drain(t.Context()))
			total += 4000
		}
		step()
	}
	sink.await(t, total)
	if gaps := testutil.ToFloat64(first.gaps) + testutil.ToFloat64(second.gaps); gaps != 0 {
		t.Errorf("%v gaps", gaps)
	}
}

func TestOffsetsAreCommittedOnlyAfterTheWrite(t *testing.T) {
	topic, sink := newTopic(t, 1), new(ledger)
	sink.down.Store(true)
	c := topic.consumer(sink, "")
	stop := start(t, c.Run)
	topic.produceClicks(0, 1000)
	awaitCount(t, "a failed write", c.sinkFailures.count)
	for n := range uint64(11) {
		topic.produceClicks(1000*(n+1), 1000)
	}
	eventually(t, "the lag to show", func() bool { return c.lag() >= 12 })
	stop()

	sink.down.Store(false)
	c = topic.consumer(sink, "")
	stop = start(t, c.Run)
	sink.await(t, 12_000)
	eventually(t, "the lag to clear", func() bool { return c.lag() == 0 })
	stop()
	_, before, largest := sink.counts()
	if largest != writeClicks {
		t.Errorf("the backlog was written %d clicks at a time", largest)
	}

	topic.produceClicks(12_000, 1)
	start(t, topic.consumer(sink, "").Run)
	sink.await(t, 12_001)
	if _, repeats, _ := sink.counts(); repeats != before {
		t.Errorf("a restart read %d clicks again", repeats-before)
	}
	start(t, topic.consumer(sink, "-replay").Run)
	eventually(t, "a new group to replay the topic", func() bool { _, repeats, _ := sink.counts(); return repeats >= 12_001 })
}

func TestAnOutageOrALostAcknowledgementLosesNothing(t *testing.T) {
	topic, sink := newTopic(t, 2), new(ledger)
	s, c := topic.shipper(), topic.consumer(sink, "")
	toKafka, fromKafka := interpose(s.kafka.cluster), interpose(c.cluster)
	for round := 1; round <= 2; round++ {
		toKafka.down.Store(true)
		fromKafka.down.Store(true)
		if round == 1 {
			start(t, s.Run)
			start(t, c.Run)
		}
		failed := testutil.ToFloat64(s.failures.count)
		record(s, 5000)
		eventually(t, "the outage to show", func() bool { return testutil.ToFloat64(s.failures.count) > failed })
		toKafka.down.Store(false)
		fromKafka.down.Store(false)
		sink.await(t, 5000*round)
	}
	toKafka.loseAck.Store(true)
	record(s, 5000)
	sink.await(t, 15_000)
	eventually(t, "the repeated batch", func() bool { _, repeats, _ := sink.counts(); return repeats > 0 })
}

func TestTheWatchdogRebuildsAStalledConsumer(t *testing.T) {
	topic, sink := newTopic(t, 1), new(ledger)
	c := topic.consumer(sink, "")
	c.stallTimeout, c.cluster.client.Timeout = 3*time.Second, 3*time.Second
	network := interpose(c.cluster)
	start(t, c.Run)
	topic.produceClicks(0, 5)
	sink.await(t, 5)
	before := testutil.ToFloat64(c.restarted)
	network.silent.Store(true)
	topic.produceClicks(5, 5)
	eventually(t, "the watchdog", func() bool { return testutil.ToFloat64(c.restarted) > before })
	network.silent.Store(false)
	sink.await(t, 10)
}

func TestABadMessageIsSetAsideAndAGapCounted(t *testing.T) {
	topic, sink := newTopic(t, 1), new(ledger)
	topic.produceClicks(0, 5)
	topic.produce([]byte("not a batch"))
	topic.produce(nil)
	topic.produceClicks(3, 4)
	topic.produceClicks(9, 1)
	c := topic.consumer(sink, "")
	start(t, c.Run)
	sink.await(t, 8)
	awaitCount(t, "the gap", c.gaps)
	if dead, gaps := testutil.ToFloat64(c.dead), testutil.ToFloat64(c.gaps); dead != 2 || gaps != 1 {
		t.Errorf("counted %v dead letters and %v gaps", dead, gaps)
	}

	topic.admin.disconnect()
	reply, err := topic.admin.client.Fetch(t.Context(), &kafka.FetchRequest{Topic: topic.Topic + deadSuffix, MaxBytes: fetchBytes})
	must(t, err)
	copied, err := reply.Records.ReadRecord()
	must(t, err)
	value, err := readAndClose(copied.Value)
	must(t, err)
	if string(value) != "not a batch" || !strings.HasPrefix(string(copied.Headers[0].Value), topic.Topic+"/0/") {
		t.Errorf("the copy is %q, with %q", value, copied.Headers)
	}
}

func TestATopicMadeAnewIsReadFromItsStart(t *testing.T) {
	topic, sink := newTopic(t, 1), new(ledger)
	c := topic.consumer(sink, "")
	start(t, c.Run)
	for n := range uint64(5) {
		topic.produceClicks(n, 1)
	}
	sink.await(t, 5)
	topic.delete()
	eventually(t, "the topic to go", func() bool {
		defer topic.admin.disconnect()
		_, end, _ := topic.admin.bounds(t.Context(), 0)
		return end <= 0
	})
	topic.produceClicks(5, 1)
	sink.await(t, 6)
}

func TestASegmentStaysOnItsPartitionWhenOthersAreAdded(t *testing.T) {
	topic, dir := newTopic(t, 1), t.TempDir()
	s := newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Kafka: &topic.Kafka})
	record(s, 1)
	must(t, s.Drain(t.Context()))
	record(s, 1)
	must(t, s.spool.Close())
	_, before, err := topic.admin.bounds(t.Context(), 0)
	must(t, err)

	_, err = topic.admin.client.CreatePartitions(t.Context(), &kafka.CreatePartitionsRequest{
		Topics: []kafka.TopicPartitionsConfig{{Name: topic.Topic, Count: 16}},
	})
	must(t, err)
	eventually(t, "the new partitions", func() bool {
		topic.admin.disconnect()
		state, _ := topic.admin.ensureClickTopic(t.Context())
		return state.partitions == 16
	})
	must(t, newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Kafka: &topic.Kafka}).Drain(t.Context()))
	if _, end, err := topic.admin.bounds(t.Context(), 0); err != nil || end <= before {
		t.Errorf("the first partition ends at %d (%v), as before", end, err)
	}
}
