package stats

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// addChoices gives the results of a link's variants and rules. It reads the
// link's history only if one that was removed has clicks in t.
func (r *Report) addChoices(ctx context.Context, db store.DB, t tally.Tally, l *link.Link) error {
	r.Variants, r.Rules = results(variantChoices(l.Variants), t, tally.Variant), results(ruleChoices(l.Rules), t, tally.Rule)
	if len(r.Variants) == len(l.Variants) && len(r.Rules) == len(l.Rules) {
		return nil
	}
	lineage, err := linkdb.Lineage(ctx, db, l)
	if err != nil {
		return err
	}
	recall(r.Variants[len(l.Variants):], variantChoices(lineage.Variants))
	recall(r.Rules[len(l.Rules):], ruleChoices(lineage.Rules))
	return nil
}

func variantChoices(variants []link.Variant) (choices []Choice) {
	for _, v := range variants {
		choices = append(choices, Choice{ID: v.ID, URL: v.URL, Weight: v.Weight})
	}
	return choices
}

func ruleChoices(rules []link.Rule) (choices []Choice) {
	for _, rule := range rules {
		choices = append(choices, Choice{ID: rule.ID, URL: rule.URL, When: &rule.When})
	}
	return choices
}

// results fills in the totals of a link's choices, and adds after them those that
// it no longer has.
func results(choices []Choice, t tally.Tally, d tally.Dimension) []Choice {
	counts := map[int]tally.Count{}
	for value, count := range t.Values(d) {
		id, _ := strconv.Atoi(string(value)) // written by Itoa
		counts[id] = count
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		if !slices.ContainsFunc(choices, func(c Choice) bool { return c.ID == id }) {
			choices = append(choices, Choice{ID: id, Removed: true})
		}
	}
	for i := range choices {
		c := &choices[i]
		c.Number, c.Totals = i+1, totalsOf(counts[c.ID])
		// A person whose first click of the day went elsewhere came here too.
		c.Visitors = max(c.Visitors, min(c.Clicks, 1))
	}
	return choices
}

// recall describes removed choices as they last were.
func recall(removed, past []Choice) {
	for i := range removed {
		c := &removed[i]
		if at := slices.IndexFunc(past, func(p Choice) bool { return p.ID == c.ID }); at >= 0 {
			c.URL, c.Weight, c.When = past[at].URL, past[at].Weight, past[at].When
		}
	}
}

// Clause is one part of a rule's condition: a visitor must have one of the values.
type Clause struct {
	// Name is that of the list in the API, such as "country".
	Name   string
	Values []string
}

// Clauses returns the parts of a rule's condition, and none for a variant.
func (c Choice) Clauses() []Clause {
	if c.When == nil {
		return nil
	}
	w := c.When
	return slices.DeleteFunc(
		[]Clause{{"device", w.Device}, {"os", w.OS}, {"app", w.App}, {"country", w.Country}, {"language", w.Language}},
		func(c Clause) bool { return len(c.Values) == 0 })
}

// condition writes a rule's condition as in "os: ios, android; country: CN".
func (c Choice) condition() string {
	var parts []string
	for _, clause := range c.Clauses() {
		parts = append(parts, clause.Name+": "+strings.Join(clause.Values, ", "))
	}
	return strings.Join(parts, "; ")
}
