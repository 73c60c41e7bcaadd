package stats

import (
	"context"
	"strconv"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// ABTest compares a link's variants, over all time, by the share of their visitors
// whose click led to a conversion. Clicks cannot decide, since the weights deal them out.
func (s *Service) ABTest(ctx context.Context, actor account.Actor, ref link.Ref) (test abtest.Test, err error) {
	scope := Scope{Code: ref.Code, Domain: ref.Domain}
	t, err := s.resolve(ctx, actor, scope)
	switch {
	case err != nil:
		return test, err
	case t.link == nil:
		return test, ref.NotFound()
	case !t.link.Tested():
		return test, abtest.NoTest()
	}
	report, err := s.Report(ctx, actor, scope, Query{Limit: 1})
	if err != nil {
		return test, err
	}
	converted, err := conversiondb.ConvertedClicks(ctx, t.shards[0], t.GroupID, t.LinkID)
	if err != nil {
		return test, err
	}
	var variants []abtest.Variant
	decided := len(t.link.Variants) == 1
	for _, c := range report.Variants {
		if !c.Removed || decided {
			// A conversion may be stored before its click.
			variants = append(variants, abtest.Variant{Name: strconv.Itoa(c.ID), URL: c.URL, Trials: max(c.Visitors, converted[c.ID]), Successes: converted[c.ID]})
		}
	}
	test = abtest.Judge(abtest.Converted, variants)
	if decided {
		test.Winner = variants[0].Name
	}
	return test, nil
}
