package campaign

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

func TestSpellingsOfOneValueMatch(t *testing.T) {
	people := [][]string{
		{"+86 138-0013-8000", "13800138000", "8613800138000", "0086 138 0013 8000", "＋８６１３８００１３８０００", "'13800138000", "\u202d138 0013 8000\u202c", "13800138000.0", "(+86) 13800138000"},
		{"+44 7700 900123", "07700 900123", "+44 (0)7700 900123", "00447700900123", "447700900123", "7700900123"},
		{"+1 415 555 0123", "(415) 555-0123", "1-415-555-0123", "14155550123", "415.555.0123"},
		{"+7 912 345-67-89", "8 (912) 345-67-89"},
		{"+39 06 1234 5678", "06 1234 5678"},
		{"+376 312345", "376312345"},
		{"Ann.Lee@Example.com", " ann.lee@example.COM ", "mailto:ann.lee@example.com", "ann.lee＠example.com"},
		{"oXk3-Ab"}, {"oxk3-ab"}, {"0012345679"}, {"0002345679"}, {"007"}, {"7"},
	}
	for i, spellings := range people {
		first := Comparable(spellings[0])
		for j, others := range people {
			for _, text := range others {
				v := Comparable(text)
				if first.Matches(v) != (i == j) || v.Matches(first) != (i == j) || i == j && v.Key() != first.Key() {
					t.Errorf("%q is %+v, and %q is %+v", spellings[0], first, text, v)
				}
			}
		}
	}
	if Comparable("+44 7911 123456").Matches(Comparable("+91 79111 23456")) {
		t.Error("numbers of two countries match")
	}
	for _, blank := range []string{"", " ", "N/A", "无", "-"} {
		if v := Comparable(blank); v.Matches(v) || v.Key() != "" {
			t.Errorf("%q is taken for a value", blank)
		}
	}
}

func TestRepeatsAreTheRowsThatMatchAnEarlierOne(t *testing.T) {
	cell := rapid.StringMatching(`(\+44|\+1|\+7|0044|44|1|8|0|)( 0| |)(770090012[01]|13800138000)|[aA]@b\.c|[xX]|`)
	rapid.Check(t, func(t *rapid.T) {
		finder, err := (&Layout{FirstRow: 1, Width: 1, Send: Send{Unique: "A"}}).Repeats()
		if err != nil {
			t.Fatal(err)
		}
		var kept []Value
		cells := rapid.SliceOfN(cell, 0, 20).Draw(t, "cells")
		for i, text := range cells {
			row, v := sheet.Row{Number: int64(i + 1), Cells: []string{text}}, Comparable(text)
			finder.Mark(&row)
			if (row.Repeats != 0) != slices.ContainsFunc(kept, v.Matches) || row.Repeats != 0 && !v.Matches(Comparable(cells[row.Repeats-1])) {
				t.Fatalf("%q is marked as a repeat of row %d", text, row.Repeats)
			}
			if row.Repeats == 0 {
				kept = append(kept, v)
			}
		}
	})
}

func FuzzComparable(f *testing.F) {
	f.Add("+86 138-0013-8000", "13800138000")
	f.Add("+1000000", "000")
	f.Add("+7 8000 12", "8800012")
	f.Fuzz(func(t *testing.T, a, b string) {
		x, y := Comparable(a), Comparable(b)
		if x.Matches(y) != y.Matches(x) || x.Matches(y) && x.Key() != y.Key() {
			t.Fatalf("%+v and %+v", x, y)
		}
	})
}
