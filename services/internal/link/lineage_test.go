package link

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/problem"
)

// variants reads "A B:2" as a variant A with no id and a variant B with the id 2.
func variants(text string) (list []Variant) {
	for _, word := range strings.Fields(text) {
		url, id, _ := strings.Cut(word, ":")
		n, _ := strconv.Atoi(id)
		list = append(list, Variant{ID: n, URL: url, Weight: 1})
	}
	return list
}

// edited is a link with its history, changed as the creator changes it.
type edited struct {
	Link
	history []Revision
}

func (e *edited) save(action Action, s Settings) {
	e.history = slices.Insert(e.history, 0, Revision{Version: e.Version, At: 1000 * e.Version, Action: action, Before: e.Settings})
	e.Settings = s
	e.Version++
}

func (e *edited) lineage() Lineage { return Trace(&e.Link, e.history) }

func (e *edited) update(s Settings) error {
	e.NumberByPosition()
	if err := s.KeepIDs(e.Settings, func() (Lineage, error) { return e.lineage(), nil }); err != nil {
		return err
	}
	e.save(Update, s)
	return nil
}

// byPosition returns a link of format 1 that has had these lists of variants.
func byPosition(lists ...string) *edited {
	e := &edited{Link: Link{Version: 1, Settings: Settings{Variants: variants(lists[0])}}}
	for _, list := range lists[1:] {
		e.save(Update, Settings{Variants: variants(list)})
	}
	return e
}

func TestEditsKeepIDs(t *testing.T) {
	for _, c := range []struct{ was, sent, want string }{
		{"A B", "B", "B:2"},
		{"A B", "B A", "B:2 A:1"},
		{"A B", "A C", "A:1 C:3"},
		{"A B", "C:2 A", "C:2 A:1"},
		{"A B", "C:1 A:1", "C:3 A:1"},
		{"A B", "B:7 C:8", "B:2 C:3"},
		{"A A", "A A A", "A:1 A:2 A:3"},
		{"A:4 B:4 C", "C B A", "C:6 B:5 A:4"},
	} {
		e := byPosition(c.was)
		if err := e.AssignIDs(); err != nil {
			t.Fatal(err)
		}
		if err := e.update(Settings{Variants: variants(c.sent)}); err != nil || !slices.Equal(e.Variants, variants(c.want)) {
			t.Errorf("%q sent for %q gave %v, %v; want %q", c.sent, c.was, e.Variants, err, c.want)
		}
	}
}

func TestARuleIsKnownByItsCondition(t *testing.T) {
	rule := func(url string, os ...string) Rule { return Rule{URL: url, When: Condition{OS: os}} }
	e := &edited{Link: Link{Version: 1, Settings: Settings{Rules: []Rule{rule("a", "ios", "macos"), rule("b", "android")}}}}
	err := e.update(Settings{Rules: []Rule{rule("b", "windows"), rule("c", "macos", "ios")}})
	if got := idsOf(e.Rules); err != nil || !slices.Equal(got, []int{3, 1}) {
		t.Errorf("the ids are %v, %v", got, err)
	}
}

func TestIDsRunOutWithAnError(t *testing.T) {
	e := byPosition(fmt.Sprint("A:", MaxChoiceID))
	if err := e.AssignIDs(); err != nil {
		t.Fatal(err)
	}
	if err := e.update(Settings{Variants: variants("A B")}); !problem.Is(err, problem.Invalid) {
		t.Errorf("got %v", err)
	}
}

func TestLineageOfALinkStoredByPosition(t *testing.T) {
	e := byPosition("A B C", "B", "D B")
	e.save(Fix, Settings{Variants: variants("D b")})
	lineage := e.lineage()
	for i, want := range []Numbering{
		{Until: 1000, Variants: []int{4, 2, 5}}, {Until: 2000, Variants: []int{2}},
		{Until: 3000, Variants: []int{1, 2}}, {Until: math.MaxInt64, Variants: []int{1, 2}},
	} {
		if got := lineage.Versions[i]; got.Until != want.Until || !slices.Equal(got.Variants, want.Variants) {
			t.Errorf("version %d is %+v; want %+v", i+1, got, want)
		}
	}
	if want := variants("D:1 b:2 A:4 C:5"); !slices.Equal(lineage.Variants, want) {
		t.Errorf("the ids stand for %v; want %v", lineage.Variants, want)
	}
	if err := e.update(Settings{Variants: variants("b E")}); err != nil || !slices.Equal(e.Variants, variants("b:2 E:6")) {
		t.Errorf("an edit gave %v, %v", e.Variants, err)
	}
	lineage = e.lineage()
	if got := e.Reverted(lineage.Numbered(e.history[3]).Before, lineage); !slices.Equal(got.Variants, variants("A:4 B:2 C:5")) || got.LastVariantID != 6 {
		t.Errorf("going back gave %+v", got)
	}
}

func TestAnIDAlwaysStandsForOneVariant(t *testing.T) {
	list := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Fields("A B C D E")), 0, 4), func(urls []string) string { return strings.Join(urls, " ") })
	rapid.Check(t, func(t *rapid.T) {
		e := byPosition(rapid.SliceOfN(list, 1, 5).Draw(t, "format 1")...)
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			was := e.lineage()
			if e.NumberByPosition(); len(e.history) > 0 && rapid.Bool().Draw(t, "revert") {
				e.save(Revert, e.Reverted(was.Numbered(rapid.SampledFrom(e.history).Draw(t, "to")).Before, was))
			} else if err := e.update(Settings{Variants: variants(list.Draw(t, "list"))}); err != nil {
				t.Fatal(err)
			}
			now := e.lineage()
			for i, n := range was.Versions {
				if !slices.Equal(n.Variants, now.Versions[i].Variants) {
					t.Fatalf("version %d had the ids %v, and now %v", n.Version, n.Variants, now.Versions[i].Variants)
				}
			}
		}
		lineage := e.lineage()
		for _, r := range append(e.history, Revision{Version: e.Version, Before: e.Settings}) {
			numbered := lineage.Numbered(r).Before.Variants
			ids := idsOf(numbered)
			if len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids) || r.Version == e.Version && !reflect.DeepEqual(ids, idsOf(e.Variants)) {
				t.Fatalf("version %d has the ids %v", r.Version, ids)
			}
			for _, v := range numbered {
				if !slices.Contains(lineage.Variants, v) {
					t.Fatalf("%v is not among %v", v, lineage.Variants)
				}
			}
		}
	})
}
