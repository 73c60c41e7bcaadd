package campaigns

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

func (f *personFile) conversions(ctx context.Context, l *link.Link) error {
	all, err := conversiondb.OfLink(ctx, f.db, l.GroupID, l.ID)
	for _, c := range all {
		kind := "conversion"
		if c.Deleted {
			kind = "deleted_conversion"
		}
		err = cmp.Or(err, f.facts(kind, l.ShortURL, c.At, "event", c.Event, "external_id", c.ExternalID, "amount", c.Amount.Decimal(), "currency", c.Amount.Currency))
	}
	return err
}
