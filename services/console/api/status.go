package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/admin/status"
)

// MountStatus adds the route that has what the status page shows.
func MountStatus(r *Router, service *status.Service) {
	r.Handle(http.MethodGet, "/api/v1/admin/status", func(ctx context.Context, c *Call) error {
		overview, err := service.Overview(ctx, c.Actor)
		return replyWith(c, http.StatusOK, statusOf, overview, err)
	})
}

type statusJSON struct {
	Warnings  []warningJSON `json:"warnings"`
	Total     figuresJSON   `json:"total"`
	Processes []processJSON `json:"processes"`
	HotLinks  []hotLinkJSON `json:"hot_links"`
}

type warningJSON struct {
	Code   string `json:"code"`
	Server string `json:"server"`
}

type figuresJSON struct {
	Redirects          int64            `json:"requests"`
	RedirectsPerSecond float64          `json:"requests_per_second"`
	Lookups            map[string]int64 `json:"lookups"`
	CachedLinks        int64            `json:"cached_links"`
	SpoolBacklog       int64            `json:"spool_backlog_bytes"`
	DroppedClicks      int64            `json:"dropped_clicks"`
	LagMessages        int64            `json:"consumer_lag_messages"`
	LagSeconds         float64          `json:"consumer_lag_seconds"`
	Memory             int64            `json:"memory_bytes"`
}

type processJSON struct {
	Name       string      `json:"name"`
	Roles      []string    `json:"roles"`
	Version    string      `json:"version"`
	StartedAt  Time        `json:"started_at"`
	ReportedAt Time        `json:"reported_at"`
	Silent     bool        `json:"silent"`
	Figures    figuresJSON `json:"figures"`
}

type hotLinkJSON struct {
	Host     string `json:"domain"`
	Code     string `json:"code"`
	Requests int64  `json:"requests"`
}

func statusOf(o *status.Overview) statusJSON {
	out := statusJSON{Warnings: []warningJSON{}, Total: figuresJSON(o.Total), Processes: []processJSON{}, HotLinks: []hotLinkJSON{}}
	for _, w := range o.Warnings {
		out.Warnings = append(out.Warnings, warningJSON(w))
	}
	for _, p := range o.Processes {
		out.Processes = append(out.Processes, processJSON{p.Name, p.Roles, p.Version, Time(p.StartedAt), Time(p.At), p.Silent, figuresJSON(p.Figures)})
	}
	for _, hot := range o.HotLinks {
		out.HotLinks = append(out.HotLinks, hotLinkJSON(hot))
	}
	return out
}
