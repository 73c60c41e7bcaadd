package campaigns

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// addSales gives a chunk's rows their conversions. It reads the primary, so that
// orders show as soon as they are uploaded.
func (r *rowReader) addSales(ctx context.Context, db store.DB, seq int64, rows []Row) error {
	send := &r.job.Spec.Layout.Send
	return conversiondb.EachOfJob(ctx, db, r.job.GroupID, r.job.ID, campaign.Position(seq, 0), campaign.Position(seq+1, 0), func(c conversion.Conversion) {
		if !r.service.counts(c) {
			return
		}
		_, index := campaign.SplitPosition(c.Recipient.Position)
		row := &rows[index]
		if row.linkSales == nil {
			row.linkSales, row.firstSale = make([]conversion.Totals, send.PerRow()), math.MaxInt64
		}
		if row.linkSales[c.Recipient.Link].Count(c.Amount); !send.IsOptOut(c.Recipient.Link) {
			row.Sales.Count(c.Amount)
			row.firstSale = min(row.firstSale, c.At)
		}
	})
}

// salesOf returns the conversions of link i.
func (row *Row) salesOf(i int) (sales conversion.Totals) {
	if row.linkSales == nil {
		return sales
	}
	return row.linkSales[i]
}

// eachSale visits a campaign's conversions in the order of their rows, but for
// those of the opt-out link.
func (s *Service) eachSale(ctx context.Context, job campaign.Job, visit func(conversion.Conversion)) error {
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return err
	}
	return conversiondb.EachOfJob(ctx, db, job.GroupID, job.ID, 0, math.MaxInt64, func(c conversion.Conversion) {
		if s.counts(c) && !job.Spec.Layout.Send.IsOptOut(c.Recipient.Link) {
			visit(c)
		}
	})
}

// salesColumns are none for a campaign with no conversions. Each currency has a
// column of its own, which a spreadsheet can add up.
func (s *Service) salesColumns(ctx context.Context, job campaign.Job) ([]addedColumn, error) {
	var all conversion.Totals
	if err := s.eachSale(ctx, job, func(c conversion.Conversion) { all.Count(c.Amount) }); err != nil || all.Conversions == 0 {
		return nil, err
	}
	columns := []addedColumn{linkedColumn("conversions", func(row *Row) string { return strconv.FormatInt(row.Sales.Conversions, 10) })}
	for _, sum := range all.Revenue {
		columns = append(columns, linkedColumn(campaign.RevenueColumn+sum.Currency, func(row *Row) string { return revenueIn(row.Sales.Revenue, sum.Currency) }))
	}
	return columns, nil
}

func revenueIn(sums money.Sums, currency string) string {
	if i := slices.IndexFunc(sums, func(a money.Amount) bool { return a.Currency == currency }); i >= 0 {
		return sums[i].Decimal()
	}
	return money.Amount{Currency: currency}.Decimal()
}
