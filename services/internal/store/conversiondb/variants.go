package conversiondb

import (
	"context"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// ConvertedClicks counts, by variant, the clicks on a link that led to any conversion.
func ConvertedClicks(ctx context.Context, db store.DB, groupID, linkID int64) (map[int]int64, error) {
	counts := map[int]int64{}
	return counts, db.Each(ctx, func(rows *sqlx.Rows) error {
		var variant int
		var count int64
		err := rows.Scan(&variant, &count)
		counts[variant] = count
		return err
	}, "SELECT variant, COUNT(DISTINCT nonce) FROM $.conversions"+db.UseIndex("conversions_by_link")+
		" WHERE group_id = ? AND link_id = ? AND deleted = 0 AND nonce <> 0 GROUP BY variant", groupID, linkID)
}
