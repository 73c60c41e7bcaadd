package server

import "github.com/hopline/hopline/services/internal/ledger"

func (p *Process) ledger() *ledger.Ledger { return ledger.New(p.store, p.directory, p.guard) }
