package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/spool"
	"github.com/hopline/hopline/services/internal/stream"
)

type clickSettings struct {
	brokers list
	topic   string
}

func (c *clickSettings) bind(flags *pflag.FlagSet) {
	flags.Var(&c.brokers, "kafka", "host:port of Kafka brokers")
	flags.StringVar(&c.topic, "kafka-topic", stream.DefaultTopic, "topic of the click batches")
}

func (c *clickSettings) check(s *settings) error {
	if len(c.brokers) == 0 && s.roles.redirect != s.roles.analytics {
		return errors.New("the redirect and analytics roles need --kafka, unless they run in the same process")
	}
	return nil
}

type clickParts struct{ spool *spool.Spool }

func (p *process) wireClickPath(context.Context) (err error) {
	s := p.settings
	kafka := stream.Kafka{Brokers: s.clicks.brokers, Topic: s.clicks.topic}
	if s.roles.analytics && len(kafka.Brokers) > 0 {
		consumer, err := stream.NewConsumer(stream.ConsumerConfig{Kafka: kafka, Sink: p.writer, Log: p.log, Metrics: p.metrics})
		if err != nil {
			return err
		}
		p.add(stageWorkers, "consumer", consumer.Run)
	}
	if !s.roles.redirect {
		return nil
	}
	if p.spool, err = spool.Open(spool.Config{Dir: filepath.Join(s.storage.data, "spool"), Log: p.log, Metrics: p.metrics}); err != nil {
		return err
	}
	p.onClose(p.spool.Close)
	cfg := stream.ShipperConfig{Spool: p.spool, Kafka: &kafka, Log: p.log, Metrics: p.metrics}
	if len(kafka.Brokers) == 0 {
		cfg.Kafka, cfg.Sink = nil, p.writer
	}
	shipper, err := stream.NewShipper(cfg)
	p.add(stageWorkers, "shipper", func(ctx context.Context) error {
		if err := shipper.Run(ctx); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := shipper.Drain(ctx); err != nil {
			p.log.Warn("clicks stay in the spool until the next start", "error", err)
		}
		return nil
	})
	return err
}

func operationCommands() []*cobra.Command { return nil }
