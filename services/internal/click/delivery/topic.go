package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	// retention is how long analytics can be down before clicks are lost.
	retention       = 7 * 24 * time.Hour
	defaultReplicas = 3
)

// errUnfit is wrapped by the reasons why clicks sent to a topic might never be counted.
var errUnfit = errors.New("refusing the Kafka topic")

// topicState is what the brokers say of a topic, and of themselves.
type topicState struct {
	cluster    string
	brokers    int
	partitions int
	replicas   int // of the partition that has the fewest
}

// describe knows the cluster and its brokers even if the topic is unknown.
func (c *cluster) describe(ctx context.Context, name string) (topicState, error) {
	reply, err := c.client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{name}})
	if err != nil {
		return topicState{}, err
	}
	state := topicState{cluster: reply.ClusterID, brokers: len(reply.Brokers), replicas: math.MaxInt}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			state.partitions++
			state.replicas = min(state.replicas, len(p.Replicas))
		}
		if topic.Error != nil || state.partitions > 0 {
			return state, topic.Error
		}
	}
	return state, kafka.UnknownTopicOrPartition
}

func (c *cluster) wantedReplicas(state topicState) int {
	return cmp.Or(c.Replicas, min(state.brokers, defaultReplicas))
}

// ensureTopic looks before it creates, so that an account that may not create
// topics can use one that exists.
func (c *cluster) ensureTopic(ctx context.Context, name string, partitions int) (state topicState, err error) {
	defer func() {
		if err != nil {
			c.disconnect()
			err = fmt.Errorf("find or create the Kafka topic %s: %w", name, err)
		}
	}()
	if state, err = c.describe(ctx, name); !errors.Is(err, kafka.UnknownTopicOrPartition) {
		return state, err
	}
	if err := c.create(ctx, name, partitions, c.wantedReplicas(state)); err != nil {
		return state, err
	}
	return c.describe(ctx, name)
}

func (c *cluster) ensureClickTopic(ctx context.Context) (topicState, error) {
	return c.ensureTopic(ctx, c.Topic, cmp.Or(c.Partitions, DefaultPartitions))
}

func (c *cluster) create(ctx context.Context, name string, partitions, replicas int) error {
	// A broker acknowledges before it syncs, so a click must be on two brokers
	// by then, or else on disk.
	durability := kafka.ConfigEntry{ConfigName: "min.insync.replicas", ConfigValue: "2"}
	if replicas < 3 {
		durability = kafka.ConfigEntry{ConfigName: "flush.messages", ConfigValue: "1"}
	}
	reply, err := c.client.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: name, NumPartitions: partitions, ReplicationFactor: replicas,
		ConfigEntries: []kafka.ConfigEntry{
			durability,
			{ConfigName: "cleanup.policy", ConfigValue: "delete"},
			{ConfigName: "retention.ms", ConfigValue: strconv.FormatInt(retention.Milliseconds(), 10)},
		},
	}}})
	if err != nil {
		return err
	}
	if err := reply.Errors[name]; !errors.Is(err, kafka.TopicAlreadyExists) {
		return err
	}
	c.disconnect()
	return nil
}

// checkCleanup refuses a compacted click topic, in which Kafka would keep only the
// last batch of each segment. An account that may not read the policy is believed.
func (c *cluster) checkCleanup(ctx context.Context) error {
	reply, err := c.client.DescribeConfigs(ctx, &kafka.DescribeConfigsRequest{Resources: []kafka.DescribeConfigRequestResource{{
		ResourceType: kafka.ResourceTypeTopic, ResourceName: c.Topic, ConfigNames: []string{"cleanup.policy"},
	}}})
	if err != nil {
		return err
	}
	for _, topic := range reply.Resources {
		if topic.Error != nil && !isRefusal(topic.Error) {
			return topic.Error
		}
		for _, policy := range topic.ConfigEntries {
			if strings.Contains(policy.ConfigValue, "compact") {
				return fmt.Errorf("%w %s: it is compacted, which deletes clicks; set its cleanup.policy to delete", errUnfit, c.Topic)
			}
		}
	}
	return nil
}

// isRefusal reports whether a broker has answered in a way that waiting will not change.
func isRefusal(err error) bool {
	code, ok := errors.AsType[kafka.Error](err)
	return ok && !code.Temporary()
}
