// Package tracing puts calls into their caller's OpenTelemetry trace.
package tracing

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Tracer makes a span of each call that a server answers. A nil Tracer does nothing.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// New returns nil unless the OTEL_ variables ask for traces.
func New(ctx context.Context, version string, log *slog.Logger) (*Tracer, error) {
	exporter := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER"))
	endpoint := os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") + os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || exporter == "none" || exporter+endpoint == "" {
		return nil, nil
	}
	// A platform may set these for all its programs, so they are no reason not to start.
	protocol := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL"))
	if protocol == "grpc" || !strings.Contains(cmp.Or(exporter, "otlp"), "otlp") {
		log.Warn("no traces are sent: Hopline has only the exporter otlp, with the protocol http/protobuf", "exporter", exporter, "protocol", protocol)
		return nil, nil
	}
	complain := func(err error) { log.Warn("tracing failed", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(complain))
	sender, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("the OTEL_ variables: %w", err)
	}
	self, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "hopline"), attribute.String("service.version", version)),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		complain(err) // self has the attributes that could be read
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(sender), sdk.WithResource(self))
	return &Tracer{provider, provider.Tracer("github.com/hopline/hopline")}, nil
}

// Close sends the last spans, unless the collector is slow to take them.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// StartHTTP begins the span of a request, as a child of the one that its headers name.
// It holds the route and never the path, whose code may be a recipient's.
func (t *Tracer) StartHTTP(ctx context.Context, name string, header func(string) string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	var about []attribute.KeyValue
	if method, route, ok := strings.Cut(name, " "); ok {
		about = append(about, attribute.String("http.request.method", method), attribute.String("http.route", route))
	}
	return t.start(ctx, name, header, "http.response.status_code", about...)
}

// StartRPC is StartHTTP for a method of a service.
func (t *Tracer) StartRPC(ctx context.Context, service, method string, metadata func(string) string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	return t.start(ctx, service+"/"+method, metadata, "hopline.status", attribute.String("rpc.service", service), attribute.String("rpc.method", method))
}

func (t *Tracer) start(ctx context.Context, name string, header func(string) string, status attribute.Key, about ...attribute.KeyValue) (context.Context, Span) {
	// Cloned, because servers reuse their buffers while a span waits to be sent.
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": header("traceparent"), "tracestate": strings.Clone(header("tracestate"))})
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(about...))
	return ctx, Span{span, status}
}

// Span is a call that is under way. The zero Span does nothing.
type Span struct {
	span   trace.Span
	status attribute.Key
}

// End notes the HTTP status of the call's outcome, and the id that finds it in the log.
func (s Span) End(status int, requestID string) {
	if s.span == nil {
		return
	}
	s.span.SetAttributes(s.status.Int(status), attribute.String("hopline.request_id", strings.Clone(requestID)))
	if status >= http.StatusInternalServerError {
		s.span.SetStatus(codes.Error, "")
	}
	s.span.End()
}
