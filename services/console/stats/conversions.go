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
	byBucket, err := t.sales(ctx, q.Span)
	if err != nil {
		return err
	}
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
	if r.Previous != nil {
		if byBucket, err = t.sales(ctx, before); err != nil {
			return err
		}
		r.PreviousSales = sumOf(byBucket)
	}
	if len(r.Variants) == 0 {
		return nil
	}
	byVariant, err := conversiondb.ByVariant(ctx, t.shards[0].Replica(), t.Scope, q.Span)
	for i := range r.Variants {
		r.Variants[i].Sales = new(byVariant[r.Variants[i].ID])
	}
	return err
}

// sales returns those of a span over all the target's shards, by the start of their bucket.
func (t target) sales(ctx context.Context, span clickdb.Span) (map[int64]Sales, error) {
	byShard, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (map[int64]Sales, error) {
		return conversiondb.ByBucket(ctx, db, t.Scope, span)
	})
	all := map[int64]Sales{}
	for _, some := range byShard {
		for start, sales := range some {
			sales.Add(all[start])
			all[start] = sales
		}
	}
	return all, err
}

// SalesOf returns all the conversions of a page of links that the actor has listed, by link id.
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
	return t.salesByLink(ctx, wanted, clickdb.AllTime())
}

// salesByLink asks only the shards that have one of the links, since another may be down.
func (t target) salesByLink(ctx context.Context, wanted linkSet, span clickdb.Span) (map[int64]Sales, error) {
	shards := slices.DeleteFunc(slices.Clone(t.shards), func(db store.DB) bool { return wanted[db.Index] == nil })
	byShard, err := gather(ctx, shards, func(ctx context.Context, db store.DB) (map[int64]Sales, error) {
		return conversiondb.ByLink(ctx, db, wanted[db.Index], span)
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
