// Package server wires the roles into a process. It is the only code that knows
// whether Hopline runs alone or in a cluster.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/redirect"
)

// Process is one running Hopline. What its roles do not need is nil.
type Process struct {
	lifecycle
	settings *Settings
	version  string
	log      *slog.Logger
	metrics  *prometheus.Registry
	stopping atomic.Bool

	httpListener, tlsListener, rpcListener, opsListener net.Listener

	store     *store.Store
	directory *directory.Directory
	follower  *changelog.Follower
	redis     *redis.Client
	limiter   *ratelimit.Limiter
	guard     *auth.Guard
	agents    *useragent.Parser
	geo       *geo.DB

	web      *httpserver.Server
	redirect *redirect.Node
	creator  *creator.Service
	// writes is the creator as the console reaches it: in this process, or by RPC.
	writes link.Creator
	router *api.Router
	links  *links.Service

	clickParts
	eventParts
	analyticsParts
	tracingParts
	accountParts
	campaignParts

	// greeting is printed at the start, a label and a value to a line.
	greeting [][2]string
}

// NewProcess returns a process that has opened nothing yet. The caller closes it.
func NewProcess(s *Settings) (*Process, error) {
	log, err := newLogger(s.logLevel, s.logFormat)
	if err != nil {
		return nil, err
	}
	return &Process{settings: s, log: log, metrics: prometheus.NewRegistry()}, nil
}

// Log returns the process's logger.
func (p *Process) Log() *slog.Logger { return p.log }

// Serve runs the roles of checked settings until ctx ends or one of them fails.
func Serve(ctx context.Context, s *Settings, version string) (err error) {
	p, err := NewProcess(s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	p.version = version
	captureLibraryLogs(p.log)
	p.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if err := p.wire(ctx); err != nil {
		return err
	}
	fmt.Printf("Hopline is running.\n\n")
	for _, line := range p.greeting {
		fmt.Printf("  %-13s%s\n", line[0], line[1])
	}
	fmt.Println()
	return p.run(p.afterDrain(ctx))
}

// afterDrain returns a context that ends --drain-delay after ctx does, which
// gives a load balancer time to see /readyz fail.
func (p *Process) afterDrain(ctx context.Context) context.Context {
	drained, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		p.stopping.Store(true)
		p.log.Info("stopping")
		time.AfterFunc(p.settings.drainDelay, stop)
	})
	return drained
}

func (p *Process) greet(label, value string) {
	p.greeting = append(p.greeting, [2]string{label, value})
}
