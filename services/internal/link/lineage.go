package link

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Lineage is what became of a link's rules and variants over its history.
//
// Format 1 stored no ids and counted clicks by position. The last version that
// was stored so has its positions as ids. An item of an earlier version has the
// id of the one that it became, or else an id above every position.
type Lineage struct {
	// Versions has the oldest first, and ends with the current one.
	Versions []Numbering
	// Rules and Variants hold every id ever used, in rising order, each as it last was.
	Rules    []Rule
	Variants []Variant

	lastRuleID, lastVariantID int
}

// Numbering gives the id at each position of one version of a link.
type Numbering struct {
	Version int64
	// Until is when the version was replaced, or math.MaxInt64.
	Until           int64
	Rules, Variants []int
}

// Trace returns the lineage of l, given its whole history, newest first. Later
// edits never change what it says of a version.
func Trace(l *Link, history []Revision) Lineage {
	versions := append([]Revision{{Version: l.Version, At: math.MaxInt64, Before: l.Settings}}, history...)
	rules := trace(versions, func(s *Settings) ([]Rule, int) { return s.Rules, s.LastRuleID })
	variants := trace(versions, func(s *Settings) ([]Variant, int) { return s.Variants, s.LastVariantID })
	lineage := Lineage{Rules: rules.all, Variants: variants.all, lastRuleID: rules.last, lastVariantID: variants.last}
	for i, v := range slices.Backward(versions) {
		lineage.Versions = append(lineage.Versions, Numbering{v.Version, v.At, rules.ids[i], variants.ids[i]})
	}
	return lineage
}

// Numbered returns a revision of the traced history with the ids filled in.
func (l Lineage) Numbered(r Revision) Revision {
	if i, ok := slices.BinarySearchFunc(l.Versions, r.Version, func(n Numbering, v int64) int { return cmp.Compare(n.Version, v) }); ok {
		r.Before.Rules, r.Before.Variants = withIDs(r.Before.Rules, l.Versions[i].Rules), withIDs(r.Before.Variants, l.Versions[i].Variants)
	}
	return r
}

// Reverted returns s with the destinations of then, a Numbered version of the
// same link. A rule or variant that comes back has its old id, and so its clicks.
func (s Settings) Reverted(then Settings, lineage Lineage) Settings {
	if !sameChoices(s.Rules, then.Rules) {
		s.LastRuleID = lineage.lastRuleID
	}
	if !sameChoices(s.Variants, then.Variants) {
		s.LastVariantID = lineage.lastVariantID
	}
	return s.WithDestinationsOf(then)
}

// WithDestinationsOf returns s with those options of other that say where visitors go.
func (s Settings) WithDestinationsOf(other Settings) Settings {
	other = other.Clone()
	for _, o := range Options {
		if o.Destination {
			o.Copy(&s, &other)
		}
	}
	return s
}

func sameChoices[T choice[T]](a, b []T) bool {
	return slices.EqualFunc(a, b, func(a, b T) bool { return a.id() == b.id() && a.likeness() == b.likeness() })
}

// traced is the lineage of one of the two lists.
type traced[T any] struct {
	ids  [][]int // by version, newest first
	all  []T
	last int
}

// trace walks back in time. listOf returns a version's list and its last id.
func trace[T choice[T]](versions []Revision, listOf func(*Settings) ([]T, int)) (t traced[T]) {
	for i := range versions {
		if list, last := listOf(&versions[i].Before); last == 0 {
			t.last = max(t.last, len(list))
		}
	}
	latest := map[int]T{}
	var known []T // of the versions by position, each as it was when the walk last met it
	anchored := false
	for i := range versions {
		list, last := listOf(&versions[i].Before)
		ids := make([]int, len(list))
		switch action := versions[i].Action; {
		case last != 0:
			ids = idsOf(list)
		case !anchored:
			ids, anchored = positions(len(list)), true
		case (action == Fix || action == Undo) && len(t.ids[i-1]) == len(list):
			ids = t.ids[i-1] // a fix changes URLs where they stand
		default:
			pairAlike(ids, list, known)
			t.last = fillIn(ids, t.last)
		}
		list, t.ids = withIDs(list, ids), append(t.ids, ids)
		if last == 0 {
			known = slices.Concat(list, slices.DeleteFunc(known, func(c T) bool { return slices.Contains(ids, c.id()) }))
		}
		for _, c := range list {
			if _, seen := latest[c.id()]; !seen {
				latest[c.id()] = c
			}
		}
	}
	_, last := listOf(&versions[0].Before)
	t.last = max(t.last, last)
	t.all = slices.SortedFunc(maps.Values(latest), func(a, b T) int { return cmp.Compare(a.id(), b.id()) })
	return t
}
