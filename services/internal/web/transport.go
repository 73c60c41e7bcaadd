package web

import (
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/cloudwego/hertz/pkg/common/config"
	"github.com/cloudwego/hertz/pkg/network"
	"github.com/cloudwego/hertz/pkg/network/standard"
)

// transport is Hertz's standard transport, made to survive a panic outside a
// handler. Its parser has some that a request can cause, such as "Trailer: ,".
//
// Netpoll, the other transport, buffers whatever a client sends while a handler
// is busy, and takes no listener of ours.
type transport struct {
	network.Transporter
	log *slog.Logger
}

func newTransport(log *slog.Logger) func(*config.Options) network.Transporter {
	return func(options *config.Options) network.Transporter {
		return transport{standard.NewTransporter(options), log}
	}
}

// Listener is how the engine tells that the transport is running.
func (t transport) Listener() net.Listener {
	if inner, ok := t.Transporter.(interface{ Listener() net.Listener }); ok {
		return inner.Listener()
	}
	return nil
}

func (t transport) ListenAndServe(serve network.OnData) error {
	return t.Transporter.ListenAndServe(func(ctx context.Context, c any) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				t.log.Debug("dropped a connection whose request could not be parsed", "panic", cause)
				err = errors.Join(errors.New("panic"), connOf(ctx).Close())
			}
		}()
		return serve(ctx, c)
	})
}
