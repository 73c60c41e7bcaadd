// Package abtest says which variant of an A/B test is ahead, and whether chance
// could explain that.
package abtest

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// doubt is how often an interval, or a verdict, may be wrong.
	doubt = 0.05
	// doubtPerLook is less, because people look again and again, and act on the first
	// verdict. Ten looks at this level, which is about Pocock's, add up to doubt.
	doubtPerLook = 0.01
	// FewestTrials is how many people each variant needs for a verdict. It keeps
	// the sender's own first clicks from deciding a test.
	FewestTrials = 30
)

// Metric says what counts as a success.
type Metric string

// The metrics.
const (
	Clicked   Metric = "clicked"
	Converted Metric = "converted"
)

// Variant is one arm of a test.
type Variant struct {
	// Name is a campaign's name for it, or the id that a link gives it.
	Name string `json:"name"`
	// URL is set only for a link's variant.
	URL       string `json:"url,omitempty"`
	Trials    int64  `json:"trials"`
	Successes int64  `json:"successes"`
	// Judge sets the rate and its 95% interval, from 0 to 1, to four places.
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Test is what the variants' figures show.
type Test struct {
	Metric   Metric    `json:"metric"`
	Variants []Variant `json:"variants"`
	// Ahead names the variant that beats every other by more than chance. It is
	// empty while it is too early to tell.
	Ahead string `json:"ahead"`
	// Summary says the same in English.
	Summary string `json:"summary"`
	// Winner names the variant to which everyone has been sent, if any.
	Winner string `json:"winner"`
}

// Judge takes at least one variant, none with more successes than trials.
func Judge(metric Metric, variants []Variant) Test {
	t, best := Test{Metric: metric, Variants: variants, Summary: "It is too early to tell."}, 0
	round := func(x float64) float64 { return math.Round(1e4*x) / 1e4 }
	for i := range variants {
		v := &variants[i]
		low, high := v.interval(quantile(doubt))
		if v.Rate, v.Low, v.High = round(v.rate()), round(low), round(high); v.rate() > variants[best].rate() {
			best = i
		}
	}
	if len(variants) < 2 || t.TooFew() {
		return t
	}
	// Any pair might have stood out by chance, so the pairs share the doubt.
	z := quantile(doubtPerLook / float64(len(variants)*(len(variants)-1)/2))
	for i, other := range variants {
		if i != best && leastLead(variants[best], other, z) <= 0 {
			return t
		}
	}
	t.Ahead = variants[best].Name
	t.Summary = fmt.Sprintf("Variant %s is ahead, by more than chance would explain.", t.Ahead)
	return t
}

// TooFew reports whether a variant has had too few people for any verdict.
func (t Test) TooFew() bool {
	return slices.ContainsFunc(t.Variants, func(v Variant) bool { return v.Trials < FewestTrials })
}

// quantile returns the distance from the mean beyond which a normal variable
// falls with probability p, in standard deviations.
func quantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(1-p) }

func (v Variant) rate() float64 { return float64(v.Successes) / float64(max(v.Trials, 1)) }

// interval is Wilson's score interval, which holds for the rare events that sales are.
func (v Variant) interval(z float64) (low, high float64) {
	n, k := float64(v.Trials), float64(v.Successes)
	middle, reach := k+z*z/2, z*math.Sqrt(k*(1-v.rate())+z*z/4)
	return max((middle-reach)/(n+z*z), 0), min((middle+reach)/(n+z*z), 1)
}

// leastLead is the lower end of Newcombe's interval for a's rate less b's.
func leastLead(a, b Variant, z float64) float64 {
	low, _ := a.interval(z)
	_, high := b.interval(z)
	return a.rate() - b.rate() - math.Hypot(a.rate()-low, high-b.rate())
}

// NoTest is the refusal of a link or a campaign with fewer than two variants.
func NoTest() error {
	return problem.New(problem.Conflict, "no_ab_test", "there is no A/B test here, since that takes two variants or more")
}

// UnknownVariant is the refusal of a name that is not among names.
func UnknownVariant(name string, names []string) error {
	return problem.Field("variant", "unknown_variant", "there is no variant {name:.40q}; the variants are {names:.40q}", name, names)
}

// NoWinner is the refusal to undo a choice that is not in force.
func NoWinner() error {
	return problem.New(problem.Conflict, "no_winner", "no variant has been made the winner, so there is nothing to undo")
}
