package campaigndb

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// RecipientOf returns the row for which a link was made, or zero if no campaign
// made it. The campaign may have been deleted since.
func RecipientOf(ctx context.Context, db store.DB, groupID, linkID int64) (r link.Recipient, err error) {
	err = db.Get(ctx, &r, "SELECT job_id, job_row, job_link FROM $.link_counts WHERE group_id = ? AND link_id = ?", groupID, linkID)
	if store.IsMissing(err) {
		return r, nil
	}
	return r, err
}
