package campaigndb

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
)

// Waves returns, oldest first, the campaigns of the send that j belongs to: the
// first one and all that follow from it, unless they are Staging or Deleting.
func Waves(ctx context.Context, shards []store.DB, j campaign.Job) (waves []campaign.Job, err error) {
	const query = "SELECT " + jobColumns + " FROM $.jobs WHERE workspace_id = ? AND kind = ? AND id >= ? AND state NOT IN (?, ?)" +
		" AND (id = ? OR json_extract(spec, ?) = ?)"
	first := j.FirstWave()
	args := []any{j.WorkspaceID, string(campaign.KindCampaign), first, string(campaign.Staging), string(campaign.Deleting), first, "$.follows.first", first}
	for _, together := range ByServer(shards) {
		jobs, err := selectAcross(ctx, together, query, args)
		if err != nil {
			return nil, err
		}
		waves = append(waves, jobs...)
	}
	slices.SortFunc(waves, func(a, b campaign.Job) int { return cmp.Compare(a.ID, b.ID) })
	return waves, nil
}
