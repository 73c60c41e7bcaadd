package conversiondb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/store"
)

// markID is the id of a mark: a deleted copy of a conversion, with the amount that it
// had before a part refund. Without one, a late repeat of that amount would pass for a
// correction once the rest was refunded too. Marks are stored, so the hash never changes.
func markID(c conversion.Conversion) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", c.ID, c.Amount.Currency, c.Amount.Minor))
	return hex.EncodeToString(sum[:16])
}

// marksOf returns, by their ids, the marks of those of the given conversions that would
// raise the amount of a deleted one.
func marksOf(ctx context.Context, tx store.DB, groupID int64, given []conversion.Conversion, stored map[string]conversion.Conversion) (map[string]conversion.Conversion, error) {
	var ids []string
	for _, c := range given {
		if old := stored[c.ID]; old.Deleted && old.Amount.Less(c.Amount) {
			ids = append(ids, markID(c))
		}
	}
	return ByID(ctx, tx, groupID, ids...)
}

// corrects reports whether c takes the place of the stored conversion, and is not a repeat of it.
func corrects(c, stored conversion.Conversion, marks map[string]conversion.Conversion) bool {
	if !stored.Deleted {
		return c.Refund == conversion.PartRefund && c.Amount.Less(stored.Amount)
	}
	_, refunded := marks[markID(c)]
	return c.Refund == conversion.RefundUnknown && c.Amount.Currency != "" && c.Amount != stored.Amount && !refunded
}
