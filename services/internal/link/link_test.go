package link

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

// Stored routes and filters depend on these values.
func TestHashesAreFrozen(t *testing.T) {
	got := fmt.Sprintf("%x %x %x", Key{1, "promo"}.Hash(), Key{2, "春节"}.Hash(), GroupHash(7))
	if want := "5ab75425213ca7d8 6db4ed45885d4486 30e12993257f8fb2"; got != want {
		t.Errorf("hashes are %s, want %s", got, want)
	}
}

func TestCodes(t *testing.T) {
	for _, code := range []string{"Xy7", "春节", "a.b-c_d~", "promo.", "👩‍💻", strings.Repeat("a", MaxCodeBytes)} {
		if err := CheckCode(code); err != nil {
			t.Errorf("%q: %v", code, err)
		}
	}
	for _, code := range []string{"", "api", "API", "-", "..", "favicon.ico", "a?b=1", "a#b", "a/", "/a", "a//b", "a/../b", "a/.", "API/x", "-/x", "rest/v3", ".well-known/x", "a b", "a%20", "a\x00", "a\u202e", "\xff", strings.Repeat("a", MaxCodeBytes+1)} {
		if err := CheckCode(code); !problem.Is(err, problem.Invalid) {
			t.Errorf("%q gave %v", code, err)
		}
	}
	exact, folding := &Domain{ID: 1}, &Domain{ID: 1, IgnoreCase: true}
	if exact.Key("Xy7") == exact.Key("xy7") || folding.Key("XÉ") != folding.Key("xé") || exact.Key("e\u0301") != exact.Key("é") {
		t.Error("keys are not folded as their domains say")
	}
}

func TestInvalidOptionsNameTheirField(t *testing.T) {
	const url = "https://example.com/"
	rule := func(c Condition) []Rule {
		return []Rule{{When: Condition{OS: []string{"iOS"}}, URL: url}, {When: c, URL: url}}
	}
	for _, c := range []struct {
		field string
		s     Settings
	}{
		{"expires_at", Settings{StartsAt: 2000, ExpiresAt: 2000}},
		{"redirect_status", Settings{RedirectStatus: 303}},
		{"max_clicks", Settings{MaxClicks: -1}},
		{"fallback_url", Settings{FallbackURL: "javascript:x"}},
		{"title", Settings{Title: strings.Repeat("长", MaxTitle+1)}},
		{"tags", Settings{Tags: []string{" "}}},
		{"rules[0].url", Settings{Rules: []Rule{{When: Condition{OS: []string{"ios"}}}}}},
		{"rules[1].when", Settings{Rules: rule(Condition{})}},
		{"rules[1].when.country", Settings{Rules: rule(Condition{Country: []string{"cn", "XX"}})}},
		{"rules[1].when.country", Settings{Rules: rule(Condition{Country: []string{"UK"}})}},
		{"rules[1].when.country", Settings{Rules: rule(Condition{Country: []string{"CHN"}})}},
		{"rules[1].when.device", Settings{Rules: rule(Condition{Device: []string{"watch"}})}},
		{"rules[1].when.language", Settings{Rules: rule(Condition{Language: []string{"chinese"}})}},
		{"variants[1].weight", Settings{Variants: []Variant{{URL: url, Weight: 1}, {URL: url}}}},
	} {
		c.s.URL = url
		if err := (Policy{}).Clean(&c.s); err == nil || problem.From(err).Field != c.field {
			t.Errorf("%+v gave %v, want an error for %s", c.s, err, c.field)
		}
	}
	good := Settings{URL: url, Rules: rule(Condition{Country: []string{"cn", "TW", "HK", "GB", "XK"}, Language: []string{"ZH-cn"}})}
	if err := (Policy{}).Clean(&good); err != nil || !good.Rules[1].When.Matches(Visitor{Country: "CN", Language: "zh-CN"}) {
		t.Errorf("%+v gave %v", good, err)
	}
}

func TestALanguageAcceptsItsRegions(t *testing.T) {
	c := Condition{Language: []string{"zh", "en-GB"}}
	for language, want := range map[string]bool{"zh": true, "zh-TW": true, "zha": false, "en-gb": true, "en": false, "": false} {
		if got := c.Matches(Visitor{Language: language}); got != want {
			t.Errorf("%q matches: %v", language, got)
		}
	}
}

func TestVariantsFollowTheirWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var taken [3]int
	for range 100_000 {
		taken[PickVariant([]Variant{{Weight: 70}, {Weight: 29}, {Weight: 1}}, random.Uint64())]++
	}
	for i, want := range []int{70_000, 29_000, 1000} {
		if taken[i] < want*9/10 || taken[i] > want*11/10 {
			t.Errorf("variants were taken %v times", taken)
		}
	}
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	s := Settings{URL: "old", Title: "kept", MaxClicks: 3}
	patch := Patch{Settings: Settings{URL: "new", Title: "unnamed"}}
	if _, err := patch.Apply(&s); err == nil || problem.From(err).Field != "update_mask" {
		t.Errorf("values with no mask gave %v", err)
	}
	patch.Fields = []string{"url", "max_clicks"}
	if _, err := patch.Apply(&s); err != nil || s.URL != "new" || s.Title != "kept" || s.MaxClicks != 0 {
		t.Errorf("got %+v, %v", s, err)
	}
}
