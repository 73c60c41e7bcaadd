package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// servingSettings suit a process to the load balancer before it and the Redis behind it.
type servingSettings struct {
	idleTimeout         time.Duration
	redisCert, redisKey string
}

func (s *servingSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.redisCert, "redis-cert", "", "PEM `file` of a client certificate for Redis")
	flags.StringVar(&s.redisKey, "redis-key", "", "PEM `file` of the key of --redis-cert")
	flags.DurationVar(&s.idleTimeout, "idle-timeout", httpserver.DefaultIdleTimeout, "how long an idle connection is kept; keep it above the proxy's")
}

func (s *servingSettings) check(redisURL string) error {
	switch {
	case s.idleTimeout < time.Second:
		return errors.New("--idle-timeout must be at least 1s")
	case s.redisCert+s.redisKey != "" && !strings.HasPrefix(redisURL, "rediss"):
		return errors.New("--redis-cert and --redis-key need a --redis URL that starts with rediss")
	}
	return nil
}

// mountHealth is for load balancers that can probe only the port that they send to.
// That port is public, so the answers give no reason.
func (p *Process) mountHealth() {
	answer := func(c *app.RequestContext, status int) {
		c.Header("Cache-Control", "no-store")
		c.String(status, "%s\n", http.StatusText(status))
	}
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		p.web.Engine.Handle(method, "/-/healthz", func(_ context.Context, c *app.RequestContext) { answer(c, http.StatusOK) })
		p.web.Engine.Handle(method, "/-/readyz", func(ctx context.Context, c *app.RequestContext) {
			if p.ready(ctx) != nil {
				answer(c, http.StatusServiceUnavailable)
				return
			}
			answer(c, http.StatusOK)
		})
	}
}
