package delivery

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// erase deletes the topic, and waits until what it held is gone.
func (t topic) erase() {
	t.delete()
	eventually(t, "the topic to go", func() bool {
		defer t.admin.disconnect()
		_, err := t.admin.describe(t.Context(), t.Topic)
		return errors.Is(err, kafka.UnknownTopicOrPartition)
	})
}

func drainClicks(t *testing.T, s *Shipper, clicks int) {
	record(s, clicks)
	must(t, s.Drain(t.Context()))
}

func TestClicksDeletedWithTheTopicWhileNobodyReadsAreAGap(t *testing.T) {
	topic, sink := newTopic(t, 2), new(ledger)
	known, fresh, ended := topic.shipper(), topic.shipper(), topic.shipper()
	drainClicks(t, known, 10)
	stop := start(t, topic.consumer(sink, "").Run)
	sink.await(t, 10)
	stop()
	for _, s := range []*Shipper{known, fresh, ended} {
		drainClicks(t, s, 481)
	}
	topic.erase()
	drainClicks(t, known, 5)
	drainClicks(t, fresh, 5)

	c := topic.consumer(sink, "")
	stop = start(t, c.Run)
	sink.await(t, 20)
	eventually(t, "every segment to be accounted for", func() bool {
		unseen, err := topic.registry.Unseen(t.Context())
		return err == nil && len(unseen) == 0
	})
	stop()
	if gaps := testutil.ToFloat64(c.gaps); gaps != 3 {
		t.Errorf("counted %v gaps in three segments", gaps)
	}

	c = topic.consumer(sink, "-replay")
	start(t, c.Run)
	drainClicks(t, known, 1)
	sink.await(t, 21)
	if gaps := testutil.ToFloat64(c.gaps); gaps != 0 {
		t.Errorf("a replay counted %v gaps again", gaps)
	}
}

func TestAGapAtASegmentsStartIsFoundAfterWhatFollowsWasStored(t *testing.T) {
	topic, db := newTopic(t, 1), storetest.Open(t, storetest.SQLite(t))
	topic.registry = deliverydb.New(db)
	drainClicks(t, topic.shipper(), 481)
	shipped, err := topic.registry.Unseen(t.Context())
	must(t, err)
	segment := shipped[0].Segment
	_, err = db.Shard(0).Insert(t.Context(), "click_marks", "group_id, segment, next_index", []any{1, segment[:], 486}, "")
	must(t, err)
	if seen, err := topic.registry.Seen(t.Context(), segment, 481); seen != 0 || err != nil {
		t.Errorf("%d clicks count as seen, want none: %v", seen, err)
	}
}

func deletedTopicComesBack(t *testing.T, settings Kafka) {
	settings.Topic, settings.Partitions = "deleted", 3
	admin, err := newCluster(settings)
	must(t, err)
	defer admin.disconnect()
	topic := topic{TB: t, Kafka: settings, admin: admin}.installed()
	c := topic.consumer(new(ledger), "")
	start(t, c.Run)
	awaitPartitions(t, c, 3)
	joins := testutil.ToFloat64(c.joins)
	topic.delete()
	eventually(t, "a new generation", func() bool { return testutil.ToFloat64(c.joins) > joins })
	admin.disconnect()
	if state, err := admin.describe(t.Context(), topic.Topic); err != nil || state.partitions != 3 {
		t.Errorf("the topic is %+v (%v)", state, err)
	}
}

func TestTwoInstallationsOnOneTopicEachCountTheirOwn(t *testing.T) {
	first := newTopic(t, 2)
	second, sinks := first.installed(), [2]ledger{}
	for i, topic := range []topic{first, second} {
		drainClicks(t, topic.shipper(), 41+i)
	}
	for i, topic := range []topic{first, second} {
		c := topic.consumer(&sinks[i], "")
		start(t, c.Run)
		awaitPartitions(t, c, 2)
		awaitCount(t, "the other's clicks", c.foreign)
		sinks[i].await(t, 41+i)
	}
}

