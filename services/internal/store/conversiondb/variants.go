package conversiondb

import (
	"context"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/store"
)

// ConvertedClicks counts, by variant, the clicks on a link that led to a purchase or, if none
// has, to any conversion.
func ConvertedClicks(ctx context.Context, db store.DB, groupID, linkID int64) (map[int]int64, error) {
	converted, bought := map[int]int64{}, map[int]int64{}
	err := db.Each(ctx, func(rows *sqlx.Rows) error {
		var variant int
		var all, purchases int64
		err := rows.Scan(&variant, &all, &purchases)
		if converted[variant] = all; purchases > 0 {
			bought[variant] = purchases
		}
		return err
	}, "SELECT variant, COUNT(DISTINCT nonce), COUNT(DISTINCT CASE WHEN event = ? THEN nonce END) FROM $.conversions"+db.UseIndex("conversions_by_link")+
		" WHERE group_id = ? AND link_id = ? AND deleted = 0 AND nonce <> 0 GROUP BY variant", conversion.DefaultEvent, groupID, linkID)
	if len(bought) > 0 {
		return bought, err
	}
	return converted, err
}
