package link

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopline/hopline/services/internal/problem"
)

// MaxChoiceID is the highest id of a rule or variant that a click can record.
const MaxChoiceID = math.MaxInt16

// choice is a Rule or a Variant.
type choice[T any] interface {
	id() int
	withID(int) T
	// likeness returns two keys, of which the first is equal where nothing but
	// the id differs, and the second where the choice is still the same one.
	likeness() [2]string
}

func (r Rule) id() int    { return r.ID }
func (v Variant) id() int { return v.ID }

func (r Rule) withID(id int) Rule {
	r.ID = id
	return r
}

func (v Variant) withID(id int) Variant {
	v.ID = id
	return v
}

// A rule is known by whom it matches, and a variant by its page.
func (r Rule) likeness() [2]string {
	when := fmt.Sprint(r.When.sorted())
	return [2]string{when + " " + r.URL, when}
}

func (v Variant) likeness() [2]string { return [2]string{fmt.Sprint(v.Weight, " ", v.URL), v.URL} }

func (c Condition) sorted() (lists [][]string) {
	for _, values := range [][]string{c.Device, c.OS, c.App, c.Country, c.Language} {
		lists = append(lists, slices.Sorted(slices.Values(values)))
	}
	return lists
}

func idsOf[T choice[T]](list []T) (ids []int) {
	for _, c := range list {
		ids = append(ids, c.id())
	}
	return ids
}

func withIDs[T choice[T]](list []T, ids []int) (numbered []T) {
	for i, c := range list {
		numbered = append(numbered, c.withID(ids[i]))
	}
	return numbered
}

func positions(n int) (ids []int) {
	for i := range n {
		ids = append(ids, i+1)
	}
	return ids
}

// NumberByPosition gives the rules and variants that were stored with no ids
// those that their clicks were counted under. Whatever decodes a stored link calls it.
func (s *Settings) NumberByPosition() {
	if len(s.Rules) > 0 && s.Rules[0].ID == 0 {
		s.Rules = withIDs(s.Rules, positions(len(s.Rules)))
	}
	if len(s.Variants) > 0 && s.Variants[0].ID == 0 {
		s.Variants = withIDs(s.Variants, positions(len(s.Variants)))
	}
}

// WithoutIDs returns what a visitor could tell of s.
func (s Settings) WithoutIDs() Settings {
	s.Rules, s.Variants = withIDs(s.Rules, make([]int, len(s.Rules))), withIDs(s.Variants, make([]int, len(s.Variants)))
	s.LastRuleID, s.LastVariantID = 0, 0
	return s
}

func checkIDs(s *Settings) error {
	check := func(field string, ids []int) error {
		if i := slices.IndexFunc(ids, func(id int) bool { return id < 0 || id > MaxChoiceID }); i >= 0 {
			return problem.Field(fmt.Sprintf("%s[%d].id", field, i), "invalid_option:up_to", "must be between 1 and {most}", MaxChoiceID)
		}
		return nil
	}
	if err := check("rules", idsOf(s.Rules)); err != nil {
		return err
	}
	return check("variants", idsOf(s.Variants))
}

// AssignIDs numbers the rules and variants of a new link. Ids that came with
// them, as from an export, stand.
func (s *Settings) AssignIDs() (err error) {
	if s.Rules, s.LastRuleID, err = assign("rules", s.Rules); err != nil {
		return err
	}
	s.Variants, s.LastVariantID, err = assign("variants", s.Variants)
	return err
}

func assign[T choice[T]](field string, list []T) ([]T, int, error) {
	ids, last := idsOf(list), 0
	for i, id := range ids {
		if last = max(last, id); slices.Contains(ids[:i], id) {
			ids[i] = 0
		}
	}
	last = fillIn(ids, last)
	return withIDs(list, ids), last, checkLastID(field, last)
}

// fillIn replaces each zero by the next id after last, and returns the new last.
func fillIn(ids []int, last int) int {
	for i := range ids {
		if ids[i] == 0 {
			last++
			ids[i] = last
		}
	}
	return last
}

func checkLastID(field string, last int) error {
	if last > MaxChoiceID {
		return problem.Field(field, "too_many:ids", "the link has used all {limit} ids of this list; change an item by its id instead of adding one", MaxChoiceID)
	}
	return nil
}

// KeepIDs numbers the rules and variants of an edited link. One that names an id
// that the link has keeps it. Any other takes over the id of a rule with its
// condition or a variant with its URL, or else gets a new one. So a list may be
// sent with no ids, or with those of another link.
//
// trace returns the lineage of the link as it was, and is called only if a list
// that is still numbered by position changes.
func (s *Settings) KeepIDs(before Settings, trace func() (Lineage, error)) (err error) {
	s.Rules, s.LastRuleID, err = keep("rules", s.Rules, before.Rules, before.LastRuleID, func() (int, error) {
		lineage, err := trace()
		return lineage.lastRuleID, err
	})
	if err != nil {
		return err
	}
	s.Variants, s.LastVariantID, err = keep("variants", s.Variants, before.Variants, before.LastVariantID, func() (int, error) {
		lineage, err := trace()
		return lineage.lastVariantID, err
	})
	return err
}

func keep[T choice[T]](field string, list, before []T, last int, traceLast func() (int, error)) (_ []T, _ int, err error) {
	ids := make([]int, len(list))
	// Where an item was copied, id and all, the id stays with the one that is unchanged.
	pair(ids, list, before, func(c T) string { return fmt.Sprint(c.id(), " ", c.likeness()[0]) })
	pair(ids, list, before, func(c T) string { return fmt.Sprint(c.id()) })
	pairAlike(ids, list, before)
	if last == 0 {
		if sameChoices(withIDs(list, ids), before) {
			return withIDs(list, ids), 0, nil
		}
		if last, err = traceLast(); err != nil {
			return nil, 0, err
		}
	}
	if !slices.Contains(ids, 0) {
		return withIDs(list, ids), last, nil
	}
	last = fillIn(ids, last)
	return withIDs(list, ids), last, checkLastID(field, last)
}

func pairAlike[T choice[T]](ids []int, list, known []T) {
	pair(ids, list, known, func(c T) string { return c.likeness()[0] })
	pair(ids, list, known, func(c T) string { return c.likeness()[1] })
}

// pair gives each item of list whose id is still zero that of the first known
// item which has the same key and is not taken.
func pair[T choice[T]](ids []int, list, known []T, key func(T) string) {
	if !slices.Contains(ids, 0) {
		return
	}
	free := map[string][]int{}
	for _, c := range known {
		if !slices.Contains(ids, c.id()) {
			k := key(c)
			free[k] = append(free[k], c.id())
		}
	}
	for i, c := range list {
		if k := key(c); ids[i] == 0 && len(free[k]) > 0 {
			ids[i], free[k] = free[k][0], free[k][1:]
		}
	}
}
