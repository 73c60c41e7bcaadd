package campaign

import (
	"slices"

	"github.com/hopline/hopline/services/internal/problem"
)

// isListWithUnclearHeader keeps a worksheet of recipients, whose first row is yet
// to be asked about, from being passed over for a cover page.
func (t *Table) isListWithUnclearHeader() bool {
	if t.Undecided == nil || problem.From(t.Undecided).Code != "ambiguous_header" || len(t.Sample) < 3 {
		return false
	}
	return slices.ContainsFunc(usualShapes(t.Sample, t.Layout.Width), func(s shape) bool {
		return s == urlShape || s >= longNumberShape && !t.Layout.needsURLColumn()
	})
}

// continues reports whether another worksheet looks like more of the chosen one's
// list: it serves as well, and has most of its headers in any order, or has none
// and is as wide.
func continues(chosen, other trial) bool {
	a, b := &chosen.layout, &other.layout
	if other.fit == 0 || a.HeaderRow == 0 {
		return false
	}
	if b.HeaderRow == 0 {
		// One column of words is more likely a page of notes.
		return a.Width == b.Width && a.Column(URL) == b.Column(URL) && (a.Width > 1 || other.fit > 1)
	}
	shared := len(a.where(func(i int) bool { return b.hasHeader(a.Name(i)) }))
	return other.fit > 1 && 2*shared > min(a.Width, b.Width)
}
