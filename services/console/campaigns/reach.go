package campaigns

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Reach says how many of a campaign's recipients clicked, how soon, and what they bought.
type Reach struct {
	Tally
	// Event is the one that Tally counts, or empty for all.
	Event string
	// Events has every event's conversions, also those that Tally leaves out, unless all are purchases.
	Events []conversion.EventTotals
	// OptedOut counts the rows whose opt-out link a person opened.
	OptedOut int64
	// ScannerOnly counts the rows of whose links a scanner opened any, and a person none.
	ScannerOnly int64
	// FirstClick is in Unix milliseconds, and zero until somebody has clicked.
	FirstClick int64
	// Curve has a step for each hour in which Clicked grew, in order.
	Curve []Step
}

// Step says how many recipients had clicked within some hours of the first click.
type Step struct{ Hours, Clicked int64 }

// Within returns how many recipients had clicked within some hours of the first click.
func (r *Reach) Within(hours int64) int64 {
	after, _ := slices.BinarySearchFunc(r.Curve, hours+1, func(s Step, hours int64) int { return int(s.Hours - hours) })
	if after == 0 {
		return 0
	}
	return r.Curve[after-1].Clicked
}

// Reach reads the counts of every link that was opened, so it is not for
// polling progress.
func (s *Service) Reach(ctx context.Context, actor account.Actor, id int64) (reach Reach, err error) {
	job, err := s.Get(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return reach, err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return reach, err
	}
	if reach.ScannerOnly, err = campaigndb.ScannerOnly(ctx, db.Replica(), job); err != nil {
		return reach, err
	}
	firstClicks := map[int64]int64{} // by row
	err = campaigndb.EachOpened(ctx, db.Replica(), job, func(o campaigndb.Opened) {
		if job.Spec.Layout.Send.IsOptOut(o.Link) {
			reach.OptedOut++
			return
		}
		reach.Clicks += o.Clicks
		if first, seen := firstClicks[o.Position]; !seen || o.FirstClick < first {
			firstClicks[o.Position] = o.FirstClick
		}
	})
	if err != nil {
		return reach, err
	}
	last, byEvent := int64(-1), conversion.Sums[string]{}
	err = s.OfEvent("").eachSale(ctx, job, func(c conversion.Conversion) {
		byEvent.Add(c.Event, conversion.Totals{Conversions: 1, Revenue: money.Sums{c.Amount}})
		if !s.counts(c) {
			return
		}
		if reach.Count(c.Amount); c.Recipient.Position == last {
			return
		}
		last = c.Recipient.Position
		reach.Converted++
		if _, clicked := firstClicks[last]; !clicked {
			reach.ConvertedUnclicked++
		}
	})
	if _, sold := byEvent[conversion.DefaultEvent]; !sold || len(byEvent) > 1 {
		reach.Events = conversion.RankEvents(byEvent)
	}
	reach.Event = s.event
	reach.Recipients, reach.Clicked = job.Done, int64(len(firstClicks))
	reach.FirstClick, reach.Curve = curveOf(slices.Sorted(maps.Values(firstClicks)))
	return reach, err
}

// curveOf takes the times at which recipients first clicked, in order.
func curveOf(times []int64) (first int64, curve []Step) {
	for i, at := range times {
		first = times[0]
		step := Step{Hours: (at-first)/time.Hour.Milliseconds() + 1, Clicked: int64(i + 1)}
		if last := len(curve) - 1; last >= 0 && curve[last].Hours == step.Hours {
			curve = curve[:last]
		}
		curve = append(curve, step)
	}
	return first, curve
}
