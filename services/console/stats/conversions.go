package stats

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// Sales are the conversions of a period, by their own times and not their clicks'.
type Sales = conversion.Totals

// Span returns the times that a period holds, from the first up to the second.
func (s *Service) Span(ctx context.Context, actor account.Actor, asked Period) (from, to int64, err error) {
	zone, err := s.Zone(ctx, actor)
	if err != nil {
		return 0, 0, err
	}
	p, err := asked.parse(zone)
	return p.From, max(p.To, 1), err // callers take zero for no end
}

// addConversions comes last, since it fills in the series and the variants.
func (r *Report) addConversions(ctx context.Context, t target, q query, clicks tally.Tally, before clickdb.Span) error {
	byBucket, err := sumSales(ctx, t, q.Span, conversiondb.ByBucket)
	if err != nil {
		return err
	}
	r.addSales(q, clicks, byBucket)
	if r.Conversions > 1 && t.event == "" {
		byEvent, err := sumSales(ctx, t, q.Span, conversiondb.ByEvent)
		if err != nil {
			return err
		}
		r.Events = conversion.ListEvents(byEvent)
	}
	if r.Previous != nil {
		if byBucket, err = sumSales(ctx, t, before, conversiondb.ByBucket); err != nil {
			return err
		}
		r.PreviousSales = sumOf(byBucket)
	}
	if len(r.Variants) == 0 {
		return nil
	}
	byVariant, err := sumSales(ctx, t, q.Span, conversiondb.ByVariant)
	r.addVariantSales(byVariant)
	return err
}

// addSales fills in the total and the series.
func (r *Report) addSales(q query, clicks tally.Tally, byBucket map[int64]Sales) {
	r.Sales = sumOf(byBucket)
	first := r.From.UnixMilli()
	for start := range byBucket {
		first = min(first, start)
	}
	if !q.hasFrom && first < r.From.UnixMilli() { // a conversion may come before the first click
		q.From, q.hasFrom = q.calendar.floor(time.UnixMilli(max(first, q.earliest()))).UnixMilli(), true
		longer := q.report(clicks)
		r.From, r.To, r.Interval, r.Series = longer.From, longer.To, longer.Interval, longer.Series
	}
	r.spreadSales(byBucket)
}

func (r *Report) addVariantSales(byVariant map[int]Sales) {
	for i := range r.Variants {
		r.Variants[i].Sales = new(byVariant[r.Variants[i].ID])
	}
}

// conversions selects the target's within a span.
func (t target) conversions(span clickdb.Span) conversiondb.Filter {
	return conversiondb.Filter{Scope: t.Scope, Span: span, Event: t.event}
}

// sumSales adds up what by gives for a span, over all the target's shards.
func sumSales[Key comparable](ctx context.Context, t target, span clickdb.Span,
	by func(context.Context, store.DB, conversiondb.Filter) (conversion.Sums[Key], error),
) (conversion.Sums[Key], error) {
	byShard, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (conversion.Sums[Key], error) {
		return by(ctx, db, t.conversions(span))
	})
	all := conversion.Sums[Key]{}
	for _, some := range byShard {
		all.Merge(some)
	}
	return all, err
}

// SalesOf returns all the conversions of a page of links that the actor has listed, by link id.
// The revenue of a link with purchases is theirs alone, since other events may carry the same money.
func (s *Service) SalesOf(ctx context.Context, actor account.Actor, links []link.Link) (map[int64]Sales, error) {
	t, err := s.resolve(ctx, actor, Scope{})
	if err != nil {
		return nil, err
	}
	wanted := linkSet{}
	for _, l := range links {
		group, err := t.view.Group(ctx, l.GroupID)
		if err != nil {
			return nil, err
		}
		wanted.add(group.Shard, l.GroupID, l.ID)
	}
	all, err := t.salesByLink(ctx, wanted, clickdb.AllTime())
	if err != nil || len(all) == 0 {
		return all, err
	}
	t.event = conversion.DefaultEvent
	purchases, err := t.salesByLink(ctx, wanted, clickdb.AllTime())
	for id, bought := range purchases {
		all[id] = Sales{Conversions: all[id].Conversions, Revenue: bought.Revenue}
	}
	return all, err
}

// salesByLink asks only the shards that have one of the links, since another may be down.
func (t target) salesByLink(ctx context.Context, wanted linkSet, span clickdb.Span) (map[int64]Sales, error) {
	shards := slices.DeleteFunc(slices.Clone(t.shards), func(db store.DB) bool { return wanted[db.Index] == nil })
	byShard, err := gather(ctx, shards, func(ctx context.Context, db store.DB) (map[int64]Sales, error) {
		return conversiondb.ByLink(ctx, db, wanted[db.Index], t.conversions(span))
	})
	all := map[int64]Sales{}
	for _, some := range byShard {
		maps.Copy(all, some)
	}
	return all, err
}

func sumOf(byBucket map[int64]Sales) *Sales {
	sum := new(Sales)
	for _, sales := range byBucket {
		sum.Add(sales)
	}
	return sum
}

func (r *Report) spreadSales(byBucket map[int64]Sales) {
	sums := make([]Sales, len(r.Series))
	for start, sales := range byBucket {
		i, exact := slices.BinarySearchFunc(r.Series, time.UnixMilli(start), func(p Point, at time.Time) int { return p.Start.Compare(at) })
		if !exact {
			i--
		}
		if i >= 0 {
			sums[i].Add(sales)
		}
	}
	for i := range sums {
		r.Series[i].Sales = &sums[i]
	}
}

// Currencies lists those of the report's revenue and of the period before's.
func (r *Report) Currencies() (codes []string) {
	var all money.Sums
	for _, sales := range []*Sales{r.Sales, r.PreviousSales} {
		if sales != nil {
			all.Add(sales.Revenue...)
		}
	}
	for _, sum := range all {
		codes = append(codes, sum.Currency)
	}
	return codes
}

// HasSales reports whether the period or the one before has a conversion.
func (r *Report) HasSales() bool {
	return r.Sales != nil && r.Conversions > 0 || r.PreviousSales != nil && r.PreviousSales.Conversions > 0
}

// salesColumns gives each currency its own, so that a spreadsheet cannot add two together.
func (r *Report) salesColumns() (names []string) {
	if !r.HasSales() {
		return nil
	}
	names = []string{"conversions"}
	for _, code := range r.Currencies() {
		names = append(names, "revenue_"+code)
	}
	return names
}

// withSales adds the cells of salesColumns to a row. They are empty for nil.
func (r *Report) withSales(sales *Sales, cells ...string) []string {
	if sales == nil || !r.HasSales() {
		return append(cells, make([]string, len(r.salesColumns()))...)
	}
	cells = append(cells, decimal(sales.Conversions))
	for _, code := range r.Currencies() {
		cells = append(cells, sales.Revenue.Of(code).Decimal())
	}
	return cells
}
