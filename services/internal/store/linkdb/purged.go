package linkdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Remains is what the row of a purged link still says.
type Remains struct {
	ID        int64  `db:"id"`
	DomainID  int64  `db:"domain_id"`
	Code      string `db:"code"` // as in its Key
	UpdatedAt int64  `db:"updated_at"`
}

// EachPurged visits the purged links of a group, some at a time.
func EachPurged(ctx context.Context, shard store.DB, groupID int64, visit func([]Remains) error) error {
	for after := int64(0); ; {
		var some []Remains
		err := shard.Select(ctx, &some, "SELECT id, domain_id, code, updated_at FROM $.links"+shard.UsePrimaryKey("links")+
			" WHERE group_id = ? AND id > ? AND life = ? ORDER BY id LIMIT 1000", groupID, after, int64(link.Purged))
		if err != nil || len(some) == 0 {
			return err
		}
		if err := visit(some); err != nil {
			return err
		}
		after = some[len(some)-1].ID
	}
}
