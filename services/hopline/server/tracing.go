package server

import (
	"context"

	"github.com/hopline/hopline/services/internal/platform/tracing"
)

type tracingParts struct {
	tracer *tracing.Tracer // nil unless traces are asked for
}

func (p *Process) wireTracing(ctx context.Context) (err error) {
	p.tracer, err = tracing.New(ctx, p.version, p.log)
	p.OnClose(func() error {
		p.tracer.Close()
		return nil
	})
	return err
}
