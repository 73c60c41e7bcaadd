package api

import (
	"context"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type jobRowJSON struct {
	Number    int64            `json:"number"`
	Cells     []string         `json:"cells"`
	Outcome   campaigns.Status `json:"outcome"`
	ShortURLs []string         `json:"short_urls"`
	Errors    []rowErrorJSON   `json:"errors"`
	rowSendJSON
	*rowClicksJSON
}

type rowErrorJSON struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Column string `json:"column,omitempty"`
	Value  string `json:"value,omitempty"`
}

type rowClicksJSON struct {
	LinkState  link.State `json:"link_state"`
	Clicks     int64      `json:"clicks"`
	BotClicks  int64      `json:"bot_clicks"`
	FirstClick Time       `json:"first_click"`
	LastClick  Time       `json:"last_click"`
	conversion.Totals
}

func rowErrorsOf(problems []*problem.Error) []rowErrorJSON {
	return listOf(problems, func(p *problem.Error) rowErrorJSON {
		return rowErrorJSON{Code: p.Code, Detail: campaign.RowErrorText(p), Column: p.Values["column"], Value: p.Values["value"]}
	})
}

func jobRowOf(row campaigns.Row) jobRowJSON {
	out := jobRowJSON{Number: row.Number, Cells: orEmpty(row.Cells), Outcome: row.Status, ShortURLs: orEmpty(row.ShortURLs), Errors: rowErrorsOf(row.Errors)}
	out.rowSendJSON = rowSendOf(&row)
	if row.State != "" {
		out.rowClicksJSON = &rowClicksJSON{row.State, row.Clicks, row.BotClicks, Time(row.FirstClick), Time(row.LastClick), row.Sales}
	}
	return out
}

func (c *Call) rowQuery() (q campaigns.RowQuery, err error) {
	for name, field := range map[string]*bool{"report": &q.Report, "failed": &q.Failed} {
		on, err := c.choice(name)
		if err != nil {
			return q, err
		}
		*field = on != nil && *on
	}
	q.Clicked, err = c.choice("clicked")
	return q, err
}

func (h sheetRoutes) rows(ctx context.Context, c *Call) error {
	q, err := c.rowQuery()
	if err != nil {
		return err
	}
	return replyPage(c, jobRowOf, func(cursor string, limit int) (paging.Page[campaigns.Row], error) {
		return h.service.Rows(ctx, c.Actor, h.kind, c.id("id"), q, cursor, limit)
	})
}

func (h sheetRoutes) sheet(ctx context.Context, c *Call) (err error) {
	q := campaigns.SheetQuery{Format: sheet.Format(c.Query("format")), Zone: c.Query("tz")}
	if q.RowQuery, err = c.rowQuery(); err != nil {
		return err
	}
	return c.replyFile(h.service.Sheet(ctx, c.Actor, h.kind, c.id("id"), q))
}
