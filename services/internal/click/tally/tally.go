// Package tally holds totals of clicks in a compact form that can be stored
// and added up without being decoded.
package tally

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
)

// Dimension is a way of dividing clicks. The numbers are stored.
type Dimension byte

// The dimensions that are treated specially; package dimension numbers the rest.
// Every click has a Time; one that lacks another dimension is left out of it.
const (
	Time     Dimension = 1  // see BucketOf
	Referrer Dimension = 5  // see Bounded
	Rule     Dimension = 10 // the id, in decimal
	Variant  Dimension = 11 // the id, in decimal
	Network  Dimension = 12 // see Bounded
)

// Count is a number of clicks.
type Count struct {
	Clicks   int64 // by people
	Bots     int64
	Visitors int64 // clicks that were a person's first of the day
}

// Add adds other to c.
func (c *Count) Add(other Count) {
	c.Clicks += other.Clicks
	c.Bots += other.Bots
	c.Visitors += other.Visitors
}

// Tally is a Count for each value of each dimension. Its stored form is a run
// of entries in key order: the key's length, the key (the dimension, then the
// value) and the three numbers, all as varints. Nil is the empty Tally.
type Tally []byte

// ErrCorrupt means that stored bytes are not a Tally.
var ErrCorrupt = errors.New("a stored total is damaged")

type entry struct {
	key []byte
	Count
}

// cut returns the first entry and the rest. A nil key means that there is no
// whole entry.
func (t Tally) cut() (entry, Tally) {
	size, n := binary.Uvarint(t)
	if n <= 0 || size == 0 || size > uint64(len(t)-n) {
		return entry{}, t
	}
	key, rest := t[n:n+int(size)], t[n+int(size):]
	var numbers [3]int64
	for i := range numbers {
		v, n := binary.Uvarint(rest)
		if n <= 0 {
			return entry{}, t
		}
		numbers[i], rest = int64(v), rest[n:]
	}
	return entry{key, Count{numbers[0], numbers[1], numbers[2]}}, rest
}

func (t Tally) with(e entry) Tally {
	t = append(binary.AppendUvarint(t, uint64(len(e.key))), e.key...)
	t = binary.AppendUvarint(t, uint64(e.Clicks))
	t = binary.AppendUvarint(t, uint64(e.Bots))
	return binary.AppendUvarint(t, uint64(e.Visitors))
}

func (t Tally) entries(yield func(entry) bool) {
	for e, rest := t.cut(); e.key != nil && yield(e); {
		e, rest = rest.cut()
	}
}

// Parse checks stored bytes and returns them as a Tally, without copying.
func Parse(stored []byte) (Tally, error) {
	for rest := Tally(stored); len(rest) > 0; {
		var e entry
		if e, rest = rest.cut(); e.key == nil || Dimension(e.key[0]) == Time && len(e.key) != 5 {
			return nil, ErrCorrupt
		}
	}
	return stored, nil
}

// Sum adds tallies. The result may share memory with one of them.
func Sum(tallies ...Tally) Tally {
	switch len(tallies) {
	case 0:
		return nil
	case 1:
		return tallies[0]
	}
	half := len(tallies) / 2
	return merge(Sum(tallies[:half]...), Sum(tallies[half:]...))
}

func merge(a, b Tally) Tally {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	sum := make(Tally, 0, len(a)+len(b))
	x, afterX := a.cut()
	y, afterY := b.cut()
	for x.key != nil && y.key != nil {
		order := bytes.Compare(x.key, y.key)
		switch {
		case order < 0:
			sum = append(sum, a[:len(a)-len(afterX)]...)
		case order > 0:
			sum = append(sum, b[:len(b)-len(afterY)]...)
		default:
			x.Add(y.Count)
			sum = sum.with(x)
		}
		if order <= 0 {
			a = afterX
			x, afterX = a.cut()
		}
		if order >= 0 {
			b = afterY
			y, afterY = b.cut()
		}
	}
	return append(append(sum, a...), b...)
}

// Values yields the values of one dimension, in byte order.
func (t Tally) Values(d Dimension) iter.Seq2[[]byte, Count] {
	return func(yield func([]byte, Count) bool) {
		for e := range t.entries {
			if at := Dimension(e.key[0]); at > d || at == d && !yield(e.key[1:], e.Count) {
				return
			}
		}
	}
}

// Buckets yields the buckets that have clicks, oldest first.
func (t Tally) Buckets(yield func(Bucket, Count) bool) {
	for value, count := range t.Values(Time) {
		if !yield(Bucket(binary.BigEndian.Uint32(value)), count) {
			return
		}
	}
}

// Total returns the count of all the clicks.
func (t Tally) Total() (total Count) {
	for _, count := range t.Buckets {
		total.Add(count)
	}
	return total
}

// Without returns t without some dimensions.
func (t Tally) Without(dimensions ...Dimension) (rest Tally) {
	for e := range t.entries {
		if !slices.Contains(dimensions, Dimension(e.key[0])) {
			rest = rest.with(e)
		}
	}
	return rest
}

// MaxValues is how many referrers a stored Tally names, and how many networks.
// Visitors choose their referrer, and there are tens of thousands of networks.
const MaxValues = 2000

// Bounded returns t without its least common referrers and networks, if it has more
// than MaxValues of either. Their clicks are summed up under the empty value, and
// still count in every other dimension.
func (t Tally) Bounded() Tally { return t.bounded(Referrer).bounded(Network) }

func (t Tally) bounded(d Dimension) Tally {
	const smallestEntry = 6
	if len(t) <= MaxValues*smallestEntry {
		return t
	}
	var values []entry
	for e := range t.entries {
		if e.names(d) {
			values = append(values, e)
		}
	}
	if len(values) <= MaxValues {
		return t
	}
	slices.SortFunc(values, commonestFirst)
	bounded := make(Tally, 0, len(t))
	rest := entry{key: []byte{byte(d)}}
	for e := range t.entries {
		if !e.names(d) || commonestFirst(e, values[MaxValues]) < 0 {
			bounded = bounded.with(e)
		} else {
			rest.Add(e.Count)
		}
	}
	return merge(bounded, Tally(nil).with(rest))
}

// names reports whether e is that of one value of d.
func (e entry) names(d Dimension) bool { return Dimension(e.key[0]) == d && len(e.key) > 1 }

// Trimmed reports whether Bounded may have taken values out of t. Format 1 did
// not sum them up, so a full list counts too.
func (t Tally) Trimmed() bool {
	return slices.ContainsFunc([]Dimension{Referrer, Network}, func(d Dimension) bool {
		named := 0
		for value := range t.Values(d) {
			if named++; len(value) == 0 {
				return true
			}
		}
		return named == MaxValues
	})
}

func commonestFirst(a, b entry) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.Bots, a.Bots), bytes.Compare(a.key, b.key))
}
