package rig

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
)

// WaitForClicks waits until every click so far has been stored. A count that is read afterwards
// is final, so it can show that a click was not counted, or not counted twice.
func (in *Installation) WaitForClicks(t testing.TB) {
	t.Helper()
	for _, node := range in.Redirects {
		Eventually(t, func() error {
			if backlog := node.Metric(t, "hopline_spool_backlog_bytes"); backlog > 0 {
				return fmt.Errorf("%s has %.0f bytes in its spool", node.Name, backlog)
			}
			return nil
		})
	}
	if in.Mode == Cluster {
		group := in.ConsumerGroup(t)
		Eventually(t, func() error { return in.checkConsumed(in.Kafka(t), group) })
	}
}

// ConsumerGroup returns the Kafka group of the analytics processes.
func (in *Installation) ConsumerGroup(t testing.TB) (group string) {
	t.Helper()
	Eventually(t, func() (err error) {
		group, err = in.currentGroup()
		return err
	})
	return group
}

// currentGroup adds the installation's id and the time of the last restore or recovery, as
// analytics does. Kafka's list of groups would not do: it lacks a new one until a consumer has joined.
func (in *Installation) currentGroup() (string, error) {
	db, err := sql.Open("mysql", in.Servers.DSNs(in.Prefix + "_control")[0])
	if err != nil {
		return "", err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var id string
	if err := db.QueryRowContext(ctx, "SELECT id FROM installation").Scan(&id); err != nil {
		return "", err
	}
	group := in.Topic + ".analytics." + id
	var since string
	err = db.QueryRowContext(ctx, "SELECT taken FROM counters WHERE name = 'click_replay'").Scan(&since)
	if errors.Is(err, sql.ErrNoRows) {
		return group, nil
	}
	return group + "." + since, err
}

// Kafka returns a client that knows nothing yet, so that it is not misled by an earlier outage.
func (in *Installation) Kafka(t testing.TB) *kafka.Client {
	transport := &kafka.Transport{MetadataTopics: []string{in.Topic}}
	t.Cleanup(transport.CloseIdleConnections)
	return &kafka.Client{Addr: kafka.TCP(strings.Split(in.Servers.Kafka, ",")...), Transport: transport, Timeout: Patience}
}

// checkConsumed asks Kafka, since a consumer's own figure for its lag trails the topic.
func (in *Installation) checkConsumed(client *kafka.Client, group string) error {
	ends, err := in.TopicEnds(client)
	if err != nil {
		return err
	}
	request := &kafka.OffsetFetchRequest{GroupID: group, Topics: map[string][]int{}}
	for partition := range ends {
		request.Topics[in.Topic] = append(request.Topics[in.Topic], partition)
	}
	reply, err := client.OffsetFetch(context.Background(), request)
	if err != nil {
		return err
	}
	if len(reply.Topics[in.Topic]) != len(ends) {
		return errors.Join(errors.New("no offsets from Kafka"), reply.Error)
	}
	for _, p := range reply.Topics[in.Topic] {
		if max(p.CommittedOffset, 0) < ends[p.Partition] {
			return fmt.Errorf("partition %d is consumed up to %d of %d", p.Partition, p.CommittedOffset, ends[p.Partition])
		}
	}
	return nil
}

// TopicEnds returns the offset after the last message of each partition of the click topic.
func (in *Installation) TopicEnds(client *kafka.Client) (map[int]int64, error) {
	metadata, err := client.Metadata(context.Background(), &kafka.MetadataRequest{Topics: []string{in.Topic}})
	if err != nil {
		return nil, err
	}
	request := &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{}}
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			request.Topics[in.Topic] = append(request.Topics[in.Topic], kafka.LastOffsetOf(p.ID))
		}
	}
	if len(request.Topics) == 0 {
		return nil, fmt.Errorf("there is no topic %s", in.Topic)
	}
	reply, err := client.ListOffsets(context.Background(), request)
	if err != nil {
		return nil, err
	}
	ends := map[int]int64{}
	for _, p := range reply.Topics[in.Topic] {
		ends[p.Partition], err = p.LastOffset, errors.Join(err, p.Error)
	}
	return ends, err
}
