package maintenance

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
)

// TakeOver is for a redirect node that comes from the installation that s was
// restored from. The node has gone on serving since the restore, and those clicks
// are in Kafka under the original's name. So s takes the original's clicks up to
// now, and analytics reads the topic again. Call it before the node ships, since a
// segment's later clicks would hide its earlier ones.
func TakeOver(ctx context.Context, s *store.Store, original string) error {
	now, restored := time.Now().UnixMilli(), false
	err := s.Control().Tx(ctx, func(tx store.DB) (err error) {
		if restored, err = deliverydb.TakeUntil(ctx, tx, original, now); err != nil || !restored {
			return err
		}
		_, err = tx.Exec(ctx, "UPDATE $.counters SET taken = ? WHERE name = ?", now, replayCounter)
		return err
	})
	if err != nil || !restored {
		return err
	}
	return s.Interrupt(ctx)
}
