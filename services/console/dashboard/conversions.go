package dashboard

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/money"
)

const conversionsPath = "/-/analytics/conversions"

// salesFigure is a headline of conversions, or of one currency's revenue.
type salesFigure struct {
	Label, Href   string
	Value, Before string
	Change, Trend string
	Note          string
	Current       bool
}

// salesNote words a link's conversions in a line, which is empty if there are none.
func salesNote(l *locale.Locale, sales *stats.Sales) string {
	if sales == nil || sales.Conversions == 0 {
		return ""
	}
	return strings.TrimSuffix(l.N(sales.Conversions, "%d conversion", "%d conversions")+" · "+sales.Revenue.String(), " · ")
}

// salesCurve is of the revenue in a currency, or of the conversions if that is empty.
func salesCurve(l *locale.Locale, currency string) curve {
	if currency == "" {
		return curve{l.T("Conversions"), func(p stats.Point) int64 { return p.Conversions }, 1, l.Number}
	}
	return curve{
		l.T("Revenue in %s", currency), func(p stats.Point) int64 { return p.Revenue.Of(currency).Minor }, int64(math.Pow10(money.Places(currency))),
		func(minor int64) string { return money.Amount{Currency: currency, Minor: minor}.Grouped() },
	}
}

// salesFigures returns none for a report without conversions. The one with the label
// current is marked as charted.
func (p *scopedPage) salesFigures(report *stats.Report, current string) (figures []salesFigure) {
	if !report.HasSales() {
		return nil
	}
	currencies := report.Currencies()
	if report.Events != nil { // their amounts may be the same money, so each shows its own
		currencies = nil
	}
	for _, currency := range append([]string{""}, currencies...) {
		c := salesCurve(p.r.Locale, currency)
		value := c.of(stats.Point{Sales: report.Sales})
		f := salesFigure{Label: c.label, Href: p.Scoped(conversionsPath, "currency", currency, "event", p.Param("event")), Value: c.text(value), Current: c.label == current}
		if report.PreviousSales != nil {
			before := c.of(stats.Point{Sales: report.PreviousSales})
			f.Before = c.text(before)
			f.Change, f.Trend = trend(before, value)
		}
		figures = append(figures, f)
	}
	for _, e := range report.Events {
		figures = append(figures, salesFigure{Label: e.Event, Href: p.Scoped(conversionsPath, "event", e.Event), Value: p.r.Number(e.Conversions), Note: e.Revenue.String()})
	}
	return figures
}

type conversionsPage struct {
	scopedPage
	Figures     []salesFigure
	Chart       chart
	Variants    []stats.Choice
	Conversions []shownConversion
	Next        string
}

type shownConversion struct {
	conversion.Shown
	Time, Href string
}

func (d *Dashboard) conversionsPage(ctx context.Context, r *request) error {
	ctx = r.allowPartial(ctx)
	for _, filter := range dimension.All { // the list of conversions cannot be filtered by their clicks
		r.values.Del(filter.Name)
	}
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	report, err := d.report(ctx, r, &scoped, 1)
	if err != nil {
		return err
	}
	currency := r.text("currency")
	if !slices.Contains(report.Currencies(), currency) {
		currency = ""
	}
	shown := salesCurve(r.Locale, currency)
	page := &conversionsPage{scopedPage: scoped, Figures: scoped.salesFigures(report, shown.label), Chart: drawCurve(r.Locale, report, shown), Variants: report.Variants}
	if report.Events != nil { // the variants are compared once an event is chosen
		page.Variants = nil
	}
	if err := d.listConversions(ctx, r, page); err != nil {
		return err
	}
	return d.render(ctx, r, "analytics/conversions", page)
}

func (d *Dashboard) listConversions(ctx context.Context, r *request, p *conversionsPage) (err error) {
	q := ledger.Query{Link: r.ref(), GroupID: p.scope.GroupID, Event: r.text("event"), ExternalID: r.text("order"), Cursor: r.text("cursor"), Limit: pageSize}
	if q.ExternalID == "" { // whoever looks for an order to refund may not know its date
		if q.From, q.To, err = d.cfg.Stats.Span(ctx, r.actor, p.Period.Period); err != nil {
			return err
		}
	}
	list, err := d.cfg.Ledger.List(ctx, r.actor, q)
	for _, c := range list.Items {
		p.Conversions = append(p.Conversions, shownConversion{
			c, r.Format("minute", c.At.In(r.zone)), p.Scoped(conversionsPath, "group", "", "code", c.Code, "domain", c.Domain),
		})
	}
	p.Next = list.Next
	return err
}

func (d *Dashboard) recordConversion(ctx context.Context, r *request) error {
	_, repeat, err := d.cfg.Ledger.Record(ctx, r.actor, ledger.Posted{
		Link: r.ref(), Event: r.text("event"), ExternalID: r.text("external_id"), Amount: r.text("amount"), Currency: r.text("currency"),
	})
	if repeat {
		return r.done(err, r.T("This order had been recorded before, and nothing was changed"))
	}
	return r.done(err, r.T("Conversion recorded"))
}

func (d *Dashboard) deleteConversion(ctx context.Context, r *request) error {
	return r.done(d.cfg.Ledger.Delete(ctx, r.actor, r.c.Param("id")), r.T("Conversion deleted"))
}
