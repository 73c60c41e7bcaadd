package campaign

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// RepeatFinder notes which rows repeat an earlier one in the column Send.Unique.
// It keeps a digest and a row's number for each value, 16 bytes in all.
type RepeatFinder struct {
	layout Layout
	column int
	seeds  [2]maphash.Seed
	first  map[digest]uint32
	// countries holds the calling codes that have come up.
	countries []int
}

// digest is long enough that no two of a file's values share one.
type digest [3]uint32

func (l *Layout) uniqueColumn() (int, error) {
	if l.Send.Unique == "" {
		return -1, nil
	}
	return l.find("unique", l.Send.Unique)
}

// Repeats returns a finder for the layout's rows, or nil if they may repeat.
func (l *Layout) Repeats() (*RepeatFinder, error) {
	column, err := l.uniqueColumn()
	if err != nil || column < 0 {
		return nil, err
	}
	return &RepeatFinder{layout: *l, column: column, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, first: map[digest]uint32{}}, nil
}

// Mark sets row.Repeats. It must be shown the rows in order. f may be nil.
func (f *RepeatFinder) Mark(row *sheet.Row) {
	if row.Repeats = 0; f == nil || row.Number < f.layout.FirstRow {
		return
	}
	v := Comparable(row.Text(f.column))
	if v == (Value{}) {
		return
	}
	own := f.digest(v)
	if row.Repeats = int64(f.first[own]); row.Repeats == 0 && v.phone {
		row.Repeats = f.otherSpelling(v)
	}
	if row.Repeats != 0 {
		return
	}
	f.first[own] = uint32(row.Number)
	if v.country != 0 && !slices.Contains(f.countries, v.country) {
		f.countries = append(f.countries, v.country)
	}
}

// otherSpelling returns a row that has the number with a country if v has none,
// or the other way round, as in Value.Matches. It is zero if there is none.
func (f *RepeatFinder) otherSpelling(v Value) int64 {
	if v.country != 0 {
		for _, prefix := range prefixesIn(v.country) {
			if row := f.first[f.digest(Value{text: prefix + v.text, phone: true})]; row != 0 {
				return int64(row)
			}
		}
		return 0
	}
	for _, country := range f.countries {
		for _, prefix := range prefixesIn(country) {
			national, ok := strings.CutPrefix(v.text, prefix)
			if !ok {
				continue
			}
			if row := f.first[f.digest(Value{text: national, phone: true, country: country})]; row != 0 {
				return int64(row)
			}
		}
	}
	return 0
}

func (f *RepeatFinder) digest(v Value) digest {
	a, b := maphash.Comparable(f.seeds[0], v), maphash.Comparable(f.seeds[1], v)
	return digest{uint32(a), uint32(a >> 32), uint32(b)}
}
