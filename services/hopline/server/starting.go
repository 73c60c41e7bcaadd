package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// startPatience is how long requests wait for a process that is opening its store.
const startPatience = 2 * time.Second

// answerWhileStarting answers on the HTTP and operations ports while the store
// is slow to open, as in an upgrade: the process is alive, and not ready. Once
// stop has returned, the listeners are free for their real servers.
func (p *Process) answerWhileStarting(upgrade *store.UpgradeStatus) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var servers sync.WaitGroup
	serve := func(listener net.Listener, healthPath string, reason func() string) {
		tcp, ok := listener.(*net.TCPListener)
		if !ok {
			return // the process has no such port
		}
		server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if r.URL.Path == healthPath {
				_, _ = fmt.Fprintln(w, "ok")
				return
			}
			w.Header().Set("Retry-After", "5")
			http.Error(w, reason(), http.StatusServiceUnavailable)
		})}
		server.SetKeepAlivesEnabled(false)
		servers.Go(func() {
			select {
			case <-ctx.Done():
			case <-time.After(startPatience):
				context.AfterFunc(ctx, func() { _ = server.Shutdown(context.Background()) })
				_ = server.Serve(borrowed{tcp})
				_ = tcp.SetDeadline(time.Time{})
			}
		})
	}
	// The HTTP port is public, so its answers give no reason.
	serve(p.httpListener, "/-/healthz", func() string { return http.StatusText(http.StatusServiceUnavailable) })
	serve(p.opsListener, "/healthz", func() string {
		if at := upgrade.String(); at != "" {
			return "upgrading the stored data: " + at
		}
		return "waiting for the database, or for other processes to stop or to upgrade it"
	})
	return func() {
		cancel()
		servers.Wait()
	}
}

// borrowed is a listener whose Close ends Accept, and leaves the port open.
type borrowed struct{ *net.TCPListener }

func (b borrowed) Close() error { return b.SetDeadline(time.Unix(1, 0)) }
