package dashboard

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
)

// testCard shows the verdict of an A/B test.
type testCard struct {
	abtest.Test
	OfLink bool
	// Action is where a winner is chosen or undone, and is empty if the reader may not.
	Action string
}

func (testCard) Fewest() int64 { return abtest.FewestTrials }

// Share writes a rate from 0 to 1.
func (testCard) Share(rate float64) string {
	return strconv.FormatFloat(math.Round(1e4*rate)/100, 'f', -1, 64) + "%"
}

// At returns a rate's place on the scale of the intervals, in percent.
func (c testCard) At(rate float64) float64 {
	most := 0.0001
	for _, v := range c.Variants {
		most = max(most, v.High)
	}
	return math.Round(1e3*rate/most) / 10
}

type testPage struct {
	frame
	Card testCard
}

func (d *Dashboard) showTest(r *request, card testCard, err error) error {
	if err != nil {
		return err
	}
	if r.actor.Require(account.Editor) != nil {
		card.Action = ""
	}
	return d.fragment(r, "campaigns/results", "test", &testPage{Card: card})
}

func (d *Dashboard) linkTest(ctx context.Context, r *request) error {
	test, err := d.cfg.Stats.ABTest(ctx, r.actor, r.ref())
	return d.showTest(r, testCard{test, true, address("/-/links/winner", "code", r.ref().Code, "domain", r.ref().Domain)}, err)
}

func (d *Dashboard) campaignTest(ctx context.Context, r *request) error {
	buyers, err := d.cfg.Campaigns.OfBuyers(ctx, r.actor, campaign.KindCampaign, r.id())
	if err != nil {
		return err
	}
	test, err := buyers.ABTest(ctx, r.actor, r.id(), abtest.Metric(r.text("by")))
	return d.showTest(r, testCard{test, false, "/-/campaigns/" + strconv.FormatInt(r.id(), 10) + "/winner"}, err)
}

// linkWinner undoes the choice if it is given no variant, as campaignWinner does.
func (d *Dashboard) linkWinner(ctx context.Context, r *request) error {
	if variant := r.text("variant"); variant != "" {
		return r.done(d.cfg.Links.ChooseWinner(ctx, r.actor, r.ref(), variant), "")
	}
	return r.done(d.cfg.Links.UndoWinner(ctx, r.actor, r.ref()), "")
}

// winnerWait is how long a page waits before it leads to the list of fixes, which shows progress.
const winnerWait = 10 * time.Second

func (d *Dashboard) campaignWinner(ctx context.Context, r *request) (err error) {
	var fix campaign.Job
	if variant := r.text("variant"); variant != "" {
		fix, err = d.cfg.Campaigns.ChooseWinner(ctx, r.actor, r.id(), variant)
	} else {
		fix, err = d.cfg.Campaigns.UndoWinner(ctx, r.actor, r.id())
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, winnerWait)
	defer cancel()
	if fix, err = d.cfg.Campaigns.Wait(ctx, fix); err != nil {
		return err
	}
	if fix.State == campaign.Done && fix.Failed == 0 || fix.State == campaign.Undone && fix.Restored == fix.Done {
		return r.done(nil, "")
	}
	return r.goTo("/-/campaigns/"+strconv.FormatInt(r.id(), 10)+"/fix", "")
}
