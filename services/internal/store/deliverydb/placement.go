package deliverydb

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
)

// Placement is what never changes of a group, and says where its clicks go.
type Placement struct {
	GroupID     int64 `db:"id"`
	WorkspaceID int64 `db:"workspace_id"`
	Shard       int   `db:"shard"`
}

// PlacementsAfter returns those of the groups with a higher id, in order. Ids are
// given in the order of commit.
func PlacementsAfter(ctx context.Context, control store.DB, groupID int64) (placements []Placement, err error) {
	err = control.Select(ctx, &placements, "SELECT id, workspace_id, shard FROM $.link_groups WHERE id > ? ORDER BY id", groupID)
	return placements, err
}
