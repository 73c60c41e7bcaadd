// Package api is the REST API. Each handler reads a request, calls a service
// of the console, and writes what it returns.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/route"
	"github.com/cloudwego/hertz/pkg/route/param"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/platform/tracing"
	"github.com/hopline/hopline/services/internal/problem"
)

// requestTimeout bounds a handler that is not marked Long.
const requestTimeout = 30 * time.Second

// Gate decides who gets in.
type Gate interface {
	// Admit runs before every handler, and returns the caller. For a public
	// route it need not authenticate anyone.
	Admit(ctx context.Context, c *app.RequestContext, public bool) (account.Actor, error)
	// AdmitPerson is Admit for a Personal route.
	AdmitPerson(ctx context.Context, c *app.RequestContext) (account.Actor, error)
	// Watch runs the handler of a Long route, and stops it if the caller loses access.
	Watch(ctx context.Context, c *app.RequestContext, actor account.Actor, answer func(context.Context) error) error
	// Refused is told of every error that a caller is given.
	Refused(ctx context.Context, c *app.RequestContext, err error)
}

// Handler answers a call, or returns the error to answer with.
type Handler func(ctx context.Context, c *Call) error

// Option changes how a route is served.
type Option uint8

// A Public route needs no credential. A Long route has no deadline, because it
// streams or does bulk work. A Personal route concerns an account, not a workspace.
const (
	Public Option = 1 << iota
	Long
	Personal
	// ForConversions lets in a key that is only for conversions.
	ForConversions
)

// Route is a method and a path, as OpenAPI writes them.
type Route struct{ Method, Path string }

// Router adds the API's routes to a server.
type Router struct {
	// Tracer may be nil.
	Tracer *tracing.Tracer

	engine  *route.Engine
	gate    Gate
	log     *slog.Logger
	routes  []Route
	ofLink  map[Route]app.HandlerFunc // those below linkPath
	unknown app.HandlerFunc

	writeProblem ProblemWriter

	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

// NewRouter returns a Router that answers 404 for everything under /api.
func NewRouter(engine *route.Engine, gate Gate, log *slog.Logger, metrics prometheus.Registerer) *Router {
	factory := promauto.With(metrics)
	r := &Router{
		engine: engine, gate: gate, log: log, ofLink: map[Route]app.HandlerFunc{}, writeProblem: writeProblem,
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_api_requests_total", Help: "REST requests, by route and status.",
		}, []string{"route", "status"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hopline_api_duration_seconds", Help: "Time to answer a REST request.",
			Buckets: []float64{0.005, 0.025, 0.1, 0.5, 2.5, 10},
		}, []string{"route"}),
	}
	r.unknown = r.serve("unknown", Public, func(context.Context, *Call) error {
		return problem.New(problem.NotFound, "no_such_route", "the API has no such route and method; see /api/v1/openapi.yaml")
	})
	engine.Any("/api/*rest", r.withSlashedCodes(r.unknown))
	r.requests.WithLabelValues("unknown", "404")
	r.duration.WithLabelValues("unknown")
	return r
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// Handle adds a route. Its path names parameters as {name}. A last one called
// {path} may hold slashes.
func (r *Router) Handle(method, path string, handler Handler, options ...Option) {
	var all Option
	for _, option := range options {
		all |= option
	}
	r.routes = append(r.routes, Route{method, path})
	serve := r.serve(method+" "+path, all, withKnownQuery(Route{method, path}, handler))
	if strings.HasPrefix(path, linkPath) {
		r.ofLink[Route{method, path}] = serve
	}
	r.engine.Handle(method, pathParameter.ReplaceAllString(strings.Replace(path, "{path}", "*path", 1), ":$1"), r.withSlashedCodes(serve))
}

const linkPath = "/api/v1/links/{code}"

// slashedCode matches the path of a link whose code has an escaped slash.
var slashedCode = regexp.MustCompile(`^/+api/v1/links/([^/]*%2[fF][^/]*)(.*)$`)

// withSlashedCodes routes such a path anew. Hertz decodes a path before it routes, and
// so takes a%2Fstats, which is a link, for the statistics of the link a.
func (r *Router) withSlashedCodes(routed app.HandlerFunc) app.HandlerFunc {
	return func(ctx context.Context, c *app.RequestContext) {
		match := slashedCode.FindSubmatch(c.Request.URI().PathOriginal())
		if match == nil {
			routed(ctx, c)
			return
		}
		code, err := url.PathUnescape(string(match[1]))
		serve := r.ofLink[Route{string(c.Method()), linkPath + string(match[2])}]
		if err != nil || serve == nil {
			serve = r.unknown
		}
		c.Params = append(c.Params[:0], param.Param{Key: "code", Value: code})
		serve(ctx, c)
	}
}

// Routes returns every route that has been added.
func (r *Router) Routes() []Route { return r.routes }

func (r *Router) serve(name string, options Option, handler Handler) app.HandlerFunc {
	return func(ctx context.Context, c *app.RequestContext) {
		start := time.Now()
		ctx = requestid.With(ctx, c.Request.Header.Get(requestid.Header))
		ctx, span := r.Tracer.StartHTTP(ctx, name, c.Request.Header.Get)
		c.Header(requestid.Header, requestid.From(ctx))
		c.Header("Cache-Control", "no-store")
		c.Header("X-Content-Type-Options", "nosniff")
		if options&Long == 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, requestTimeout)
			defer cancel()
		}
		if err := r.answer(ctx, c, options, handler); err != nil {
			r.refuse(ctx, c, name, err)
		}
		span.End(c.Response.StatusCode(), requestid.From(ctx))
		r.requests.WithLabelValues(name, strconv.Itoa(c.Response.StatusCode())).Inc()
		r.duration.WithLabelValues(name).Observe(time.Since(start).Seconds())
	}
}

func (r *Router) answer(ctx context.Context, c *app.RequestContext, options Option, handler Handler) error {
	if options&ForConversions != 0 {
		ctx = account.ForConversions(ctx)
	}
	actor, err := r.admit(ctx, c, options)
	if err != nil {
		return err
	}
	call := &Call{RequestContext: c, Actor: actor}
	if options&Long == 0 {
		return handler(ctx, call)
	}
	return r.gate.Watch(ctx, c, actor, func(ctx context.Context) error { return handler(ctx, call) })
}

func (r *Router) admit(ctx context.Context, c *app.RequestContext, options Option) (account.Actor, error) {
	if options&Personal != 0 {
		return r.gate.AdmitPerson(ctx, c)
	}
	return r.gate.Admit(ctx, c, options&Public != 0)
}

func (r *Router) refuse(ctx context.Context, c *app.RequestContext, route string, err error) {
	p := problem.From(err)
	switch p.Kind {
	case problem.Internal, problem.Unavailable:
		r.log.ErrorContext(ctx, "request failed", "route", route, "error", err)
	case problem.Unauthenticated:
		c.Header("WWW-Authenticate", "Bearer")
	}
	r.gate.Refused(ctx, c, err)
	httpserver.SetRetryAfter(c, p)
	c.Response.ResetBody()
	r.writeProblem(c, p)
}

func writeProblem(c *app.RequestContext, p *problem.Error) {
	_ = writeJSON(c, p.Kind.Status(), "application/problem+json", problemOf(p)) // strings and a number always encode
}

// problemJSON is an error as RFC 9457 lays it out.
type problemJSON struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Field  string `json:"field,omitempty"`
}

func problemOf(p *problem.Error) *problemJSON {
	status := p.Kind.Status()
	return &problemJSON{Title: http.StatusText(status), Status: status, Code: p.Code, Detail: p.Detail, Field: p.Field}
}
