package linkdb

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Sent is a link without its counts, and the campaign that made it, or zero.
type Sent struct {
	link.Link
	CampaignID int64
}

// WithCampaigns returns those of a group's links that exist, by id. Deleted links
// are among them.
func WithCampaigns(ctx context.Context, shard store.DB, groupID int64, ids []int64) (map[int64]*Sent, error) {
	found := map[int64]*Sent{}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), maxListed) {
		var s Sent
		list, args := store.In(some)
		err := eachLink(ctx, shard, &s.Link, []any{&s.CampaignID}, func() { found[s.ID] = new(s) },
			selectLink+", c.job_id FROM $.links l"+joinCounts(shard)+" WHERE l.id IN "+list+" AND l.group_id = ?", append(args, groupID)...)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Version names one version of a link.
type Version struct {
	LinkID int64 `db:"link_id"`
	Number int64 `db:"version"`
}

// EarlierSettings returns those of some versions of a group's links that the history
// still has. An erasure or a purge leaves it none.
func EarlierSettings(ctx context.Context, shard store.DB, groupID int64, versions []Version) (map[Version]link.Settings, error) {
	found := map[Version]link.Settings{}
	byNumber := map[int64][]int64{}
	for _, v := range versions {
		byNumber[v.Number] = append(byNumber[v.Number], v.LinkID)
	}
	for number, ids := range byNumber {
		var rows []struct {
			Version
			Settings []byte `db:"settings"`
		}
		list, args := store.In(ids)
		err := shard.Select(ctx, &rows, "SELECT link_id, version, settings FROM $.link_history WHERE link_id IN "+list+" AND group_id = ? AND version = ?", append(args, groupID, number)...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			var s link.Settings
			if err := json.Unmarshal(row.Settings, &s); err != nil {
				return nil, err
			}
			found[row.Version] = s
		}
	}
	return found, nil
}
