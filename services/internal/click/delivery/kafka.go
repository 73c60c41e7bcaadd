package delivery

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

// The defaults of Kafka's fields.
const (
	DefaultTopic      = "hopline.clicks"
	DefaultPartitions = 8
)

const (
	clientID       = "hopline"
	deadSuffix     = ".dead"
	maxPartitions  = 1024
	dialTimeout    = 3 * time.Second
	requestTimeout = 10 * time.Second
)

var topicName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}$`)

// Kafka says where the click topic is, and how to create it if it is missing.
type Kafka struct {
	// Brokers are host:port addresses.
	Brokers []string
	// Topic defaults to DefaultTopic. Messages that cannot be decoded are
	// copied to a topic of this name with ".dead" added.
	Topic string
	// Partitions defaults to DefaultPartitions.
	Partitions int
	// Replicas defaults to three, or the number of brokers if that is lower.
	Replicas int
	// TLS is nil for plain connections.
	TLS *tls.Config
	// SASL is empty, "plain", "scram-sha-256" or "scram-sha-512".
	SASL           string
	User, Password string
}

// Validate checks everything that can be checked without a connection.
func (k Kafka) Validate() error {
	if len(k.Brokers) == 0 {
		return errors.New("no Kafka broker is named")
	}
	for _, broker := range k.Brokers {
		host, port, _ := net.SplitHostPort(broker)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.Contains(host, "/") {
			return fmt.Errorf("the Kafka broker %q is not of the form host:port", broker)
		}
	}
	switch {
	case k.Topic != "" && !topicName.MatchString(k.Topic):
		return fmt.Errorf("the Kafka topic %q must be at most 200 letters, digits, dots, dashes and underscores", k.Topic)
	case k.Partitions < 0 || k.Partitions > maxPartitions:
		return fmt.Errorf("a Kafka topic takes 1 to %d partitions, not %d", maxPartitions, k.Partitions)
	case k.Replicas < 0:
		return fmt.Errorf("a Kafka topic cannot have %d replicas", k.Replicas)
	}
	_, err := k.mechanism()
	return err
}

func (k Kafka) mechanism() (sasl.Mechanism, error) {
	if k.SASL == "" {
		if k.User != "" || k.Password != "" {
			return nil, errors.New("a Kafka user or password needs a SASL mechanism: plain, scram-sha-256 or scram-sha-512")
		}
		return nil, nil
	}
	if k.User == "" || k.Password == "" {
		return nil, errors.New("a Kafka SASL mechanism needs a user and a password")
	}
	switch strings.ToLower(k.SASL) {
	case "plain":
		return plain.Mechanism{Username: k.User, Password: k.Password}, nil
	case "scram-sha-256":
		return scram.Mechanism(scram.SHA256, k.User, k.Password)
	case "scram-sha-512":
		return scram.Mechanism(scram.SHA512, k.User, k.Password)
	}
	return nil, fmt.Errorf("the Kafka SASL mechanism %q is not plain, scram-sha-256 or scram-sha-512", k.SASL)
}

// cluster makes single requests, each with a deadline. kafka-go's Writer and
// Reader are not used: they queue, retry and skip on their own, where the order
// and completeness of a segment need every outcome to be seen.
type cluster struct {
	Kafka
	transport *kafka.Transport
	client    *kafka.Client
}

// newCluster does not connect.
func newCluster(k Kafka) (*cluster, error) {
	if err := k.Validate(); err != nil {
		return nil, err
	}
	k.Topic = cmp.Or(k.Topic, DefaultTopic)
	auth, err := k.mechanism()
	if err != nil {
		return nil, err
	}
	transport := &kafka.Transport{
		Dial:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
		ClientID: clientID, DialTimeout: dialTimeout, TLS: k.TLS, SASL: auth,
		MetadataTopics: []string{k.Topic, k.Topic + deadSuffix},
	}
	client := &kafka.Client{Addr: kafka.TCP(k.Brokers...), Transport: transport, Timeout: requestTimeout}
	return &cluster{Kafka: k, transport: transport, client: client}, nil
}

// disconnect also forgets which broker leads what. It follows every failure,
// because the transport would go on using what it has cached, errors included.
func (c *cluster) disconnect() { c.transport.CloseIdleConnections() }

// produce returns nil once all in-sync replicas have the record. After an
// error the record may have been written all the same.
func (c *cluster) produce(ctx context.Context, topic string, partition int, record kafka.Record) error {
	record.Time = time.Now()
	reply, err := c.client.Produce(ctx, &kafka.ProduceRequest{
		Topic: topic, Partition: partition, RequiredAcks: kafka.RequireAll, Records: kafka.NewRecordReader(record),
	})
	if err == nil {
		err = reply.Error
	}
	if err != nil {
		c.disconnect()
		return fmt.Errorf("write to partition %d of %s: %w", partition, topic, err)
	}
	return nil
}

// bounds returns a partition's first offset, and the one after its last.
func (c *cluster) bounds(ctx context.Context, partition int) (first, end int64, err error) {
	reply, err := c.client.ListOffsets(ctx, &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{
		c.Topic: {kafka.FirstOffsetOf(partition), kafka.LastOffsetOf(partition)},
	}})
	if err != nil {
		return 0, 0, err
	}
	for _, offsets := range reply.Topics[c.Topic] {
		if offsets.Partition == partition {
			return offsets.FirstOffset, offsets.LastOffset, offsets.Error
		}
	}
	return 0, 0, kafka.UnknownTopicOrPartition
}
