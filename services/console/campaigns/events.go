package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// OfEvent returns a Service whose figures, sheets and audiences count only the
// conversions of one event. An empty one stands for all.
func (s *Service) OfEvent(event string) *Service {
	narrowed := *s
	narrowed.event = conversion.CleanEvent(event)
	return &narrowed
}

// OfBuyers is OfEvent for whatever says "bought". It counts purchases alone once any
// wave of a campaign's send has one, and until then every event, since a shop may
// have another name for its goal.
func (s *Service) OfBuyers(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64) (*Service, error) {
	job, err := s.Get(ctx, actor, kind, id)
	if err != nil || kind != campaign.KindCampaign {
		return s, err
	}
	// A campaign's page must open while the shard of some other wave is down.
	waves, err := campaigndb.Waves(ctx, s.cfg.Store.Shards(), job)
	if problem.Is(err, problem.Unavailable) {
		waves, err = []campaign.Job{job}, nil
	}
	if err != nil {
		return nil, err
	}
	for _, wave := range waves {
		db, err := s.shard(ctx, wave.GroupID)
		if err != nil {
			return nil, err
		}
		if found, err := conversiondb.JobHas(ctx, db, wave.GroupID, wave.ID, conversion.DefaultEvent); found || err != nil {
			return s.OfEvent(conversion.DefaultEvent), err
		}
	}
	return s, nil
}

// Event returns the one that s counts, or "" for all.
func (s *Service) Event() string { return s.event }

func (s *Service) counts(c conversion.Conversion) bool { return s.event == "" || s.event == c.Event }