func TestASpoolGoesOnlyWhereItsInstallationReads(t *testing.T) {
	other := newTopic(t, 1)
	other.produce(nil)
	topic := other
	topic.Topic += "-missing"
	for cause, c := range map[string]struct {
		reads click.Topic
		to    Kafka
	}{
		"this installation reads " + topic.Topic: {click.Topic{Name: topic.Topic}, other.Kafka},
		"reads from elsewhere":                   {click.Topic{Name: other.Topic, Cluster: "elsewhere"}, other.Kafka},
		"does not exist":                         {click.Topic{}, topic.Kafka},
	} {
		clicks := openSpool(t, t.TempDir())
		clicks.SetLabel(spool.Label{Topic: c.reads})
		s := newShipper(t, ShipperConfig{Spool: clicks, Kafka: &c.to, MustExist: true})
		record(s, 10)
		if err := s.Drain(t.Context()); err == nil || !strings.Contains(err.Error(), cause) || clicks.Backlog() == 0 {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := topic.admin.describe(t.Context(), topic.Topic); !errors.Is(err, kafka.UnknownTopicOrPartition) {
		t.Errorf("a drain made the topic: %v", err)
	}
}

func TestACompactedTopicIsRefusedUntilItIsMended(t *testing.T) {
	topic := newTopic(t, 1)
	topic.produce(nil)
	setPolicy := func(policy string) {
		_, err := topic.admin.client.IncrementalAlterConfigs(t.Context(), &kafka.IncrementalAlterConfigsRequest{
			Resources: []kafka.IncrementalAlterConfigsRequestResource{{
				ResourceType: kafka.ResourceTypeTopic, ResourceName: topic.Topic,
				Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: "cleanup.policy", Value: policy}},
			}},
		})
		must(t, err)
		eventually(t, "the policy", func() bool { return (topic.admin.checkCleanup(t.Context()) == nil) == (policy == "delete") })
	}
	setPolicy("compact,delete")
	s := topic.shipper()
	record(s, 10)
	if err := s.Drain(t.Context()); err == nil || !strings.Contains(err.Error(), "compacted") || s.Shipped() != 0 {
		t.Fatalf("shipped %d clicks: %v", s.Shipped(), err)
	}
	setPolicy("delete")
	if must(t, s.Drain(t.Context())); s.Shipped() != 10 {
		t.Errorf("shipped %d clicks", s.Shipped())
	}
}

func TestATopicWithTooFewReplicasIsReported(t *testing.T) {
	topic := newTopic(t, 1)
	topic.Replicas, topic.admin.Replicas = 3, 1
	topic.produceClicks(0, 1)
	c := topic.consumer(new(ledger), "")
	start(t, c.Run)
	eventually(t, "two missing replicas", func() bool { return c.missingReplicas.Load() == 2 })
}

func TestASilentFirstBrokerKeepsNobodyOut(t *testing.T) {
	topic, sink := newTopic(t, 1), new(ledger)
	silent, err := net.Listen("tcp", "127.0.0.1:0") // the kernel accepts, and nobody reads
	must(t, err)
	defer silent.Close()
	topic.Brokers = append([]string{silent.Addr().String()}, topic.Brokers...)
	s, c := topic.shipper(), topic.consumer(sink, "")
	s.kafka.transport.DialTimeout, c.cluster.transport.DialTimeout = time.Second, time.Second
	record(s, 10)
	start(t, s.Run)
	start(t, c.Run)
	sink.await(t, 10)
}

func TestWholeAddressesLeftInASpoolDoNotReachTheTopic(t *testing.T) {
	topic, sink, dir := newTopic(t, 1), new(ledger), t.TempDir()
	s := newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Sink: sink})
	s.spool.SetLabel(spool.Label{Installation: topic.installation})
	record(s, 2*maxRemasked+1)
	must(t, s.spool.Close())
	s = newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Kafka: &topic.Kafka, Masker: &click.Masker{Mode: click.NoAddress}})
	must(t, s.Drain(context.Background()))
	start(t, topic.consumer(sink, "").Run)
	sink.await(t, 2*maxRemasked+1)
	visitors := map[uint64]bool{}
	for _, c := range sink.clicks {
		if visitors[c.Pseudonym] = true; c.IP != (netip.Addr{}) {
			t.Fatalf("the topic has %s", c.IP)
		}
	}
	if len(visitors) != len(sink.clicks) {
		t.Errorf("%d addresses became %d visitors", len(sink.clicks), len(visitors))
	}
}
