package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// PreviewFollowUp says what a follow-up's messages would cost, and which rows would
// fail. It sets only the Layout, Messages and Failures, and stores nothing.
func (s *Service) PreviewFollowUp(ctx context.Context, actor account.Actor, id int64, f FollowUp) (*Preview, error) {
	if _, err := s.getToChange(ctx, actor, campaign.KindCampaign, id); err != nil {
		return nil, err
	}
	plan, err := s.planFollowUp(ctx, actor, id, f)
	if err != nil {
		return nil, err
	}
	run, err := s.rehearse(ctx, actor, plan.upload, &campaign.Table{Layout: plan.layout})
	if err != nil {
		return nil, err
	}
	run.failures = &Failures{} // even with no message, since rows' own dates may have passed
	rehearse := run.visitor()
	_, err = plan.eachRow(ctx, func(row sheet.Row) error {
		if plan.layout.WantsLink(row) {
			rehearse(row)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p := &Preview{Layout: plan.layout}
	return p, run.show(p, nil)
}
