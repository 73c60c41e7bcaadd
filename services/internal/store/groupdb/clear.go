package groupdb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const sliceRows = 1000

// dropped lists the tables in which a deleted group keeps nothing, with the rows
// to delete at a time. Those that lists read come first.
var dropped = []struct {
	table string
	rows  int
}{
	{"conversions", sliceRows},
	{"link_tags", 5 * sliceRows}, {"link_external_ids", 5 * sliceRows}, {"blocked_links", sliceRows}, {"job_chunks", 20}, {"job_filters", 20}, {"job_outcomes", 20}, {"link_keys", 5 * sliceRows},
	{"click_recipients", 5 * sliceRows}, {"click_proofs", 5 * sliceRows}, {"click_sources", sliceRows},
}

// Clear erases what a closed group held, in short transactions, and reports
// whether it finished before the given time.
func Clear(ctx context.Context, shard store.DB, groupID int64, until time.Time) (done bool, err error) {
	for _, t := range dropped {
		for more := true; more; {
			if time.Now().After(until) {
				return false, nil
			}
			if more, err = shard.DeleteSome(ctx, t.table, groupID, t.rows); err != nil {
				return false, err
			}
		}
	}
	for after := int64(0); time.Now().Before(until); {
		var ids []int64
		err := shard.Select(ctx, &ids, "SELECT id FROM $.links"+shard.UsePrimaryKey("links")+
			" WHERE group_id = ? AND id > ? AND (workspace_id <> 0 OR life <> 2) ORDER BY id LIMIT ?", groupID, after, sliceRows)
		if err != nil || len(ids) == 0 {
			return err == nil, err
		}
		after = ids[len(ids)-1]
		if err := shard.Tx(ctx, func(tx store.DB) error { return blank(ctx, tx, groupID, ids[0], after) }); err != nil {
			return false, err
		}
	}
	return false, nil
}

// blank purges a range of links, and takes them out of the workspace's indexes.
func blank(ctx context.Context, tx store.DB, groupID, first, last int64) error {
	for _, statement := range []string{
		`UPDATE $.links SET workspace_id = 0, life = 2, disabled = 0, starts_at = 0, expires_at = 0, max_clicks = 0,
			url = '', title = '', extra = '', host = '', search = '' WHERE group_id = ? AND id BETWEEN ? AND ?`,
		"DELETE FROM $.link_history WHERE group_id = ? AND link_id BETWEEN ? AND ?",
		"UPDATE $.link_counts SET workspace_id = 0 WHERE group_id = ? AND link_id BETWEEN ? AND ?",
	} {
		if _, err := tx.Exec(ctx, statement, groupID, first, last); err != nil {
			return err
		}
	}
	// During an upgrade, a node of format 1 learns of the deletion only this way.
	return linkdb.LogEdits(ctx, tx, []uint64{link.GroupHash(groupID)})
}
