package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// filterPatience is how long a new redirect node stays unready for its filter,
// which it does not need in order to answer rightly.
const filterPatience = 10 * time.Second

func (p *Process) wireOps(context.Context) error {
	if p.web != nil {
		p.mountHealth()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := p.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{}))
	// Not /debug/pprof/cmdline, which would show the passwords in flags.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	p.add(stageOps, "operations port", func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		if err := server.Serve(p.opsListener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	p.greet("Operations", "http://"+p.opsListener.Addr().String()+"/metrics")
	return nil
}

// ready says whether traffic should come here. A redirect node that is cut off
// stays ready while it may serve its cache: the other nodes would do no better.
func (p *Process) ready(ctx context.Context) error {
	if p.stopping.Load() {
		return errors.New("stopping")
	}
	if !p.settings.roles.redirect {
		return p.storeReady(ctx)
	}
	if age := p.follower.Staleness(); age > max(p.settings.maxStale, 2*time.Second) {
		return fmt.Errorf("a database server has not answered for %s, which is beyond --max-stale", age.Round(time.Second))
	}
	if p.follower.Now() < filterPatience && p.follower.Loading() > 0 {
		return errors.New("loading the Bloom filter")
	}
	return nil
}
