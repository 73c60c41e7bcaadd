package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// sheetsTried bounds the search for the worksheet that has the URLs.
const sheetsTried = 20

// trial is what came of starting to read a worksheet.
type trial struct {
	layout Layout
	fit    int
	err    error
}

func (t *Table) chooseSheet(purpose Purpose, opt Options) error {
	names := t.book.Sheets()
	if opt.Sheet != "" && t.book.Format() != sheet.CSV {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), opt.Sheet) })
		if i < 0 {
			return problem.Field("sheet", "unknown_sheet", "there is no worksheet {name:.60q}; the workbook has {sheets:.60q}", opt.Sheet, names[:min(len(names), sheetsTried)])
		}
		names = names[i : i+1]
	}
	// The first is tried last, since it is usually the one to go on with.
	trials := make([]trial, min(len(names), sheetsTried))
	for i := len(trials) - 1; i >= 0; i-- {
		err := t.start(names[i], purpose, opt)
		trials[i] = trial{t.Layout, t.fit(), err}
	}
	best := 0
	for i := 0; i < len(trials) && (i == 0 || trials[best].fit < perfectFit); i++ {
		if trials[i].err != nil {
			return trials[i].err
		}
		if trials[i].fit > trials[best].fit {
			best = i
		}
	}
	if best > 0 {
		if err := t.start(names[best], purpose, opt); err != nil {
			return err
		}
	}
	if len(t.Sample) == 0 {
		return t.Undecided
	}
	if alike := sheetsLike(trials[best], trials); len(alike) > 1 {
		t.Undecided = problem.Field("sheet", "ambiguous_sheet",
			"the worksheets {sheets:.60q} have the same columns, and only one is read; choose it, or put their rows together", alike)
	}
	return nil
}

// sheetsLike names the worksheets that hold a list like the chosen one, itself included.
func sheetsLike(chosen trial, trials []trial) (names []string) {
	for _, other := range trials {
		a, b := &chosen.layout, &other.layout
		same := sameCells(sheet.Row{Cells: a.Header}, sheet.Row{Cells: b.Header})
		if other.fit > 0 && same && (a.HeaderRow > 0 || a.Width == b.Width && other.fit == chosen.fit) || continues(chosen, other) {
			names = append(names, b.Sheet)
		}
	}
	return names
}

const perfectFit = 3

// fit ranks a worksheet, so that a cover page with a URL on it does not win
// over the list behind it.
func (t *Table) fit() int {
	switch {
	case t.isListWithUnclearHeader():
		return perfectFit
	case len(t.Sample) == 0:
		return 0
	case t.Undecided != nil && problem.From(t.Undecided).Code != "ambiguous_column":
		return 1
	case len(t.Sample) < 10 && t.Layout.needsURLColumn() && t.Undecided == nil && ForCampaign.rank(URL, t.Layout.Name(t.Layout.Column(URL))) == 0:
		return 2
	}
	return perfectFit
}
