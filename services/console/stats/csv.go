package stats

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/click/dimension"
)

// exportPage is how many rows an export holds at a time.
const exportPage = 2000

// ExportClicks returns as CSV every row of the access log that matches q,
// newest first, whatever q.Limit is. Reading it queries a page at a time under
// ctx, so a slow reader holds no connection. The caller closes it.
func (s *Service) ExportClicks(ctx context.Context, actor account.Actor, scope Scope, q LogQuery) (io.ReadCloser, error) {
	log, err := s.openLog(ctx, actor, scope, q)
	if err != nil {
		return nil, err
	}
	release, err := s.exports.Take(actor.WorkspaceID)
	if err != nil {
		return nil, err
	}
	e := &export{next: func() ([]Click, bool, error) { return log.next(ctx, exportPage) }, release: release}
	e.out = sheet.NewWriter(&e.ready, sheet.CSV)
	// The first page is read now, so that an outage is still an error status.
	if err := errors.Join(e.out.Header(clickColumns()), e.fill()); err != nil {
		release()
		return nil, err
	}
	return e, nil
}

type export struct {
	next    func() (clicks []Click, more bool, err error)
	release func()
	out     sheet.Writer // into ready
	ready   bytes.Buffer
	done    bool
}

func (e *export) Close() error {
	e.release()
	return nil
}

func (e *export) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 && !e.done {
		if err := e.fill(); err != nil {
			return 0, err
		}
	}
	return e.ready.Read(p)
}

func (e *export) fill() error {
	clicks, more, err := e.next()
	if err != nil {
		return err
	}
	for i := range clicks {
		if err := e.out.Row(clicks[i].cells()); err != nil {
			return err
		}
	}
	if more {
		return nil
	}
	e.done = true
	return e.out.Close()
}

// fixedColumns keep their places, for programs that read by position. The
// dimensions that are not among them follow.
var (
	fixedColumns = strings.Fields("at short_url code domain group outcome bot bot_reason ip visitor " +
		"country region city browser os device referrer user_agent rule variant")
	furtherColumns = slices.DeleteFunc(slices.Clone(dimension.All), func(d dimension.Dimension) bool {
		return slices.Contains(fixedColumns, d.Name)
	})
)

func clickColumns() []string {
	columns := slices.Clone(fixedColumns)
	for _, d := range furtherColumns {
		columns = append(columns, d.Name)
	}
	return append(columns, "id", "bot_signals")
}

func (c *Click) cells() []string {
	const withMillis = "2006-01-02T15:04:05.000Z07:00"
	cells := []string{
		c.At.Format(withMillis), c.ShortURL, c.Code, c.Domain, decimal(c.GroupID), c.Outcome, strconv.FormatBool(c.Bot), c.BotReason,
		c.IP, c.Visitor, c.Country, c.Region, c.City, c.Browser, c.OS, c.Device, c.Referrer, c.UserAgent, ordinal(c.Rule), ordinal(c.Variant),
	}
	for _, d := range furtherColumns {
		cells = append(cells, *d.In(&c.Values))
	}
	return append(cells, c.ID, strings.Join(c.BotSignals, " "))
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func ordinal(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// WriteCSV writes the report as one table, whose first column says which part
// of the report a row is.
func (r *Report) WriteCSV(w io.Writer) error {
	out := sheet.NewWriter(w, sheet.CSV)
	if err := out.Header(append(strings.Fields("section value country clicks bot_clicks visitors url condition removed"), r.salesColumns()...)); err != nil {
		return errors.Join(err, out.Close())
	}
	for _, row := range r.rows() {
		if err := out.Row(row); err != nil {
			return errors.Join(err, out.Close())
		}
	}
	return out.Close()
}

func (r *Report) rows() (rows [][]string) {
	add := func(section, value string, t Totals, sales *Sales, url, condition, removed string) {
		rows = append(rows, r.withSales(sales, section, value, "", decimal(t.Clicks), decimal(t.BotClicks), decimal(t.Visitors), url, condition, removed))
	}
	addChoices := func(section string, choices []Choice) {
		for _, c := range choices {
			add(section, ordinal(c.ID), c.Totals, c.Sales, c.URL, c.condition(), strconv.FormatBool(c.Removed))
		}
	}
	rows = r.filterRows()
	add("total", "", r.Totals, r.Sales, "", "", "")
	if r.Previous != nil {
		add("previous", "", *r.Previous, r.PreviousSales, "", "", "")
	}
	for _, e := range r.Events {
		rows = append(rows, r.withSales(&e.Totals, "event", e.Event, "", "", "", "", "", "", ""))
	}
	for _, p := range r.Series {
		add(r.Interval, p.Start.Format(time.RFC3339), p.Totals, p.Sales, "", "", "")
	}
	addChoices("variant", r.Variants)
	addChoices("rule", r.Rules)
	for _, d := range dimension.All {
		for _, share := range r.Breakdowns[d.Name] {
			people, bots := decimal(share.Clicks), ""
			if r.CountsBots(d) {
				people, bots = bots, people
			}
			rows = append(rows, r.withSales(nil, d.Name, share.Value, share.Country, people, bots, "", "", "", ""))
		}
	}
	return rows
}
