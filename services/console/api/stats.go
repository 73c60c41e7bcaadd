package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type statsRoutes struct{ stats *stats.Service }

// MountStats adds the routes for statistics and the access log.
func MountStats(r *Router, service *stats.Service) {
	const ofLink, ofGroup, ofWorkspace = "/api/v1/links/{code}", "/api/v1/groups/{id}", "/api/v1/workspace"
	h := statsRoutes{service}
	for _, scope := range []string{ofLink, ofGroup, ofWorkspace} {
		r.Handle(http.MethodGet, scope+"/stats", inScope(h.report))
		r.Handle(http.MethodGet, scope+"/clicks", inScope(h.clicks), Long)
		r.Handle(http.MethodGet, scope+"/stats.csv", inCSV(inScope(h.report)))
		r.Handle(http.MethodGet, scope+"/clicks.csv", inCSV(inScope(h.clicks)), Long)
		r.Handle(http.MethodGet, scope+"/clicks/live", inScope(h.live), Long)
		if scope != ofLink {
			r.Handle(http.MethodGet, scope+"/top-links", inScope(h.topLinks))
		}
	}
}

// inScope gives a handler the link, group or workspace that its path names.
func inScope(handle func(context.Context, *Call, stats.Scope) error) Handler {
	return func(ctx context.Context, c *Call) error {
		groupID, err := link.ParseGroupID(c.Param("id"))
		if err != nil {
			return err
		}
		ref := c.Ref()
		return handle(ctx, c, stats.Scope{Code: ref.Code, Domain: ref.Domain, GroupID: groupID})
	}
}

// statsQuery reads a query string, and keeps the first error.
type statsQuery struct {
	call *Call
	err  error
}

func (q *statsQuery) period() stats.Period {
	return stats.Period{From: q.call.Query("from"), To: q.call.Query("to"), TZ: q.call.Query("tz")}
}

func (q *statsQuery) limit(most int) int {
	limit, err := q.call.Number("limit", 0, 1, most)
	q.err = cmp.Or(q.err, err)
	return limit
}

// choice returns nil if the parameter is absent.
func (q *statsQuery) choice(name string) *bool {
	value, err := q.call.choice(name)
	q.err = cmp.Or(q.err, err)
	return value
}

func (q *statsQuery) flag(name string) bool {
	value := q.choice(name)
	return value != nil && *value
}

func (q *statsQuery) wantsCSV() bool {
	format := q.call.Query("format")
	if format != "" && format != "json" && format != "csv" && q.err == nil {
		q.err = problem.Field("format", "invalid_option", "must be json or csv")
	}
	return format == "csv"
}

func (h statsRoutes) report(ctx context.Context, c *Call, scope stats.Scope) error {
	q := statsQuery{call: c}
	asCSV, query := q.wantsCSV(), stats.Query{
		Period: q.period(), Interval: c.Query("interval"), Bots: q.flag("bots"), Compare: q.flag("compare"), Limit: q.limit(stats.MaxBreakdown),
		Where: dimension.Named(c.Query), Event: c.Query("event"),
	}
	if q.err != nil {
		return q.err
	}
	report, err := h.stats.Report(ctx, c.Actor, scope, query)
	if err != nil {
		return err
	}
	if asCSV {
		stream.Attach(c.RequestContext, "statistics.csv", sheet.CSV.ContentType())
		return report.WriteCSV(c.Response.BodyWriter())
	}
	return c.Reply(http.StatusOK, report)
}

func (h statsRoutes) topLinks(ctx context.Context, c *Call, scope stats.Scope) error {
	q := statsQuery{call: c}
	query := stats.TopQuery{Period: q.period(), Where: dimension.Named(c.Query), Event: c.Query("event"), Limit: q.limit(stats.MaxTopLinks)}
	if q.err != nil {
		return q.err
	}
	top, err := h.stats.TopLinks(ctx, c.Actor, scope, query)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, top)
}

func (h statsRoutes) clicks(ctx context.Context, c *Call, scope stats.Scope) error {
	q := statsQuery{call: c}
	asCSV, query := q.wantsCSV(), stats.LogQuery{
		Period: q.period(), Bot: q.choice("bot"), Outcome: c.Query("outcome"), Where: dimension.Named(c.Query),
		Cursor: c.Query("cursor"), Limit: q.limit(paging.MaxSize),
	}
	if q.err != nil {
		return q.err
	}
	if asCSV {
		file, err := h.stats.ExportClicks(ctx, c.Actor, scope, query)
		if err != nil {
			return err
		}
		stream.File(c.RequestContext, "clicks.csv", sheet.CSV.ContentType(), file)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	page, err := h.stats.Clicks(ctx, c.Actor, scope, query)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, page)
}
