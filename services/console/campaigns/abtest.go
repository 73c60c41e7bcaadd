package campaigns

import (
	"context"
	"math"
	"slices"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
)

// ABTest compares a campaign's variants by the share of their recipients who did
// what metric says. If that is empty it is buying, once anybody has bought. What
// came after a winner was chosen is left out, since all then see one page.
func (s *Service) ABTest(ctx context.Context, actor account.Actor, id int64, metric abtest.Metric) (test abtest.Test, err error) {
	if metric != "" && metric != abtest.Clicked && metric != abtest.Converted {
		return test, problem.Field("metric", "invalid_option:one_of", "must be one of {choices}", "clicked, converted")
	}
	rows, winner, err := s.readTest(ctx, actor, id)
	if err != nil {
		return test, err
	}
	until := int64(math.MaxInt64)
	if winner.ID != 0 {
		until = winner.CreatedAt
	}
	clicked, converted, err := rows.trials(ctx, until)
	if metric == abtest.Converted || metric == "" && slices.ContainsFunc(converted, func(v abtest.Variant) bool { return v.Successes > 0 }) {
		test = abtest.Judge(abtest.Converted, converted)
	} else {
		test = abtest.Judge(abtest.Clicked, clicked)
	}
	test.Winner = winner.Spec.Winner
	return test, err
}

// readTest also returns the fix that sends everyone to a winner, or the zero Job.
func (s *Service) readTest(ctx context.Context, actor account.Actor, id int64) (rows *rowReader, winner campaign.Job, err error) {
	if rows, err = s.readTotals(ctx, actor, id); err != nil {
		return nil, winner, err
	}
	if len(rows.job.Spec.Layout.Send.Variants) < 2 {
		return nil, winner, abtest.NoTest()
	}
	fixes, err := s.allFixes(ctx, actor, Scope{campaign.KindCampaign, id})
	if i := slices.IndexFunc(fixes, func(fix campaign.Job) bool { return fix.Spec.Winner != "" && fix.State != campaign.Undone }); i >= 0 {
		winner = fixes[i]
	}
	return rows, winner, err
}

// trials counts each variant's recipients, and those who clicked and bought until a time.
func (r *rowReader) trials(ctx context.Context, until int64) (clicked, converted []abtest.Variant, err error) {
	send := &r.job.Spec.Layout.Send
	for _, v := range send.Variants {
		clicked = append(clicked, abtest.Variant{Name: v.Name})
	}
	converted = slices.Clone(clicked)
	leave, err := r.service.downloads.Take(r.job.WorkspaceID)
	if err != nil {
		return clicked, converted, err
	}
	defer leave()
	try := func(v *abtest.Variant, succeeded bool) {
		if v.Trials++; succeeded {
			v.Successes++
		}
	}
	return clicked, converted, r.eachRecipient(ctx, func(row *Row) error {
		i := send.VariantNamed(row.Variant)
		try(&clicked[i], row.Clicks > 0 && row.FirstClick <= until)
		try(&converted[i], row.Sales.Conversions > 0 && row.firstSale <= until)
		return nil
	})
}

// ChooseWinner starts a fix that sends all of a campaign's recipients to one
// variant. A repeat returns the same fix.
func (s *Service) ChooseWinner(ctx context.Context, actor account.Actor, id int64, variant string) (campaign.Job, error) {
	t, err := s.target(ctx, actor, Scope{campaign.KindCampaign, id}, account.Editor)
	if err != nil {
		return campaign.Job{}, err
	}
	rows, winner, err := s.readTest(ctx, actor, id)
	switch {
	case err != nil || winner.ID != 0 && winner.Spec.Winner == variant && winner.State != campaign.Undoing:
		return winner, err
	case winner.ID != 0:
		return winner, problem.New(problem.Conflict, "has_winner", "everyone has been sent to the variant {name:q}; undo that first", winner.Spec.Winner)
	}
	sub, err := s.newSubmission(ctx, actor, campaign.KindFix, "", nil)
	if err != nil {
		return campaign.Job{}, err
	}
	sub.job.Spec.Winner = variant
	return s.startFix(ctx, sub, t, func() (others int64, err error) {
		variants, _, err := rows.trials(ctx, 0)
		var names []string
		for _, v := range variants {
			if names = append(names, v.Name); v.Name != variant {
				others += v.Trials
			}
		}
		if !slices.Contains(names, variant) {
			return 0, abtest.UnknownVariant(variant, names)
		}
		return others, err
	})
}

// UndoWinner is Undo for the fix that ChooseWinner made.
func (s *Service) UndoWinner(ctx context.Context, actor account.Actor, id int64) (campaign.Job, error) {
	if _, err := s.getToChange(ctx, actor, campaign.KindCampaign, id); err != nil {
		return campaign.Job{}, err
	}
	_, winner, err := s.readTest(ctx, actor, id)
	if err != nil {
		return winner, err
	}
	if winner.ID == 0 {
		return winner, abtest.NoWinner()
	}
	return s.Undo(ctx, actor, Scope{campaign.KindCampaign, id}, winner.ID)
}
