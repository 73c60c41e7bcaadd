package directory

import (
	"context"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// Shards returns the shards that hold anything of a workspace, for store.Gather.
// They read from the replicas.
func (v *View) Shards(ctx context.Context, workspaceID int64) ([]store.DB, error) {
	indexes, err := remember(ctx, v, &v.workspaceShards, workspaceID, controldb.WorkspaceShards)
	shards := make([]store.DB, len(indexes))
	for i, index := range indexes {
		shards[i] = v.store.Shard(index).Replica()
	}
	return shards, err
}

// BlockedHosts returns the hosts that are blocked with their subdomains.
func (v *View) BlockedHosts() []string { return slices.Collect(maps.Keys(v.blocked)) }
