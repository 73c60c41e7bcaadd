package maintenance

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/groupdb"
)

func checkDeletions(s *store.Store) func(context.Context, store.DB, *Report) error {
	return func(ctx context.Context, shard store.DB, report *Report) error {
		findings, err := groupdb.Verify(ctx, s, shard)
		for _, finding := range findings {
			report.add("%s", finding)
		}
		return err
	}
}
