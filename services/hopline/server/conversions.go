package server

import (
	"context"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/internal/ledger"
)

func (p *Process) ledger() *ledger.Ledger { return ledger.New(p.store, p.directory, p.guard) }

func (p *Process) wireConversions(context.Context) error {
	api.MountConversions(p.router, p.ledger(), p.stats)
	return nil
}
