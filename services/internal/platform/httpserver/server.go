// Package httpserver runs a Hertz server that is fit to face the internet: it bounds
// headers, bodies, connections and slow clients, and knows who the client is.
package httpserver

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	hertz "github.com/cloudwego/hertz/pkg/app/server"
	"github.com/cloudwego/hertz/pkg/common/config"
	"github.com/cloudwego/hertz/pkg/network"
	"github.com/cloudwego/hertz/pkg/route"
	"github.com/prometheus/client_golang/prometheus"
)

// MaxHeaderBytes is the most that a request's line and headers may take.
const MaxHeaderBytes = 128 << 10

// DefaultIdleTimeout is longer than the 60 seconds for which most proxies keep
// idle connections, so that it is they who close them.
const DefaultIdleTimeout = 75 * time.Second

// drainTimeout is how long a stop waits for the requests in flight.
const drainTimeout = 15 * time.Second

// Config describes a Server.
type Config struct {
	Listener net.Listener
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// ClientTimeout is how long a client may take over its headers, and how
	// long it may stall while it sends a body or reads an answer.
	ClientTimeout time.Duration
	// IdleTimeout is how long a connection may wait between requests. Zero means
	// DefaultIdleTimeout.
	IdleTimeout    time.Duration
	MaxConnections int
	Log            *slog.Logger
	Metrics        prometheus.Registerer // may be nil
}

// Server is an HTTP server. Add routes to its Engine before calling Run.
//
// Request bodies are streamed: read them with Body or ReadBody, never with
// Hertz's own methods, which have no limit.
type Server struct {
	Engine   *route.Engine
	listener *listener
}

// New returns a Server that is not yet accepting.
func New(cfg Config) *Server {
	cfg.IdleTimeout = cmp.Or(cfg.IdleTimeout, DefaultIdleTimeout)
	l := newListener(cfg)
	engine := hertz.New(
		hertz.WithTransport(func(*config.Options) network.Transporter { return transport{l, cfg.Log} }),
		// These two only tell conn where a request ends and the next begins.
		hertz.WithIdleTimeout(cfg.IdleTimeout), hertz.WithReadTimeout(0),
		hertz.WithMaxHeaderBytes(MaxHeaderBytes),
		// With streaming, a body past this size would be read ahead beyond its end.
		hertz.WithStreamBody(true), hertz.WithMaxRequestBodySize(int(^uint(0)>>1)),
		hertz.WithDisablePreParseMultipartForm(true),
		hertz.WithRedirectTrailingSlash(false),
		hertz.WithDisableDefaultContentType(true),
		hertz.WithDisablePrintRoute(true),
		hertz.WithExitWaitTime(drainTimeout),
		config.Option{F: func(o *config.Options) { o.NoDefaultServerHeader = true }},
	).Engine
	engine.PanicHandler = func(_ context.Context, c *app.RequestContext) {
		cfg.Log.Error("panic while serving a request", "route", c.FullPath(), "stack", string(debug.Stack()))
		c.AbortWithMsg("something went wrong on the server", http.StatusInternalServerError)
		c.SetConnectionClose()
	}
	engine.Use(supervise)
	return &Server{Engine: engine, listener: l}
}

// supervise lifts the header deadline while a handler runs.
func supervise(ctx context.Context, c *app.RequestContext) {
	conn := connOf(ctx)
	if conn == nil {
		c.Next(ctx)
		return
	}
	conn.enter(handling)
	if !conn.trusted && isForwarded(c) {
		conn.listener.unlisted.note(conn.peer, time.Now())
	}
	const chunked = -1
	if conn.metered, conn.unclaimed = c.Request.Header.ContentLength() == chunked, 0; conn.metered {
		c.Set(meterKey, conn)
	}
	if conn.metered && hasContentLength(c) {
		c.AbortWithMsg("a request cannot have both Transfer-Encoding and Content-Length", http.StatusBadRequest)
		c.SetConnectionClose()
	} else {
		c.Next(ctx)
	}
	// Hertz now skips what is left of the body, which must not take for ever.
	conn.enter(receiving)
}

// hasContentLength spots a chunked body that a proxy in front may have measured
// differently.
func hasContentLength(c *app.RequestContext) bool {
	return bytes.Contains(bytes.ToLower(append([]byte("\n"), c.Request.Header.RawHeaders()...)), []byte("\ncontent-length:"))
}

// Run serves until ctx ends, then lets the requests in flight finish.
func (s *Server) Run(ctx context.Context) error {
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stopWatching()
	wg.Go(func() { s.listener.watch(watching) })
	served := make(chan error, 1)
	go func() { served <- s.Engine.Run() }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	close(s.listener.stopping)
	if !s.Engine.IsRunning() {
		return s.listener.Close()
	}
	return s.Engine.Shutdown(watching)
}

// Stopping returns a channel that is closed when the server that got the
// request begins to stop. A handler that streams without end must watch it.
func Stopping(ctx context.Context) <-chan struct{} {
	if c := connOf(ctx); c != nil {
		return c.listener.stopping
	}
	return nil
}
