// Eventcount is an example consumer of --kafka-events-topic. It reads the topic from
// its start, and prints each link's clicks by people and by bots as the dashboard
// counts them:
//
//	go run ./pkg/eventcount -brokers 127.0.0.1:9092 -topic hopline.events
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

// event has the fields that counting needs.
type event struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Data struct {
		ShortURL string `json:"short_url"`
		Outcome  string `json:"outcome"`
		Bot      bool   `json:"bot"`
		Was      struct {
			Bot bool `json:"bot"`
		} `json:"was"`
	} `json:"data"`
}

type totals struct{ people, bots int }

// count adds n clicks. Other outcomes are requests that were refused.
func (t *totals) count(outcome string, bot bool, n int) {
	switch {
	case outcome == "previewed", outcome == "redirected" && bot:
		t.bots += n
	case outcome == "redirected":
		t.people += n
	}
}

type counter struct {
	// seen is needed because delivery is at least once. A real consumer would keep the
	// ids under a unique key, in the transaction of its totals.
	seen  map[string]bool
	links map[string]totals
}

func (c counter) add(e event) {
	if c.seen[e.ID] || e.Type != "link.clicked" && e.Type != "click.reclassified" {
		return
	}
	c.seen[e.ID] = true
	t := c.links[e.Data.ShortURL]
	if e.Type == "click.reclassified" {
		t.count(e.Data.Outcome, e.Data.Was.Bot, -1)
	}
	t.count(e.Data.Outcome, e.Data.Bot, 1)
	c.links[e.Data.ShortURL] = t
}

// readPartition stops at the end that the partition had when it began.
func (c counter) readPartition(ctx context.Context, brokers []string, p kafka.Partition) error {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: brokers, Topic: p.Topic, Partition: p.ID, MaxWait: 50 * time.Millisecond})
	defer reader.Close()
	left, err := reader.ReadLag(ctx)
	if err != nil {
		return err
	}
	for range left {
		message, err := reader.ReadMessage(ctx)
		if err != nil {
			return err
		}
		var e event
		if err := json.Unmarshal(message.Value, &e); err != nil {
			return err
		}
		c.add(e)
	}
	return nil
}

func main() {
	list := flag.String("brokers", "127.0.0.1:9092", "host:port of Kafka brokers, with commas between")
	topic := flag.String("topic", "hopline.events", "the server's --kafka-events-topic")
	flag.Parse()

	ctx, brokers := context.Background(), strings.Split(*list, ",")
	client := kafka.Client{Addr: kafka.TCP(brokers...)}
	found, err := client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{*topic}})
	if err != nil {
		log.Fatal(err)
	}
	if err := found.Topics[0].Error; err != nil {
		log.Fatal(err)
	}
	c := counter{map[string]bool{}, map[string]totals{}}
	for _, p := range found.Topics[0].Partitions {
		if err := c.readPartition(ctx, brokers, p); err != nil {
			log.Fatal(err)
		}
	}
	for _, url := range slices.Sorted(maps.Keys(c.links)) {
		fmt.Printf("%s\t%d people\t%d bots\n", url, c.links[url].people, c.links[url].bots)
	}
}
