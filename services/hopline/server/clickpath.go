package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/click/delivery"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/store/maintenance"
)

// lastShipment is how long a stopping process tries to empty its spool.
const lastShipment = 5 * time.Second

type clickSettings struct {
	kafka     delivery.Kafka
	group     string
	secure    bool
	ca        string
	cert, key string
	spoolSize byteSize
}

func (c *clickSettings) bind(flags *pflag.FlagSet) {
	k := &c.kafka
	flags.Var((*List)(&k.Brokers), "kafka", "host:port of Kafka brokers")
	flags.StringVar(&k.Topic, "kafka-topic", delivery.DefaultTopic, "topic of the click batches")
	flags.IntVar(&k.Partitions, "kafka-partitions", delivery.DefaultPartitions, "partitions to create the topic with, and so the most analytics processes at work")
	flags.IntVar(&k.Replicas, "kafka-replicas", 0, "replicas to create the topic with (default 3, or as many as there are brokers)")
	flags.StringVar(&c.group, "kafka-group", "", "consumer group of the analytics processes (default TOPIC.analytics)")
	flags.BoolVar(&c.secure, "kafka-tls", false, "use TLS with Kafka")
	flags.StringVar(&c.ca, "kafka-ca", "", "PEM `file` of the authority that signed the brokers' certificates; turns TLS on")
	flags.StringVar(&c.cert, "kafka-cert", "", "PEM `file` of a client certificate for Kafka; turns TLS on")
	flags.StringVar(&c.key, "kafka-key", "", "PEM `file` of the key of --kafka-cert")
	flags.StringVar(&k.SASL, "kafka-sasl", "", "SASL `mechanism`: plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&k.User, "kafka-user", "", "SASL user")
	flags.StringVar(&k.Password, "kafka-password", "", "SASL password; prefer HOPLINE_KAFKA_PASSWORD")
	c.spoolSize = spool.DefaultMaxBytes
	flags.Var(&c.spoolSize, "spool-size", "disk for the clicks that a redirect process has yet to ship")
}

func (c *clickSettings) usesKafka() bool { return len(c.kafka.Brokers) > 0 }

// check also loads the certificates.
func (c *clickSettings) check(s *Settings) (err error) {
	switch {
	case c.spoolSize < spool.MinBytes:
		return errors.New("--spool-size must be at least 64KB")
	case !c.usesKafka() && s.roles.redirect != s.roles.analytics:
		return errors.New("the redirect and analytics roles need --kafka, unless they run in the same process")
	case !c.usesKafka() && (c.secure || c.ca+c.cert+c.key+c.group+c.kafka.SASL+c.kafka.User != ""):
		return errors.New("the other --kafka-* settings need --kafka")
	case !c.usesKafka():
		return nil
	}
	if err := c.kafka.Validate(); err != nil {
		return fmt.Errorf("--kafka settings: %w", err)
	}
	c.kafka.TLS, err = clientTLS("kafka", c.ca, c.cert, c.key)
	if c.kafka.TLS == nil && c.secure {
		c.kafka.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return err
}

func spoolDir(s *Settings) string { return filepath.Join(s.storage.data, "spool") }

type clickParts struct{ spool *spool.Spool }

func (p *Process) wireClickPath(ctx context.Context) error {
	s := p.settings
	if s.roles.analytics && s.clicks.usesKafka() {
		if err := p.wireConsumer(ctx); err != nil {
			return err
		}
	}
	if !s.roles.redirect {
		return nil
	}
	shipper, err := p.newShipper()
	if err != nil {
		return err
	}
	// Workers stop after the HTTP server, so no click comes after the last shipment.
	p.add(stageWorkers, "shipper", func(ctx context.Context) error {
		if err := shipper.Run(ctx); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastShipment)
		defer cancel()
		if err := shipper.Drain(ctx); err != nil {
			p.log.Warn("clicks stay in the spool until the next start, or 'hopline spool drain'", "error", err)
		}
		return nil
	})
	return nil
}

func (p *Process) wireConsumer(ctx context.Context) error {
	clicks := &p.settings.clicks
	// After a restore, a group of a new name reads the whole topic again, which
	// brings back the clicks that the restored data lacks.
	restoredAt, err := maintenance.LastLoss(ctx, p.store)
	if err != nil {
		return err
	}
	consumer, err := delivery.NewConsumer(delivery.ConsumerConfig{
		Kafka: clicks.kafka, Group: clicks.group, Replay: restoredAt, Sink: p.writer, Log: p.log, Metrics: p.metrics,
	})
	if err == nil {
		p.add(stageWorkers, "consumer", consumer.Run)
	}
	return err
}

// newShipper also opens the spool. Without Kafka it needs the analytics writer.
func (p *Process) newShipper() (_ *delivery.Shipper, err error) {
	clicks := &p.settings.clicks
	p.spool, err = spool.Open(spool.Config{Dir: spoolDir(p.settings), MaxBytes: int64(clicks.spoolSize), Log: p.log, Metrics: p.metrics})
	if errors.Is(err, spool.ErrLocked) {
		return nil, fmt.Errorf("%w; stop it first", err)
	}
	if err != nil {
		return nil, err
	}
	p.OnClose(p.spool.Close)
	cfg := delivery.ShipperConfig{Spool: p.spool, Kafka: &clicks.kafka, Log: p.log, Metrics: p.metrics}
	if !clicks.usesKafka() {
		cfg.Kafka, cfg.Sink = nil, p.writer
	}
	return delivery.NewShipper(cfg)
}
