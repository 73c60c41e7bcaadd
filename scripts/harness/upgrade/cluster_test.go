package upgrade

import (
	"crypto/rand"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/pkg/clickv1"
	"github.com/hopline/hopline/scripts/harness/rig"
)

// The steps are those of "Upgrading" in docs/operations.md.
func TestClusterIsUpgradedUnderLoad(t *testing.T) {
	t.Parallel()
	in := planReleased(t, rig.Cluster)
	in.Start(t)
	// One node cannot reach Kafka until it is upgraded, so its spool holds all that it serves.
	cutOff, args := in.Redirects[1], in.Redirects[1].Args
	cutOff.Args = append(cutOff.Args, "--kafka", rig.FreeAddr(t))
	cutOff.Restart(t)
	s := fill(t, in)
	s.repeatInThePast(t, in, 1, 2, 9, 30, 45)
	got := s.visit(t, in.Node(0), 1)
	s.awaitLog(t, in)
	load, test := startLoad(t, in), startABTest(t, in)
	test.swapAndVisit(t, in.Redirects...)
	answers := s.record(t, in)

	backup := filepath.Join(t.TempDir(), "hopline.backup")
	rig.Run(t, asReleased(t, operation(t, in, "backup", backup))).WantSuccess()

	for _, p := range in.Creators {
		p.Stop(t)
	}
	waiting := load.uploadCampaign(t)
	for _, p := range slices.Concat(in.Consoles, in.Analytics) {
		p.Stop(t)
	}
	load.await(t) // These wait in Kafka.
	for _, p := range slices.Concat(in.Creators, in.Consoles, in.Analytics) {
		p.Program = ""
	}
	in.Start(t)
	wantAnswers(t, in, answers)
	load.wantCampaignDone(t, waiting)

	cutOff.Args = args
	for _, node := range in.Redirects {
		load.wantChangesServed(t)
		test.swapAndVisit(t, in.Redirects...)
		node.Program = ""
		node.Restart(t)
	}
	load.wantChangesServed(t)
	load.wantCountedOnce(t)
	test.wantResults(t)
	s.awaitLog(t, in)
	wantSame(t, "what visitors get", got, s.visit(t, in.Node(1), 1))
	s.wantUsable(t, in)
	in.Kill()

	t.Run("backup", func(t *testing.T) {
		restored := rig.Start(t, rig.Single, rig.Stopped(), settings, rig.Flags("--base-url", in.BaseURL))
		rig.Run(t, operation(t, restored, "restore", backup, "--shards", "4")).WantSuccess()
		restored.Start(t)
		wantAnswers(t, restored, answers)
		wantSame(t, "what visitors get", got, s.visit(t, restored.Node(0), 1))
		s.wantUsable(t, restored)
	})
}

// repeatInThePast publishes the topic's clicks again as those of earlier days, so that the totals
// have a history.
func (s *sample) repeatInThePast(t *testing.T, in *rig.Installation, daysAgo ...int) {
	client := in.Kafka(t)
	clicks := clicksInTopic(t, in, client)
	for _, days := range daysAgo {
		batch := &clickv1.Batch{Segment: []byte(rand.Text()[:16]), Clicks: clicks[min(days, len(clicks)):]}
		shift := func(by time.Duration) {
			for _, click := range batch.Clicks {
				click.At += by.Milliseconds()
			}
		}
		age := time.Duration(days) * 25 * time.Hour
		shift(-age)
		message, err := clickbatch.Encode(batch)
		must(t, err)
		shift(age)
		reply, err := client.Produce(t.Context(), &kafka.ProduceRequest{
			Topic: in.Topic, RequiredAcks: kafka.RequireAll, Records: kafka.NewRecordReader(kafka.Record{Value: kafka.NewBytes(message)}),
		})
		must(t, err)
		must(t, reply.Error)
		s.visits += len(batch.Clicks)
	}
}

func clicksInTopic(t *testing.T, in *rig.Installation, client *kafka.Client) (clicks []*clickv1.Click) {
	ends, err := in.TopicEnds(client)
	must(t, err)
	for partition, end := range ends {
		if end == 0 {
			continue
		}
		reply, err := client.Fetch(t.Context(), &kafka.FetchRequest{Topic: in.Topic, Partition: partition, MaxBytes: 1 << 20})
		must(t, err)
		for range end {
			record, err := reply.Records.ReadRecord()
			must(t, err)
			message, err := io.ReadAll(record.Value)
			must(t, err)
			batch, err := clickbatch.Decode(message)
			must(t, err)
			clicks = append(clicks, batch.Clicks...)
		}
	}
	return clicks
}
