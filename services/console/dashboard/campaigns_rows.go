package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
)

// How much of a returned sheet a page shows.
const (
	shownRows    = campaigns.GlimpseRows
	shownColumns = 4
)

// rowsPage is the start of a returned sheet.
type rowsPage struct {
	jobPage
	paging.Page[campaigns.Row]
}

// rows shows the start of the very list that the same query downloads.
func (s jobSection) rows(ctx context.Context, r *request) (err error) {
	page := &rowsPage{jobPage: jobPage{jobFrame: s.frame()}}
	if page.Job, err = s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id()); err != nil {
		return err
	}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	if page.Page, err = buyers.Rows(ctx, r.actor, s.kind, r.id(), r.rowQuery(), "", shownRows); err != nil {
		return err
	}
	return s.fragment(r, "campaigns/rows", "rows", page)
}

func (r *request) rowQuery() campaigns.RowQuery {
	return campaigns.RowQuery{Report: r.checked("report"), Clicked: r.choice("clicked"), Failed: r.checked("failed")}
}

// Send names the links and variants of the rows.
func (p *rowsPage) Send() *campaign.Send { return &p.Job.Spec.Layout.Send }

// Header returns the names of the columns that are shown.
func (p *rowsPage) Header() []string {
	layout := &p.Job.Spec.Layout
	names := make([]string, layout.Width)
	for i := range names {
		names[i] = layout.Label(i)
	}
	return p.Shown(layout.Kept(names))
}

// Shown returns a row's cells under Header.
func (p *rowsPage) Shown(cells []string) []string {
	shown := make([]string, min(p.Job.Spec.Layout.KeptWidth(), shownColumns))
	copy(shown, cells)
	return shown
}

// Summary is enough of a row to recognise it by.
func (p *rowsPage) Summary(cells []string) string {
	return strings.Join(slices.DeleteFunc(p.Shown(cells), func(cell string) bool { return cell == "" }), " · ")
}

// reason is a stored problem, worded for the reader.
type reason struct {
	Text string
	// Lang is "en" for a sentence that format 1 stored, which cannot be translated.
	Lang          string
	Column, Value string
}

// Explain words a stored problem in the language of the page.
func (f *frame) Explain(p *problem.Error) reason {
	if p.Code == "" {
		return reason{Text: p.Detail, Lang: "en"}
	}
	return reason{Text: f.r.Explain(p), Lang: f.Lang(), Column: p.Values["column"], Value: p.Values["value"]}
}
