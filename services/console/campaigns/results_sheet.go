package campaigns

import (
	"cmp"
	"context"
	"strconv"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// ResultsSheet returns results as a file, in the upload's format unless given one.
func (s *Service) ResultsSheet(ctx context.Context, actor account.Actor, id int64, q ResultsQuery, format sheet.Format) (*Download, error) {
	rows, err := s.readTotals(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	format = cmp.Or(format, rows.job.Spec.Layout.Format)
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	results, err := s.results(ctx, actor, rows, q)
	if err != nil {
		return nil, err
	}
	s.record(ctx, actor, rows.job, "download", "results by "+results.Heading)
	return s.stream(ctx, actor, rows.job.Name+"-by-"+tidyName(results.Heading), format, results.write)
}

func (r Results) write(_ context.Context, out sheet.Writer) error {
	header, revenue := []string{r.Heading, "recipients", "clicked", "click_rate", "clicks", "converted", "conversions"}, r.Total().Revenue
	for _, sum := range revenue {
		header = append(header, campaign.RevenueColumn+sum.Currency)
	}
	if err := out.Header(header); err != nil {
		return err
	}
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	for _, item := range r.Items {
		rate := strconv.FormatFloat(item.Rate(), 'f', -1, 64)
		cells := []string{item.Value, count(item.Recipients), count(item.Clicked), rate, count(item.Clicks), count(item.Converted), count(item.Conversions)}
		for _, sum := range revenue {
			cells = append(cells, revenueIn(item.Revenue, sum.Currency))
		}
		if err := out.Row(cells); err != nil {
			return err
		}
	}
	return nil
}
