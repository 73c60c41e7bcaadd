package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestClickTopic(t *testing.T) {
	in := rig.Start(t, rig.Cluster)
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/topic", "code": "topic"})
	for range 3 {
		openTimes(t, in, link, 100)
		in.WaitForClicks(t)
	}
	t.Run("kcat reads it", func(t *testing.T) { kcatReadsTopic(t, in, link.Code, 300) })
	t.Run("a replay changes no count", func(t *testing.T) { replayTopic(t, in, link, 300) })
	t.Run("rubbish blocks nothing", func(t *testing.T) { rubbishInTopic(t, in) })
}

// kcatReadsTopic decodes each message twice: with idl/click.proto alone, and with the Go codec.
func kcatReadsTopic(t *testing.T, in *rig.Installation, code string, want int) {
	kcat := exec.Command(rig.Tool(t, "kcat"), "-C", "-b", in.Servers.Kafka, "-t", in.Topic, "-e", "-q", "-f", `%S\n%s`)
	printed := rig.Run(t, kcat)
	printed.WantSuccess()
	var bySchema, byCodec int
	for rest := printed.Stdout; rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			t.Fatal(err)
		}
		message := []byte(body[:size])
		rest = body[size:]

		bySchema += strings.Count(decodeWithProtoc(t, message), fmt.Sprintf("code: %q", code))
		batch, err := clickbatch.Decode(message)
		if err != nil {
			t.Fatal(err)
		}
		byCodec += len(batch.GetClicks())
	}
	if bySchema != want || byCodec != want {
		t.Errorf("protoc finds %d clicks and the codec %d; want %d", bySchema, byCodec, want)
	}
}

func decodeWithProtoc(t *testing.T, message []byte) string {
	plain, err := snappy.Decode(nil, message)
	if err != nil {
		t.Fatal(err)
	}
	protoc := exec.Command(rig.Tool(t, "protoc"), "-I", rig.Path("idl"), "--decode", "hopline.click.v1.Batch", "click.proto")
	protoc.Stdin = bytes.NewReader(plain)
	return rig.Run(t, protoc).WantSuccess()
}

func replayTopic(t *testing.T, in *rig.Installation, link rig.Link, clicks int) {
	api := in.API(t)
	report := func() []any {
		stats := api.Get(rig.LinkPath(link.Code) + "/stats").JSON()
		rows := rig.List[rig.JSON](api, rig.LinkPath(link.Code)+"/clicks?limit=1000")
		return []any{api.Link(link.Code).Clicks, stats["clicks"], stats["visitors"], stats["breakdowns"], len(rows)}
	}
	before := report()
	for _, consumer := range in.Analytics {
		consumer.Stop(t)
	}
	rig.Eventually(t, func() error { return rewindConsumerGroup(t, in) })
	in.Start(t)
	in.WaitForClicks(t)

	if read := sumOverConsumers(t, in, "hopline_consumer_clicks_total"); read < clicks {
		t.Fatalf("the consumers read only %d clicks again", read)
	}
	if after := report(); !reflect.DeepEqual(after, before) {
		t.Errorf("the replay changed %v to %v", before, after)
	}
}

func rewindConsumerGroup(t *testing.T, in *rig.Installation) error {
	client := in.Kafka(t)
	ends, err := in.TopicEnds(client)
	if err != nil {
		return err
	}
	var starts []kafka.OffsetCommit
	for partition := range ends {
		starts = append(starts, kafka.OffsetCommit{Partition: partition})
	}
	reply, err := client.OffsetCommit(t.Context(), &kafka.OffsetCommitRequest{
		GroupID: in.ConsumerGroup(t), GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{in.Topic: starts},
	})
	if err != nil {
		return err
	}
	for _, partition := range reply.Topics[in.Topic] {
		err = errors.Join(err, partition.Error)
	}
	return err
}

func rubbishInTopic(t *testing.T, in *rig.Installation) {
	client := in.Kafka(t)
	ends, err := in.TopicEnds(client)
	if err != nil {
		t.Fatal(err)
	}
	for partition := range ends {
		reply, err := client.Produce(t.Context(), &kafka.ProduceRequest{
			Topic: in.Topic, Partition: partition, RequiredAcks: kafka.RequireAll,
			Records: kafka.NewRecordReader(kafka.Record{Value: kafka.NewBytes([]byte("not a batch"))}),
		})
		if err != nil || reply.Error != nil {
			t.Fatal(err, reply)
		}
	}
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/after"})
	openTimes(t, in, link, 10)
	wantFinalClicks(t, in, link.Code, 10, 0)
	if counted := sumOverConsumers(t, in, "hopline_consumer_dead_letters_total"); counted < len(ends) {
		t.Errorf("%d of %d bad messages were counted", counted, len(ends))
	}
}

func sumOverConsumers(t *testing.T, in *rig.Installation, metric string) (sum int) {
	for _, consumer := range in.Analytics {
		sum += int(consumer.Metric(t, metric))
	}
	return sum
}
