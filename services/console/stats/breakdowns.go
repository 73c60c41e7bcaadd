package stats

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
)

// A breakdown is one list of Breakdowns.
type breakdown struct {
	name      string
	dimension tally.Dimension
	shares    *[]Share
}

func (b *Breakdowns) lists() []breakdown {
	return []breakdown{
		{"country", tally.Country, &b.Country},
		{"region", tally.Region, &b.Region},
		{"city", tally.City, &b.City},
		{"referrer", tally.Referrer, &b.Referrer},
		{"browser", tally.Browser, &b.Browser},
		{"os", tally.OS, &b.OS},
		{"device", tally.Device, &b.Device},
		{"bot_reason", tally.BotReason, &b.BotReason},
	}
}

func (b *Breakdowns) countsBots(list breakdown) bool {
	return b.ofBots || list.dimension == tally.BotReason
}

func (q query) breakdowns(t tally.Tally, total tally.Count) Breakdowns {
	b := Breakdowns{Unknown: map[string]int64{}, ofBots: q.bots}
	for _, list := range b.lists() {
		measure := func(c tally.Count) int64 { return c.Clicks }
		if b.countsBots(list) {
			measure = func(c tally.Count) int64 { return c.Bots }
		}
		shares, known := sharesOf(t, list.dimension, measure)
		*list.shares, b.Unknown[list.name] = shares[:min(len(shares), q.limit)], measure(total)-known
	}
	return b
}

func sharesOf(t tally.Tally, d tally.Dimension, measure func(tally.Count) int64) (shares []Share, sum int64) {
	const countryCode = 2
	shares = []Share{}
	for value, count := range t.Values(d) {
		if measure(count) == 0 {
			continue
		}
		share := Share{Value: string(value), Clicks: measure(count)}
		if (d == tally.Region || d == tally.City) && len(value) > countryCode {
			share.Country, share.Value = share.Value[:countryCode], share.Value[countryCode:]
		}
		shares, sum = append(shares, share), sum+share.Clicks
	}
	slices.SortFunc(shares, func(a, b Share) int {
		if a.Clicks != b.Clicks {
			return cmp.Compare(b.Clicks, a.Clicks)
		}
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Country, b.Country))
	})
	return shares, sum
}

func variantsOf(t tally.Tally, l *link.Link) []Choice {
	choices := make([]Choice, len(l.Variants))
	for i, v := range l.Variants {
		choices[i] = Choice{Number: i + 1, URL: v.URL, Weight: v.Weight}
	}
	return withResults(choices, t, tally.Variant)
}

func rulesOf(t tally.Tally, l *link.Link) []Choice {
	choices := make([]Choice, len(l.Rules))
	for i, rule := range l.Rules {
		choices[i] = Choice{Number: i + 1, URL: rule.URL}
	}
	return withResults(choices, t, tally.Rule)
}

// withResults fills in the totals of choices, and adds those that the link no
// longer has.
func withResults(choices []Choice, t tally.Tally, d tally.Dimension) []Choice {
	current := len(choices)
	for value, count := range t.Values(d) {
		if n, _ := strconv.Atoi(string(value)); n >= 1 && n <= current {
			choices[n-1].add(count)
		} else {
			choices = append(choices, Choice{Number: n, Totals: totalsOf(count)})
		}
	}
	slices.SortFunc(choices, func(a, b Choice) int { return cmp.Compare(a.Number, b.Number) })
	return choices
}
