package server

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/delivery"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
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
	flags.StringVar(&c.group, "kafka-group", "", "consumer group of the analytics processes, to which the installation's id is added (default TOPIC.analytics)")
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
	if s.roles.analytics {
		p.add(stageWorkers, "click writer", p.writer.Run)
	}
	if s.roles.analytics && s.clicks.usesKafka() {
		if err := p.wireConsumer(); err != nil {
			return err
		}
	}
	if !s.roles.redirect {
		return nil
	}
	if err := p.openSpool(); err != nil {
		return err
	}
	shipper, err := p.newShipper(ctx, false)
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

func (p *Process) wireConsumer() error {
	clicks := &p.settings.clicks
	consumer, err := delivery.NewConsumer(delivery.ConsumerConfig{
		Kafka: clicks.kafka, Group: clicks.group, Installation: p.store.Installation.ID,
		Sink: p.writer, Registry: deliverydb.New(p.store), Log: p.log, Metrics: p.metrics,
	})
	if err != nil {
		return err
	}
	p.add(stageWorkers, "consumer", p.replayAfterLoss(consumer.Replay))
	return nil
}

// masker cuts addresses as --ip-storage says, under the installation's key.
func (p *Process) masker() click.Masker {
	m := click.Masker{Mode: click.AddressMode(p.settings.analytics.addresses), Geo: p.geo}
	if p.store != nil {
		m.Key = [32]byte(p.store.Installation.Key(click.PseudonymKey))
	} else {
		// Only a spool of the first release needs a key here. With this one its
		// visitors are told apart, though not recognised in other spools.
		_, _ = rand.Read(m.Key[:]) // never fails
	}
	return m
}

func (p *Process) openSpool() (err error) {
	p.spool, err = spool.Open(spool.Config{Dir: spoolDir(p.settings), MaxBytes: int64(p.settings.clicks.spoolSize), Log: p.log, Metrics: p.metrics})
	if errors.Is(err, spool.ErrLocked) {
		return fmt.Errorf("%w; stop it first", err)
	}
	if err != nil {
		return err
	}
	p.OnClose(p.spool.Close)
	return nil
}

// claimSpool labels the spool as this installation's, unless it holds the clicks of
// another. Those of the one that it was restored from come along with the node.
func (p *Process) claimSpool(ctx context.Context) error {
	label := p.spool.Label()
	own := spool.Label{Installation: p.store.Installation.ID, Lineage: hex.EncodeToString(p.store.Installation.Key("spool lineage")[:8])}
	if label.Installation == own.Installation {
		return nil
	}
	if label.Lineage == own.Lineage {
		if err := maintenance.TakeOver(ctx, p.store, label.Installation); err != nil {
			return fmt.Errorf("take over this node's clicks since the restore: %w", err)
		}
	} else if label.Lineage != "" {
		run, err := p.spool.Next()
		if err != nil {
			return err
		}
		if len(run.Clicks) > 0 {
			return fmt.Errorf("%s holds the clicks of another installation: check --mysql and --data, "+
				"or run 'hopline spool drain' with that installation's settings, or remove the folder", spoolDir(p.settings))
		}
	}
	p.spool.SetLabel(own)
	return nil
}

// newShipper needs an open spool, and without Kafka the analytics writer.
func (p *Process) newShipper(ctx context.Context, mustExist bool) (*delivery.Shipper, error) {
	cfg := delivery.ShipperConfig{Spool: p.spool, MustExist: mustExist, Masker: new(p.masker()), Log: p.log, Metrics: p.metrics}
	if p.store != nil {
		if err := p.claimSpool(ctx); err != nil {
			return nil, err
		}
		cfg.Registry = deliverydb.New(p.store)
	}
	if clicks := &p.settings.clicks; clicks.usesKafka() {
		cfg.Kafka = &clicks.kafka
	} else {
		cfg.Sink = p.writer
	}
	return delivery.NewShipper(cfg)
}
