package campaigns

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
)

// refunds is what a sheet takes back of the orders that were recorded before.
type refunds struct {
	whole   []string                         // ids
	lowered map[string]conversion.Conversion // by id, with what is left
}

func (r refunds) lowers(id string) bool {
	_, is := r.lowered[id]
	return is
}

// findRefunds goes by an order's id alone, since a later export may hide its buyer. It refuses
// an order of which the sheet lacks some items, as one does that was filtered to refunds.
func (s *Service) findRefunds(ctx context.Context, actor account.Actor, orders *campaign.Orders, event string) (refunds, error) {
	var asked []conversion.Conversion
	var shown []*campaign.Order
	for i := range orders.Items {
		o := &orders.Items[i]
		c := conversion.Conversion{Event: event, ExternalID: o.ID}
		if (o.Reversed || o.Reduced && o.Problem == nil) && c.Clean(time.Now().UnixMilli()) == nil {
			asked, shown = append(asked, c), append(shown, o)
		}
	}
	found, err := s.cfg.Ledger.Find(ctx, actor, asked)
	r := refunds{lowered: map[string]conversion.Conversion{}}
	for i, c := range found {
		switch o := shown[i]; {
		case o.Gross.Minor > 0 && o.Gross.Less(c.Amount):
			orders.Refuse(o, campaign.Amount, problem.New(problem.Invalid, "partial_order",
				"the order is recorded with {recorded}, more than its rows here come to, and stays so; upload all its items, or choose that an amount is the order's total", c.Amount.String()))
		case o.Reversed:
			r.whole = append(r.whole, c.ID)
		case o.Amount.Less(c.Amount):
			c.ExternalID, c.Amount, c.Refund = asked[i].ExternalID, o.Amount, conversion.PartRefund
			r.lowered[c.ID] = c
		}
	}
	return r, err
}

func (s *Service) takeBack(ctx context.Context, actor account.Actor, r refunds) error {
	for _, id := range r.whole {
		if err := s.cfg.Ledger.Refund(ctx, actor, id); err != nil && !problem.Is(err, problem.NotFound) {
			return err
		}
	}
	_, err := s.cfg.Ledger.RecordAll(ctx, actor, slices.Collect(maps.Values(r.lowered)))
	return err
}
