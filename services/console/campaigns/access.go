package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// GlimpseRows is the longest first page of rows that is not audited as a download.
// A campaign's own page shows that many.
const GlimpseRows = 20

// maySeeRows lets every member read an import, whose rows are only links.
func maySeeRows(actor account.Actor, job campaign.Job) error {
	if job.Kind != campaign.KindCampaign {
		return nil
	}
	return actor.RequireRecipients()
}

// conceals reports whether the actor must not see text from the target's
// destinations, because some of those may be recipients'.
func (s *Service) conceals(ctx context.Context, actor account.Actor, t target) (bool, error) {
	if actor.SeesRecipients() {
		return false, nil
	}
	return campaigndb.HasCampaign(ctx, s.cfg.Store.Shard(t.group.Shard), t.group.ID)
}
