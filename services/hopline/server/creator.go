package server

import (
	"context"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/rpc"
)

func (p *Process) wireCreator(context.Context) (err error) {
	p.creator, err = creator.New(creator.Config{
		Store: p.store, Directory: p.directory, Follower: p.follower, Guard: p.guard, Limiter: p.limiter, Redis: p.redis,
		Schemes: p.settings.schemes, Avoid: p.settings.fragments, Log: p.log, Metrics: p.metrics,
	})
	if err != nil {
		return err
	}
	server := rpc.NewServer(p.creator, p.log, p.metrics)
	server.Conversions = rpc.Conversions{Ledger: p.ledger(), Admit: p.creator.AdmitForConversions}
	server.Tracer = p.tracer
	p.add(stageRPC, "RPC server", func(ctx context.Context) error { return server.Run(ctx, p.rpcListener) })
	p.add(stageWorkers, "creator", p.creator.Run)
	p.add(stageWorkers, "deleted groups", p.creator.ClearGroups)
	p.greet("RPC", p.rpcListener.Addr().String())
	return nil
}
