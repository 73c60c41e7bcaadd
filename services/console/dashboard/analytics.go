package dashboard

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/click/dimension"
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
	where dimension.Values
}

// Scoped returns the address of another page about the same clicks.
func (p *scopedPage) Scoped(path string, pairs ...string) string {
	return address(path, slices.Concat(p.params("code", "domain", "group"), p.periodParams(), p.filterParams(), pairs)...)
}

// Narrowed returns an address of ours with the period, zone and filters of this page, if it has any.
func (f *frame) Narrowed(href string) (string, error) {
	u, err := url.Parse(href)
	if err != nil {
		return "", err
	}
	return addressWith(u.Path, u.Query(), append(f.periodParams(), f.filterParams()...)...), nil
}

func (f *frame) periodParams() []string { return f.params("range", "from", "to", "tz") }

// params returns some names of the page's query, each followed by its value.
func (f *frame) params(names ...string) (pairs []string) {
	for _, name := range names {
		pairs = append(pairs, name, f.Param(name))
	}
	return pairs
}

func (r *request) scope() (stats.Scope, error) {
	group, err := link.ParseGroupID(r.text("group"))
	return stats.Scope{Code: r.ref().Code, Domain: r.ref().Domain, GroupID: group}, err
}

func (d *Dashboard) scopedPage(ctx context.Context, r *request) (p scopedPage, err error) {
	usual, err := d.cfg.Stats.Zone(ctx, r.actor)
	if err != nil {
		return p, err
	}
	if p.Period, err = readPeriod(r.values, usual, time.Now()); err != nil {
		return p, err
	}
	r.zone = p.Period.zone
	r.values.Set("tz", p.Period.TZ) // so that a copied address shows the same days
	if p.scope, err = r.scope(); err != nil {
		return p, err
	}
	if p.where, err = dimension.ParseFilter(dimension.Named(r.text)); err != nil {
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
	// Before is the time that the figures are compared with.
	Before string
	Chart  chart
	Cards  [][]ranking
	Notes  []string
	Recent []shownClick
	Sales  []salesFigure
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
	ctx = r.allowPartial(ctx)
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
	page.Sales = page.salesFigures(report, "")
	if err := d.addRankings(ctx, r, page, report, shown.name == "bots"); err != nil {
		return err
	}
	latest := stats.LogQuery{Period: stats.Period{TZ: page.Period.TZ}, Where: page.where, Limit: liveRows}
	if report.Filtered() {
		// The search for a rare value would otherwise read the whole log.
		latest.From = time.Now().Add(-time.Hour).Format(time.RFC3339)
	}
	recent, err := d.cfg.Stats.Clicks(ctx, r.actor, page.scope, latest)
	if err != nil {
		return err
	}
	page.Recent = page.showClicks(recent.Items)
	return d.render(ctx, r, "analytics/report", page)
}

// report counts by day, or by hour where there are too few days to draw.
func (d *Dashboard) report(ctx context.Context, r *request, p *scopedPage, rows int) (*stats.Report, error) {
	return d.cfg.Stats.Report(ctx, r.actor, p.scope, stats.Query{
		Period: p.Period.Period, Interval: p.Period.interval, HourlyDays: hourlyDays, Where: p.where, TopLinks: breakdownRows,
		Bots: r.text("metric") == "bots", Compare: p.Period.From != "", Limit: rows, Event: r.text("event"),
	})
}

func (p *analyticsPage) addFigures(report *stats.Report, shown metric) {
	for _, m := range metrics {
		f := figure{
			Label: p.r.Term("metric", m.name), Hint: p.r.Term("metric_hint", m.name), Href: p.With("metric", m.name),
			Value: m.of(report.Totals), Current: m.name == shown.name,
		}
		if report.Previous != nil {
			p.Before = p.r.Format("minute", report.PreviousFrom) + " – " + p.r.Format("minute", report.PreviousTo)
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

// noteWords has the reader's words for each note of a report.
var noteWords = map[string]func(*locale.Locale, *stats.Report) string{
	stats.NoteNoLocation: func(*locale.Locale, *stats.Report) string { return "" }, // the empty list of countries says so
	stats.NoteUndated: func(l *locale.Locale, r *stats.Report) string {
		return l.T("Of these clicks, %d have no date, because they were imported or their log has expired. They are in the total only.", r.UndatedClicks)
	},
	stats.NoteRowsExpired: func(l *locale.Locale, _ *stats.Report) string {
		return l.T("Part of this period is older than the click log, so some figures may be too low.")
	},
	stats.NotePartial: func(l *locale.Locale, r *stats.Report) string {
		return l.T("This period has too many clicks to filter, so only those since %s are counted. Choose a shorter period, or one group.", l.Format("second", r.CountedFrom))
	},
	stats.NoteNoComparison: func(*locale.Locale, *stats.Report) string { return "" }, // the figures show no change
	stats.NoteRareValues: func(l *locale.Locale, _ *stats.Report) string {
		return l.T("This period has too many referrers or networks to keep them all, so their counts may be too low. Click one for its exact count.")
	},
	stats.NoteVisitorZone: func(l *locale.Locale, r *stats.Report) string {
		return l.T("Visitors are counted once a day in the workspace's time zone, %s, whose days differ from those shown here.", r.VisitorZone)
	},
}

func (p *analyticsPage) addNotes(report *stats.Report) {
	for _, note := range report.Notes {
		if words := noteWords[note.Code](p.r.Locale, report); words != "" {
			p.Notes = append(p.Notes, words)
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
