package stats

import (
	"cmp"
	"slices"

	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
)

// CountsBots reports whether the report's breakdown by d counts bots' clicks
// rather than people's.
func (r *Report) CountsBots(d dimension.Dimension) bool { return r.ofBots || d.Topic == dimension.Bots }

func (r *Report) addBreakdowns(t tally.Tally, limit int) {
	r.Breakdowns, r.Unknown = map[string][]Share{}, map[string]int64{}
	total := t.Total()
	for _, d := range dimension.All {
		measure := func(c tally.Count) int64 { return c.Clicks }
		if r.CountsBots(d) {
			measure = func(c tally.Count) int64 { return c.Bots }
		}
		shares, known := sharesOf(t, d, measure)
		r.Breakdowns[d.Name], r.Unknown[d.Name] = shares[:min(len(shares), limit)], measure(total)-known
	}
}

func sharesOf(t tally.Tally, d dimension.Dimension, measure func(tally.Count) int64) (shares []Share, sum int64) {
	clicks := map[Share]int64{}
	for key, count := range t.Values(d.Number) {
		if len(key) == 0 { // values that are too rare to be named
			sum += measure(count)
		} else if measure(count) > 0 {
			value, country := d.Decode(key)
			clicks[Share{Value: value, Country: country}] += measure(count)
		}
	}
	shares = make([]Share, 0, len(clicks))
	for share, n := range clicks {
		share.Clicks = n
		shares, sum = append(shares, share), sum+n
	}
	slices.SortFunc(shares, func(a, b Share) int {
		if a.Clicks != b.Clicks {
			return cmp.Compare(b.Clicks, a.Clicks)
		}
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Country, b.Country))
	})
	return shares, sum
}
