package main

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
	"github.com/spf13/cobra"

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

func serveCommand() *cobra.Command {
	s := &settings{}
	cmd := &cobra.Command{
		Use:   "serve [ROLE...]",
		Short: "Run the server",
		Long: `Run the named roles, or all four:

  creator    makes and changes links; serves Kitex and gRPC
  redirect   answers short links and spools their clicks
  analytics  stores clicks and adds them up
  console    serves the REST API and the dashboard

With no flags, everything runs in this process on SQLite. HOPLINE_ADMIN_KEY, if
set, is an API key of the first administrator.`,
		Example: `  hopline serve --listen :8080 --base-url https://go.example.com
  hopline serve redirect --config /etc/hopline/cluster.yaml`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if s.roles, err = parseRoles(args); err != nil {
				return err
			}
			return serve(cmd.Context(), s)
		},
	}
	s.bind(cmd.Flags())
	return cmd
}

// process is one running Hopline. What its roles do not need is nil.
type process struct {
	lifecycle
	settings *settings
	log      *slog.Logger
	metrics  *prometheus.Registry
	stopping atomic.Bool

	httpListener, rpcListener, opsListener net.Listener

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
	analyticsParts
	accountParts
	campaignParts

	// greeting is printed at the start, a label and a value to a line.
	greeting [][2]string
}

func serve(ctx context.Context, s *settings) (err error) {
	log, err := newLogger(s.logLevel, s.logFormat)
	if err = errors.Join(err, s.check()); err != nil {
		return err
	}
	captureLibraryLogs(log)
	paceCollector()
	p := &process{settings: s, log: log, metrics: prometheus.NewRegistry()}
	p.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	defer func() { err = errors.Join(err, p.close()) }()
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
func (p *process) afterDrain(ctx context.Context) context.Context {
	drained, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		p.stopping.Store(true)
		p.log.Info("stopping")
		time.AfterFunc(p.settings.drainDelay, stop)
	})
	return drained
}

func (p *process) greet(label, value string) {
	p.greeting = append(p.greeting, [2]string{label, value})
}
