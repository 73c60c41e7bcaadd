package httpserver

import (
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
)

const (
	// It takes unlistedRequests within unlistedWindow to suspect a proxy, because a
	// visitor's own may add the header too.
	unlistedRequests = 20
	unlistedWindow   = 10 * time.Minute
)

// unlistedProxy notices forwarded headers that keep coming from peers who are not
// trusted. Behind such a proxy all visitors have one address.
type unlistedProxy struct {
	log    *slog.Logger
	seldom rate.Sometimes

	mu       sync.Mutex // guards the fields below
	since    time.Time
	requests int
	noticed  time.Time
}

func newUnlistedProxy(cfg Config) *unlistedProxy {
	u := &unlistedProxy{log: cfg.Log, seldom: rate.Sometimes{Interval: time.Hour}}
	promauto.With(cfg.Metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "hopline_http_untrusted_proxy", Help: "1 while forwarded headers keep coming from a peer that is not in --trusted-proxies.",
	}, func() float64 {
		if u.suspected(time.Now()) {
			return 1
		}
		return 0
	})
	return u
}

func isForwarded(c *app.RequestContext) (found bool) {
	c.Request.Header.VisitAllCustomHeader(func(name, _ []byte) {
		switch string(name) {
		case "X-Forwarded-For", "X-Real-Ip", "Forwarded":
			found = true
		}
	})
	return found
}

func (u *unlistedProxy) note(peer netip.Addr, now time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if now.Sub(u.since) > unlistedWindow {
		u.since, u.requests = now, 0
	}
	if u.requests++; u.requests < unlistedRequests {
		return
	}
	u.since, u.requests, u.noticed = now, 0, now
	u.seldom.Do(func() {
		name := "a public address" // which may be a visitor's, and so stays out of the log
		if peer.IsPrivate() || !peer.IsGlobalUnicast() {
			name = peer.String()
		}
		u.log.Warn("forwarded headers keep coming from a peer that is not trusted: if it is your proxy, "+
			"add it to --trusted-proxies, or all visitors share its address and its rate limits", "peer", name)
	})
}

func (u *unlistedProxy) suspected(now time.Time) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return now.Sub(u.noticed) < unlistedWindow
}
