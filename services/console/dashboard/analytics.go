package dashboard

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// breakdownRows is the length of a ranked list, which scrolls within its card.
const breakdownRows = 50

// scopedPage is a page about the clicks of a link, a group or the workspace.
type scopedPage struct {
	frame
	Link   *shownLink
	Groups []link.Group // to choose from, unless Link is set
	Period period

	scope stats.Scope
}

// Scoped returns the address of another page about the same clicks.
func (p *scopedPage) Scoped(path string, pairs ...string) string {
	for _, name := range []string{"code", "domain", "group", "range", "from", "to"} {
		pairs = append([]string{name, p.Param(name)}, pairs...)
	}
	return address(path, append(pairs, "tz", p.Period.TZ)...)
}

func (r *request) scope() (stats.Scope, error) {
	group, err := link.ParseGroupID(r.text("group"))
	return stats.Scope{Code: r.ref().Code, Domain: r.ref().Domain, GroupID: group}, err
}

func (d *Dashboard) scopedPage(ctx context.Context, r *request) (p scopedPage, err error) {
	if p.Period, err = readPeriod(r.values, r.zone, time.Now()); err != nil {
		return p, err
	}
	r.zone = p.Period.zone
	r.values.Set("tz", p.Period.TZ) // so that a copied address shows the same days
	if p.scope, err = r.scope(); err != nil {
		return p, err
	}
	if p.scope.Code != "" {
		p.Link, err = d.findLink(ctx, r, r.ref())
	} else {
		p.Groups, err = d.groups(ctx, r)
	}
	p.frame = d.bareFrame(r)
	return p, err
}

type analyticsPage struct {
	scopedPage
	Figures []figure
	Chart   chart
	Cards   [][]ranking
	Notes   []string
	Recent  []shownClick
}

// figure is a headline number. Choosing it charts it.
type figure struct {
	Label, Href, Hint string
	Value             int64
	Current           bool
	// Change is against the period before, and Trend is "up", "down" or "flat".
	Change, Trend string
	Previous      int64
}

type metric struct {
	name string
	of   func(stats.Totals) int64
}

var metrics = []metric{
	{"clicks", func(t stats.Totals) int64 { return t.Clicks }},
	{"visitors", func(t stats.Totals) int64 { return t.Visitors }},
	{"bots", func(t stats.Totals) int64 { return t.BotClicks }},
}

func (d *Dashboard) analyticsPage(ctx context.Context, r *request) error {
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	report, err := d.report(ctx, r, &scoped, breakdownRows)
	if err != nil {
		return err
	}
	shown := metrics[max(slices.IndexFunc(metrics, func(m metric) bool { return m.name == r.text("metric") }), 0)]
	page := &analyticsPage{scopedPage: scoped, Chart: drawChart(r.Locale, report, shown)}
	page.addFigures(report, shown)
	page.addNotes(report)
	if err := d.addRankings(ctx, r, page, report, shown.name == "bots"); err != nil {
		return err
	}
	recent, err := d.cfg.Stats.Clicks(ctx, r.actor, page.scope, stats.LogQuery{Period: stats.Period{TZ: page.Period.TZ}, Limit: liveRows})
	if err != nil {
		return err
	}
	page.Recent = r.showClicks(recent.Items)
	return d.render(ctx, r, "analytics/report", page)
}

// report counts by day, or by hour where there are too few days to draw.
func (d *Dashboard) report(ctx context.Context, r *request, p *scopedPage, rows int) (*stats.Report, error) {
	query := stats.Query{
		Period: p.Period.Period, Interval: p.Period.interval,
		Bots: r.text("metric") == "bots", Compare: p.Period.From != "", Limit: rows,
	}
	report, err := d.cfg.Stats.Report(ctx, r.actor, p.scope, query)
	if err == nil && query.Interval == "day" && len(report.Series) <= hourlyDays {
		query.Interval = "hour"
		return d.cfg.Stats.Report(ctx, r.actor, p.scope, query)
	}
	return report, err
}

func (p *analyticsPage) addFigures(report *stats.Report, shown metric) {
	for _, m := range metrics {
		f := figure{
			Label: p.r.Term("metric", m.name), Hint: p.r.Term("metric_hint", m.name), Href: p.With("metric", m.name),
			Value: m.of(report.Totals), Current: m.name == shown.name,
		}
		if report.Previous != nil {
			f.Previous = m.of(*report.Previous)
			f.Change, f.Trend = trend(f.Previous, f.Value)
		}
		p.Figures = append(p.Figures, f)
	}
}

// trend gives no change from nothing, which no percentage describes.
func trend(before, now int64) (change, direction string) {
	if before == 0 {
		return "", ""
	}
	return locale.Percent(max(now-before, before-now), before), [...]string{"down", "flat", "up"}[cmp.Compare(now, before)+1]
}

func (p *analyticsPage) addNotes(report *stats.Report) {
	for _, note := range report.Notes {
		switch note.Code {
		case stats.NoteNoLocation: // the empty list of countries says so
		case stats.NoteUndated:
			p.Notes = append(p.Notes, p.r.T("Of these clicks, %d have no date, because they were imported or their log has expired. They are in the total only.", report.UndatedClicks))
		case stats.NoteRowsExpired:
			p.Notes = append(p.Notes, p.r.T("Part of this period is older than the click log, so some figures may be too low."))
		default:
			p.Notes = append(p.Notes, note.Detail)
		}
	}
}

func (d *Dashboard) exportReport(ctx context.Context, r *request) error {
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	report, err := d.report(ctx, r, &scoped, stats.MaxBreakdown)
	if err != nil {
		return err
	}
	stream.Attach(r.c, "report-"+time.Now().In(r.zone).Format(time.DateOnly)+".csv", sheet.CSV.ContentType())
	return report.WriteCSV(r.c.Response.BodyWriter())
}
