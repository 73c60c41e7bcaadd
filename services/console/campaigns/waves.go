package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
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

// optOuts returns the numbers of the rows that opted out in any wave of a
// campaign's send, earlier or later. A row has the same number in all of them.
func (s *Service) optOuts(ctx context.Context, job campaign.Job) (map[int64]bool, error) {
	if job.Kind != campaign.KindCampaign {
		return nil, nil
	}
	waves, err := campaigndb.Waves(ctx, s.cfg.Store.Shards(), job)
	if err != nil {
		return nil, err
	}
	// Read after the waves, since one that is deleted comes here before it leaves those.
	numbers, err := campaigndb.KeptOptOuts(ctx, s.cfg.Store.Control(), job)
	if err != nil {
		return nil, err
	}
	for _, wave := range waves {
		more, err := s.optOutsIn(ctx, wave)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, more...)
	}
	all := make(map[int64]bool, len(numbers))
	for _, number := range numbers {
		all[number] = true
	}
	return all, nil
}

// optOutsIn returns the numbers of the rows whose opt-out link in one wave was
// opened. It asks the primary, since a replica may lack the latest.
func (s *Service) optOutsIn(ctx context.Context, wave campaign.Job) (numbers []int64, err error) {
	send := &wave.Spec.Layout.Send
	if send.OptOut == "" {
		return nil, nil
	}
	db, err := s.shard(ctx, wave.GroupID)
	if err != nil {
		return nil, err
	}
	var positions []int64
	err = campaigndb.EachOpened(ctx, db, wave, func(o campaigndb.Opened) {
		if send.IsOptOut(o.Link) {
			positions = append(positions, o.Position)
		}
	})
	if err != nil {
		return nil, err
	}
	return s.numbersAt(ctx, wave, positions)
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
		numbers, err := s.numbersAt(ctx, wave, positions)
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			all[number] = true
		}
	}
	return all, nil
}

// numbersAt returns the numbers of a campaign's rows at some positions.
func (s *Service) numbersAt(ctx context.Context, wave campaign.Job, positions []int64) (numbers []int64, err error) {
	db, err := s.shard(ctx, wave.GroupID)
	if err != nil {
		return nil, err
	}
	byChunk := map[int64][]int{}
	for _, position := range positions {
		seq, index := campaign.SplitPosition(position)
		byChunk[seq] = append(byChunk[seq], index)
	}
	for seq, indexes := range byChunk {
		rows, err := campaigndb.Rows(ctx, db, wave, seq)
		if err != nil {
			return nil, err
		}
		for _, index := range indexes {
			numbers = append(numbers, rows[index].Number)
		}
	}
	return numbers, nil
}

// keepOptOuts makes the opt-outs of a wave outlast it, if its send has other waves.
func (s *Service) keepOptOuts(ctx context.Context, wave campaign.Job) error {
	numbers, err := s.optOutsIn(ctx, wave)
	if err != nil || len(numbers) == 0 {
		return err
	}
	waves, err := campaigndb.Waves(ctx, s.cfg.Store.Shards(), wave)
	if err != nil || len(waves) < 2 {
		return err
	}
	return campaigndb.KeepOptOuts(ctx, s.cfg.Store.Control(), wave, numbers)
}
