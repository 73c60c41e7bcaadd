package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Waves returns, oldest first, the campaigns of the send that a campaign belongs
// to: the first one, its follow-ups and theirs.
func (s *Service) Waves(ctx context.Context, actor account.Actor, id int64) ([]campaign.Job, error) {
	job, err := s.Get(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return nil, err
	}
	return campaigndb.Waves(ctx, s.cfg.Store.Shards(), job)
}

func (s *Service) optOuts() campaigndb.OptOuts {
	return campaigndb.OptOuts{Store: s.cfg.Store, Shard: s.shard}
}

// buyers returns the numbers of the rows that converted in any wave of a campaign's
// send. An order counts in only one, whichever it was first uploaded to.
func (s *Service) buyers(ctx context.Context, job campaign.Job) (map[int64]bool, error) {
	waves, err := campaigndb.Waves(ctx, s.cfg.Store.Shards(), job)
	if err != nil {
		return nil, err
	}
	all := map[int64]bool{}
	for _, wave := range waves {
		var positions []int64
		if err := s.eachSale(ctx, wave, func(c conversion.Conversion) { positions = append(positions, c.Recipient.Position) }); err != nil {
			return nil, err
		}
		db, err := s.shard(ctx, wave.GroupID)
		if err != nil {
			return nil, err
		}
		if err := campaigndb.EachRowAt(ctx, db, wave, positions, func(row sheet.Row) { all[row.Number] = true }); err != nil {
			return nil, err
		}
	}
	return all, nil
}
