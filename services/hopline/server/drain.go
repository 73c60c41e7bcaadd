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
	if s.clicks.usesKafka() {
		return p.newShipper()
	}
	if _, err := p.OpenStore(ctx, false); err != nil {
		return nil, err
	}
	if p.directory, err = directory.Open(ctx, p.store); err != nil {
		return nil, err
	}
	if err := p.wireEnrichment(ctx); err != nil {
		return nil, err
	}
	if err := p.wireAnalytics(ctx); err != nil {
		return nil, err
	}
	return p.newShipper()
}
