package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
)

const deadLetterTimeout = 5 * time.Second

// setAside copies a message to the dead-letter topic. It does not insist, since
// a bad message must hold up nothing, and the log says where the original is.
func (c *Consumer) setAside(ctx context.Context, m message, why error) {
	ctx, cancel := context.WithTimeout(ctx, deadLetterTimeout)
	defer cancel()
	topic := c.cluster.Topic + deadSuffix
	origin := fmt.Sprintf("%s/%d/%d", c.cluster.Topic, m.partition.id, m.offset)
	send := func() error {
		if _, err := c.cluster.ensureTopic(ctx, topic, 1); err != nil {
			return err
		}
		return c.cluster.produce(ctx, topic, 0, kafka.Record{
			Key: kafka.NewBytes(m.key), Value: kafka.NewBytes(m.value),
			Headers: []kafka.Header{{Key: "origin", Value: []byte(origin)}, {Key: "error", Value: []byte(why.Error())}},
		})
	}
	var refused error
	err := c.kafkaFailures.retry(ctx, func() error {
		err := send()
		if isRefusal(err) {
			refused = err
			return nil
		}
		return err
	})
	c.dead.Inc()
	if err = errors.Join(err, refused); err != nil {
		c.log.Error("passed over a message that cannot be decoded, without a copy", "origin", origin, "error", why, "copy", err)
		return
	}
	c.log.Error("set aside a message that cannot be decoded", "origin", origin, "error", why, "topic", topic)
}
