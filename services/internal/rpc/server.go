package rpc

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/bytedance/gopkg/cloud/metainfo"
	"github.com/cloudwego/kitex/pkg/remote"
	"github.com/cloudwego/kitex/pkg/remote/codec"
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2/metadata"
	headers "github.com/cloudwego/kitex/pkg/remote/transmeta"
	"github.com/cloudwego/kitex/pkg/rpcinfo"
	"github.com/cloudwego/kitex/pkg/stats"
	"github.com/cloudwego/kitex/pkg/transmeta"
	"github.com/cloudwego/kitex/server"
	"github.com/cloudwego/kitex/transport"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/platform/tracing"
	"github.com/hopline/hopline/services/internal/problem"
)

// The names of a call's metadata.
const (
	authorizationKey = "authorization"
	workspaceKey     = "workspace"
	requestIDKey     = "x-request-id"
)

// Creator is what a Server exposes. Consoles list groups from the store, so
// link.Creator does not.
type Creator interface {
	link.Creator
	ListGroups(ctx context.Context, text string, after int64, limit int) ([]link.Group, error)
}

// Server answers Kitex and gRPC clients on one port.
type Server struct {
	// Tracer may be nil.
	Tracer *tracing.Tracer

	creator  Creator
	log      *slog.Logger
	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec

	// Conversions must be set before Run.
	Conversions Conversions
}

// NewServer returns a Server for creator, which authenticates each call itself.
func NewServer(creator Creator, log *slog.Logger, metrics prometheus.Registerer) *Server {
	factory := promauto.With(metrics)
	s := &Server{
		creator: creator, log: log,
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_rpc_requests_total", Help: "RPCs, by method and the HTTP status of their outcome.",
		}, []string{"method", "status"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hopline_rpc_duration_seconds", Help: "Time to answer an RPC.",
			Buckets: []float64{0.005, 0.025, 0.1, 0.5, 2.5, 10},
		}, []string{"method"}),
	}
	s.requests.WithLabelValues("CreateLink", "200")
	s.duration.WithLabelValues("CreateLink")
	return s
}

// Run serves until ctx ends, then lets the calls in flight finish.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	exit := make(chan error)
	defer context.AfterFunc(ctx, func() { close(exit) })()
	return linkservice.NewServer(s,
		server.WithListener(listener),
		server.WithExitSignal(func() <-chan error { return exit }),
		server.WithExitWaitTime(15*time.Second),
		server.WithMetaHandler(transmeta.ServerTTHeaderHandler),
		server.WithMetaHandler(remote.NewCustomMetaHandler(remote.WithReadMeta(noteDeafClient))),
		server.WithTracer(admissions{inflight.NewTurns()}),
		server.WithBoundHandler(connections{}),
		server.WithCodec(admittingCodec{codec.NewDefaultCodec()}),
		server.WithMiddleware(admitGRPC),
		server.WithStatsLevel(stats.LevelDisabled),
	).Run()
}

type deafKey struct{}

// noteDeafClient spots a Kitex client that lacks the TTHeader handler, and so
// would take a business error for an empty answer.
func noteDeafClient(ctx context.Context, message remote.Message) (context.Context, error) {
	grpc := message.RPCInfo().Config().TransportProtocol()&transport.GRPC != 0
	if !grpc && message.TransInfo().TransIntInfo()[headers.ToMethod] == "" {
		ctx = context.WithValue(ctx, deafKey{}, true)
	}
	return ctx, nil
}

// serve runs one call with its caller's credential, and translates its error.
func serve[Out any](ctx context.Context, s *Server, call func(context.Context) (*Out, error)) (*Out, error) {
	start, method := time.Now(), rpcinfo.GetRPCInfo(ctx).To().Method()
	ctx = withCaller(ctx)
	ctx, span := s.Tracer.StartRPC(ctx, "hopline.v1.LinkService", method, func(key string) string { return metaValue(ctx, key) })
	var out *Out
	err := admissionOf(ctx).proceed()
	if err == nil {
		out, err = call(ctx)
	}
	s.note(ctx, method, start, err)
	if err != nil {
		p := problem.From(err)
		span.End(p.Kind.Status(), requestid.From(ctx))
		return nil, refusalFor(ctx, p)
	}
	span.End(http.StatusOK, requestid.From(ctx))
	return out, nil
}

// withCaller puts the call's credential and request id where services look for them.
func withCaller(ctx context.Context) context.Context {
	return account.WithCredential(requestid.With(ctx, metaValue(ctx, requestIDKey)), credentialOf(ctx))
}

// refusalFor returns p in a form that the calling client can take.
func refusalFor(ctx context.Context, p *problem.Error) error {
	if ctx.Value(deafKey{}) != nil {
		return errors.New(p.Code + ": " + p.Detail)
	}
	return refusal(p)
}

// note counts and times the outcome of a call, and logs a failure.
func (s *Server) note(ctx context.Context, method string, start time.Time, err error) {
	s.duration.WithLabelValues(method).Observe(time.Since(start).Seconds())
	if err == nil {
		s.requests.WithLabelValues(method, "200").Inc()
		return
	}
	level, kind := slog.LevelDebug, problem.From(err).Kind
	s.requests.WithLabelValues(method, strconv.Itoa(kind.Status())).Inc()
	if kind == problem.Internal || kind == problem.Unavailable {
		level = slog.LevelError
	}
	s.log.Log(ctx, level, "call failed", "method", method, "error", err)
}

func credentialOf(ctx context.Context) account.Credential {
	token := strings.TrimSpace(metaValue(ctx, authorizationKey))
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	// Cloned, because Kitex may reuse the buffer while the credential is cached.
	return account.Credential{Token: strings.Clone(token), WorkspaceID: parseID(metaValue(ctx, workspaceKey))}
}

func metaValue(ctx context.Context, key string) string {
	if md, ok := metadata.FromIncomingContext(ctx); ok && len(md[key]) > 0 {
		return md[key][0]
	}
	// Over gRPC, a Kitex client's names arrive in upper case.
	for _, name := range []string{key, metainfo.HTTPHeaderToCGIVariable(key)} {
		if value, ok := metainfo.GetValue(ctx, name); ok {
			return value
		}
		if value, ok := metainfo.GetPersistentValue(ctx, name); ok {
			return value
		}
	}
	return ""
}
