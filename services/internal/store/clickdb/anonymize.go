package clickdb

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/store"
)

// Anonymize blanks the address, the agent and the referring page in the logged
// and the suspect clicks of some of a group's links. What totals are made from stays.
func Anonymize(ctx context.Context, tx store.DB, groupID int64, linkIDs []int64) error {
	for some := range slices.Chunk(linkIDs, 1000) {
		list, args := store.In(some)
		// Suspects come first: one that is judged meanwhile is then in the log.
		for _, table := range []string{"click_suspects", "click_log"} {
			_, err := tx.Exec(ctx, "UPDATE $."+table+tx.UseIndex(table+"_by_link")+" SET ip = ?, user_agent = '', referrer = '' WHERE link_id IN "+list+" AND group_id = ?",
				slices.Concat([]any{[]byte{}}, args, []any{groupID})...)
			if err != nil {
				return err
			}
		}
	}
	return nil
}
