package campaigndb

import (
	"context"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
)

// ScannerOnly counts a campaign's rows of whose links a scanner opened any, and a person none.
func ScannerOnly(ctx context.Context, db store.DB, j campaign.Job) (rows int64, err error) {
	err = db.Get(ctx, &rows, "SELECT COUNT(*) FROM (SELECT job_row FROM $.link_counts"+db.UsePrimaryKey("link_counts")+
		" WHERE group_id = ? AND job_id = ? AND clicks + scanner_clicks > 0 GROUP BY job_row HAVING SUM(clicks) = 0) scanned", j.GroupID, j.ID)
	return rows, err
}
