package conversion

import (
	"cmp"
	"slices"
)

// MaxListedEvents is the most events that a report names.
const MaxListedEvents = 20

// EventTotals sum up the conversions of one event.
type EventTotals struct {
	Event string `json:"event"`
	Totals
}

// ListEvents is RankEvents if there are several, and else nil. Their sum alone would
// mislead, since a cart and its order are two conversions, and may both carry the amount.
func ListEvents(byEvent map[string]Totals) []EventTotals {
	if len(byEvent) < 2 {
		return nil
	}
	return RankEvents(byEvent)
}

// RankEvents returns purchases, and then the commonest other events.
func RankEvents(byEvent map[string]Totals) (list []EventTotals) {
	for event, totals := range byEvent {
		list = append(list, EventTotals{event, totals})
	}
	slices.SortFunc(list, func(a, b EventTotals) int {
		switch DefaultEvent {
		case a.Event:
			return -1
		case b.Event:
			return 1
		}
		return cmp.Or(cmp.Compare(b.Conversions, a.Conversions), cmp.Compare(a.Event, b.Event))
	})
	return list[:min(len(list), MaxListedEvents)]
}

// Sums are Totals by some key.
type Sums[Key comparable] map[Key]Totals

// Add adds to the Totals of a key.
func (s Sums[Key]) Add(key Key, more Totals) {
	sum := s[key]
	sum.Add(more)
	s[key] = sum
}

// Merge adds all of other.
func (s Sums[Key]) Merge(other Sums[Key]) {
	for key, more := range other {
		s.Add(key, more)
	}
}
