package conversiondb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
)

// markID is the id of a mark: a deleted copy of a conversion, with the amount that it
// had before a part refund. Without one, a late repeat of that amount would pass for a
// correction once the rest was refunded too. Marks are stored, so the hash never changes.
func markID(c conversion.Conversion) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", c.ID, c.Amount.Currency, c.Amount.Minor))
	return hex.EncodeToString(sum[:16])
}

// endMark returns the mark that says that nothing of c is left. It has no amount.
func endMark(c conversion.Conversion) conversion.Conversion {
	c.Amount = money.Amount{}
	c.ID, c.Deleted = markID(c), true
	return c
}

// Refund is Delete, after which no amount brings the conversion back.
func Refund(ctx context.Context, tx store.DB, source conversion.Source, id string) (conversion.Conversion, error) {
	c, err := Delete(ctx, tx, source, id)
	if err != nil {
		return c, err
	}
	return c, save(ctx, tx, []conversion.Conversion{endMark(c)})
}

// marksOf returns, by their ids, the marks that keep any of the given conversions from
// bringing back a deleted one.
func marksOf(ctx context.Context, tx store.DB, groupID int64, given []conversion.Conversion, stored map[string]conversion.Conversion) (map[string]conversion.Conversion, error) {
	var ids []string
	for _, c := range given {
		old := stored[c.ID]
		if old.Deleted {
			ids = append(ids, endMark(c).ID)
		}
		if old.Deleted && old.Amount.Less(c.Amount) {
			ids = append(ids, markID(c))
		}
	}
	return ByID(ctx, tx, groupID, ids...)
}

// corrects reports whether c takes the place of the stored conversion, and is not a repeat of it.
func corrects(c, stored conversion.Conversion, marks map[string]conversion.Conversion) bool {
	if c.Amount.Currency == "" {
		return false
	}
	if !stored.Deleted {
		return c.Refund == conversion.PartRefund && c.Amount.Less(stored.Amount) || c.Uploaded && stored.Amount.Currency == ""
	}
	_, lowered := marks[markID(c)]
	_, ended := marks[endMark(c).ID]
	return c.Refund == conversion.RefundUnknown && c.Amount != stored.Amount && !lowered && !ended
}
