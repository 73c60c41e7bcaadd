package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/events"
	"github.com/hopline/hopline/services/internal/click/delivery"
)

type eventSettings struct {
	topic    string
	ranges   List
	networks events.Networks // set by check
}

func (s *eventSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.topic, "kafka-events-topic", "", "`topic` to which every workspace's events are published")
	flags.Var(&s.ranges, "webhook-networks", "addresses or CIDR ranges that webhooks may reach although they are not public")
}

func (s *eventSettings) kafka(clicks *clickSettings) delivery.Kafka {
	k := clicks.kafka
	k.Topic = s.topic
	return k
}

func (s *eventSettings) check(clicks *clickSettings) (err error) {
	if s.networks, err = events.ParseNetworks(s.ranges); err != nil {
		return fmt.Errorf("--webhook-networks: %w", err)
	}
	switch {
	case s.topic == "":
		return nil
	case !clicks.usesKafka():
		return errors.New("--kafka-events-topic needs --kafka")
	case s.topic == clicks.kafka.Topic || s.topic == clicks.kafka.Topic+".dead":
		return errors.New("--kafka-events-topic must not be --kafka-topic, which holds the raw clicks")
	}
	if err := s.kafka(clicks).Validate(); err != nil {
		return fmt.Errorf("--kafka-events-topic: %w", err)
	}
	return nil
}

// wireEvents has consoles serve the feed and call webhooks. They and analytics
// processes take turns at publishing to Kafka.
func (p *Process) wireEvents(context.Context) error {
	s := p.settings
	p.events = events.New(events.Config{Store: p.store, Directory: p.directory, Audit: p.guard.Record, Networks: s.events.networks, Log: p.log})
	cfg := events.SenderConfig{Webhooks: s.roles.console, Metrics: p.metrics}
	if s.events.topic != "" {
		topic, err := delivery.NewEventTopic(s.events.kafka(&s.clicks))
		if err != nil {
			return err
		}
		p.OnClose(topic.Close)
		cfg.Publish = topic.Publish
	}
	if cfg.Webhooks || cfg.Publish != nil {
		p.add(stageWorkers, "event delivery", p.events.Sender(cfg).Run)
	}
	if s.roles.console {
		p.add(stageWorkers, "event expiry", p.events.Expire)
		api.MountEvents(p.router, p.events)
	}
	return nil
}

type eventParts struct{ events *events.Service }
