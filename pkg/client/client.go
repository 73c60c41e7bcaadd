// Package client connects Go programs to Hopline's creator service over Kitex.
//
// The port has no TLS, so keep it on a private network.
package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bytedance/gopkg/cloud/metainfo"
	kitex "github.com/cloudwego/kitex/client"
	"github.com/cloudwego/kitex/pkg/connpool"
	"github.com/cloudwego/kitex/pkg/endpoint"
	"github.com/cloudwego/kitex/pkg/transmeta"
	"github.com/cloudwego/kitex/transport"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
)

// New returns a client that sends an API key with every call, and takes turns
// among the creators at the given host:port addresses.
func New(key string, addresses ...string) (linkservice.Client, error) {
	if len(addresses) == 0 || slices.Contains(addresses, "") {
		return nil, errors.New("hopline: give the host:port of at least one creator")
	}
	return linkservice.NewClient("hopline", append(Options(), WithKey(key), kitex.WithHostPorts(addresses...))...)
}

// Options returns the settings that New starts from, for programs that bring
// their own service discovery. A call that times out may still make its link, so
// give it an idempotency key before sending it again.
func Options() []kitex.Option {
	return []kitex.Option{
		kitex.WithTransportProtocol(transport.TTHeaderFramed),
		kitex.WithMetaHandler(transmeta.ClientTTHeaderHandler),
		kitex.WithMiddleware(passTrace),
		kitex.WithConnectTimeout(time.Second),
		kitex.WithRPCTimeout(2 * time.Minute), // enough for the largest batch
		kitex.WithLongConnection(connpool.IdleConfig{MaxIdlePerAddress: 256, MaxIdleGlobal: 4096, MaxIdleTimeout: time.Minute}),
	}
}

// passTrace tells the creator of the OpenTelemetry span in a call's context, if it has one.
func passTrace(next endpoint.Endpoint) endpoint.Endpoint {
	return func(ctx context.Context, request, response any) error {
		if trace.SpanContextFromContext(ctx).IsValid() {
			headers := propagation.MapCarrier{}
			propagation.TraceContext{}.Inject(ctx, headers)
			for name, value := range headers {
				ctx = metainfo.WithValue(ctx, name, value)
			}
		}
		return next(ctx, request, response)
	}
}

// WithKey makes a client send an API key with every call.
func WithKey(key string) kitex.Option {
	return kitex.WithMiddleware(func(next endpoint.Endpoint) endpoint.Endpoint {
		return func(ctx context.Context, request, response any) error {
			return next(metainfo.WithValue(ctx, "authorization", "Bearer "+key), request, response)
		}
	})
}

// WithWorkspace returns a context whose calls act in a workspace, for a key that
// has several.
func WithWorkspace(ctx context.Context, id string) context.Context {
	return metainfo.WithValue(ctx, "workspace", id)
}

// WithRequestID returns a context whose calls have this id in the creator's log.
func WithRequestID(ctx context.Context, id string) context.Context {
	return metainfo.WithValue(ctx, "x-request-id", id)
}
