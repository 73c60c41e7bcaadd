package server

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/delivery"
)

// OpenShipper returns a shipper for the spool of a node that has stopped.
func (p *Process) OpenShipper(ctx context.Context) (_ *delivery.Shipper, err error) {
	s := p.settings
	if err := errors.Join(s.clicks.check(s), s.analytics.check()); err != nil {
		return nil, err
	}
	if _, err := os.Stat(spoolDir(s)); err != nil {
		return nil, fmt.Errorf("there is no spool in %s (check --data): %w", s.storage.data, err)
	}
	if err := p.wireEnrichment(ctx); err != nil {
		return nil, err
	}
	// For Kafka the spool's label will do, so that a drain needs no database.
	if len(s.storage.mysql) > 0 || !s.clicks.usesKafka() {
		if err := p.openWriter(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.openSpool(); err != nil {
		return nil, err
	}
	if label := p.spool.Label(); p.store == nil && label.Installation != "" && label.Topic.Name == "" {
		return nil, errors.New("this spool's node had no Kafka: leave out --kafka, or give --mysql so that the topic can be checked")
	}
	return p.newShipper(ctx, true)
}

func (p *Process) openWriter(ctx context.Context) (err error) {
	if _, err := p.OpenStore(ctx, false); err != nil {
		return err
	}
	if p.directory, err = directory.Open(ctx, p.store); err != nil {
		return err
	}
	p.directory.SetDefaultZone(p.settings.analytics.zone)
	return p.wireAnalytics(ctx)
}
