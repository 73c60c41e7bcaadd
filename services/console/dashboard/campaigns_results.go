package dashboard

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// shownValues is how many of a column's values a page lists.
const shownValues = 20

// reachPage leads a campaign's page. It is loaded later, since it reads the count
// of every link that was opened.
type reachPage struct {
	jobPage
	campaigns.Reach
	Chart chart
	// Later counts those who first clicked after the chart's end.
	Later int64
	// Choices are what results can be by, and By the first to show.
	Choices []resultsChoice
	By      string
}

type resultsChoice struct{ By, Label string }

func (s jobSection) reach(ctx context.Context, r *request) (err error) {
	page := &reachPage{jobPage: jobPage{jobFrame: s.frame()}}
	if page.Job, err = s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id()); err != nil {
		return err
	}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	if page.Reach, err = buyers.Reach(ctx, r.actor, r.id()); err != nil {
		return err
	}
	if page.Clicked > 0 {
		hours := reachHours(&page.Reach, time.Now())
		page.Chart, page.Later = drawReach(r.Locale, &page.Reach, hours), page.Clicked-page.Within(hours)
	}
	if page.Clicked+page.Converted > 0 {
		if err := s.offerResults(ctx, r, page); err != nil {
			return err
		}
	}
	return s.fragment(r, "campaigns/results", "reach", page)
}

// reachTicks is the most steps between the labels of the hours.
const reachTicks = 6

// reachHours returns the span of the curve: a round one that has nearly all who
// clicked, so that a straggler does not squeeze the rest into a corner.
func reachHours(reach *campaigns.Reach, now time.Time) int64 {
	const nearlyAll = 0.98
	hours := int64(reachTicks)
	for float64(reach.Within(hours)) < nearlyAll*float64(reach.Clicked) {
		hours *= 2
	}
	// While a send is young, the curve ends at the present.
	return min(hours, max(int64(now.Sub(time.UnixMilli(reach.FirstClick))/time.Hour)+1, reach.Curve[len(reach.Curve)-1].Hours))
}

func drawReach(l *locale.Locale, reach *campaigns.Reach, hours int64) chart {
	const mostPoints = 96
	c, step := chart{Label: l.T("Clicked")}, gridStep(reach.Clicked)
	for i := range int64(gridLines + 1) {
		c.Levels = append(c.Levels, mark{float64(100 - 100*i/gridLines), l.Short(i * step)})
	}
	each := (hours + mostPoints - 1) / mostPoints
	last := (hours + each - 1) / each
	var corners []string
	var points [][3]any
	for i := range last + 1 {
		at := min(i*each, hours)
		clicked := reach.Within(at)
		x, y := 100*float64(i)/float64(last), 100-100*float64(clicked)/float64(step*gridLines)
		corners = append(corners, fmt.Sprintf("%.2f %.2f", x, y))
		points = append(points, [3]any{l.N(at, "Within %d hour", "Within %d hours"), l.Number(clicked) + " · " + locale.Percent(clicked, reach.Recipients), float32(y)})
		if i%((last+reachTicks-1)/reachTicks) == 0 {
			c.Ticks = append(c.Ticks, mark{x, l.T("%d h", at)})
		}
	}
	c.trace(corners, false)
	encoded, _ := json.Marshal(points) // strings and finite numbers always encode
	c.Points = string(encoded)
	return c
}

// offerResults starts with the variants, or else with a column that sorts the
// recipients into groups, as a city does and a phone number does not.
func (s jobSection) offerResults(ctx context.Context, r *request, page *reachPage) error {
	layout := &page.Job.Spec.Layout
	if len(layout.Send.Variants) > 0 {
		page.Choices = append(page.Choices, resultsChoice{campaigns.ByVariant, r.T("By variant")})
	}
	page.Choices = append(page.Choices, resultsChoice{campaigns.ByLink, r.T("By link")})
	if page.By = page.Choices[0].By; !r.actor.SeesRecipients() {
		return nil
	}
	for i := range layout.Width {
		if !slices.Contains(layout.Stale, i) {
			page.Choices = append(page.Choices, resultsChoice{byColumn(layout, i), r.T("By “%s”", layout.Label(i))})
		}
	}
	if page.By == campaigns.ByVariant {
		return nil
	}
	column, err := s.cfg.Campaigns.GroupingColumn(ctx, r.actor, page.Job.ID)
	if column >= 0 {
		page.By = byColumn(layout, column)
	}
	return err
}

// byColumn names column i in the first way that no other column answers to.
func byColumn(layout *campaign.Layout, i int) string {
	for _, name := range []string{layout.Label(i), sheet.ColumnName(i)} {
		if found, err := layout.Find("by", name); err == nil && found == i {
			return campaigns.ByColumn + name
		}
	}
	return campaigns.ByColumn + strconv.Itoa(i+1)
}

type resultsPage struct {
	jobPage
	Table resultsTable
}

// resultsTable holds results by what By says.
type resultsTable struct {
	By string
	campaigns.Results
}

// Width returns the length of a row's bar, in percent. It shows the rate, against the best listed.
func (p resultsTable) Width(item campaigns.Result) int {
	best := 0.0001
	for _, other := range p.Items {
		best = max(best, other.Rate())
	}
	return int(100 * item.Rate() / best)
}

func (s jobSection) results(ctx context.Context, r *request) (err error) {
	page := &resultsPage{jobPage: jobPage{jobFrame: s.frame(), Job: campaign.Job{ID: r.id()}}, Table: resultsTable{By: r.text("by")}}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	if page.Table.Results, err = buyers.Results(ctx, r.actor, r.id(), campaigns.ResultsQuery{By: r.text("by"), Limit: shownValues}); err != nil {
		return err
	}
	return s.fragment(r, "campaigns/results", "results", page)
}

func (s jobSection) resultsSheet(ctx context.Context, r *request) error {
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	file, err := buyers.ResultsSheet(ctx, r.actor, r.id(), campaigns.ResultsQuery{By: r.text("by")}, sheet.Format(r.text("format")))
	if err != nil {
		return err
	}
	return r.download(file.FileName, file.ContentType, file)
}

func (d *Dashboard) resultsRoutes() []entry {
	s := d.jobSections()[0]
	return append(d.shareRoutes(), []entry{
		{get, "links/ab-test", d.linkTest, 0},
		{post, "links/winner", d.linkWinner, 0},
		{get, "campaigns/:id/ab-test", d.campaignTest, long},
		{post, "campaigns/:id/winner", d.campaignWinner, long},
		{get, "campaigns/:id/orders", s.ordersPage, 0},
		{post, "campaigns/:id/orders", s.addOrders, long | upload},
		{get, "campaigns/:id/reach", s.reach, 0},
		{get, "campaigns/:id/results", s.results, long},
		{get, "campaigns/:id/results/sheet", s.resultsSheet, long},
		{get, "campaigns/:id/follow-up", s.followUpPage, long},
		{post, "campaigns/:id/follow-up", s.followUp, long},
		{post, "campaigns/:id/follow-up/preview", s.previewFollowUp, long},
	}...)
}
