package campaigndb

import (
	"context"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
)

// Opened is a link of a campaign that a person opened.
type Opened struct {
	// Position is its row's, as campaign.Position gives it, and Link its place in the row.
	Position int64
	Link     int
	Clicks   int64
	// FirstClick is in Unix milliseconds.
	FirstClick int64
}

// EachOpened visits a campaign's opened links in no order. It reads no others,
// and none of the rows.
func EachOpened(ctx context.Context, db store.DB, j campaign.Job, visit func(Opened)) error {
	return db.Each(ctx, func(rows *sqlx.Rows) error {
		var o Opened
		if err := rows.Scan(&o.Position, &o.Link, &o.Clicks, &o.FirstClick); err != nil {
			return err
		}
		visit(o)
		return nil
	}, "SELECT job_row, job_link, clicks, first_click FROM $.link_counts"+db.UseIndex("link_counts_by_clicks")+
		" WHERE group_id = ? AND clicks > 0 AND job_id = ?", j.GroupID, j.ID)
}
