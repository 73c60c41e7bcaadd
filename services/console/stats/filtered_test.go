package stats

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
)

// drawFilter picks one or two of some click's values.
func (h *history) drawFilter(t *rapid.T) (filter where) {
	row := rapid.SampledFrom(h.log).Draw(t, "like")
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(dimension.All)-1), 1, 2).Draw(t, "dimensions") {
		d := dimension.All[i]
		if *d.In(&filter) = *d.In(&row.Values); *d.In(&filter) == "" {
			*d.In(&filter) = dimension.None
		}
	}
	return filter
}

func passes(values, filter where) bool {
	return filter == where{} || !slices.ContainsFunc(dimension.All, func(d dimension.Dimension) bool {
		return *d.In(&filter) != "" && *d.In(&values) != strings.TrimPrefix(*d.In(&filter), dimension.None)
	})
}

func TestAFilterSaysWhatItLeavesOut(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l, start := f.link(), instant("2025-03-01T12:00:00Z")
		var clicks []click.Click
		for i := range 6 {
			clicks = append(clicks, clickOn(l, start.Add(time.Duration(i)*day)))
		}
		f.record(clicks...)
		desktop := where{Device: "desktop"}
		check := func(from string, want int64, previous bool, notes ...string) *Report {
			t.Helper()
			var r *Report
			for _, scope := range []Scope{{Code: l.Code}, {GroupID: l.GroupID}, {}} {
				r = f.report(scope, Query{Period: Period{From: from, To: "2025-03-06"}, Where: desktop, Compare: true})
				var got []string
				for _, note := range r.Notes[1:] { // the first says that nobody is located
					got = append(got, note.Code)
				}
				if r.Clicks != want || (r.Previous != nil) != previous || !slices.Equal(got, notes) || r.Exact != (len(notes) < 2) {
					t.Errorf("%+v from %s: %+v, before %+v, exact %v, notes %v", scope, from, r.Totals, r.Previous, r.Exact, got)
				}
			}
			if top := f.top(Scope{}, TopQuery{Period: Period{From: from}, Where: desktop}); top.Exact != r.Exact || top.Items[0].Clicks != want {
				t.Errorf("from %s the top links are %+v", from, top)
			}
			return r
		}
		if r := check("2025-03-04", 3, true); r.Previous.Clicks != 3 {
			t.Errorf("the period before has %+v", r.Previous)
		}

		f.filteredRows = 4
		check("2025-03-03", 4, true)
		r := check("2025-03-01", 4, false, NotePartial, NoteNoComparison)
		var file strings.Builder
		f.Must(r.WriteCSV(&file))
		if !strings.Contains(file.String(), "filter,device=desktop") || !strings.Contains(file.String(), "counted_from,2025-03-02T12:00:00.001Z") {
			t.Errorf("the file is %s", &file)
		}

		f.filteredRows = MaxFilteredRows
		f.Must(analytics.NewExpirer(analytics.ExpirerConfig{Store: f.Store, Retention: day}).Sweep(t.Context(), start.Add(5*day/2)))
		check("2025-03-05", 2, true)
		check("2025-03-04", 3, false, NoteNoComparison)
		check("2025-03-01", 4, false, NoteRowsExpired, NoteNoComparison)
	})
}

func TestRareReferrersAreNotedAndNotCalledDirect(t *testing.T) {
	f := onSQLite(t)
	l, now := f.link(), instant("2025-03-01T12:00:00Z")
	clicks := []click.Click{clickOn(l, now)}
	for i := range tally.MaxValues + 5 {
		clicks = append(clicks, clickOn(l, now, func(c *click.Click) { c.Referrer = fmt.Appendf(nil, "https://h%d.example/", i) }))
	}
	f.record(clicks...)
	for _, scope := range []Scope{{Code: l.Code}, {GroupID: l.GroupID}, {}} {
		r := f.report(scope, Query{Limit: MaxBreakdown})
		if r.Exact || !hasNote(r, NoteRareValues) || hasNote(r, NoteRowsExpired) || r.Unknown["referrer"] != 1 || len(r.Breakdowns["referrer"]) != tally.MaxValues {
			t.Errorf("%+v: exact %v, notes %v, %d direct, %d hosts", scope, r.Exact, r.Notes, r.Unknown["referrer"], len(r.Breakdowns["referrer"]))
		}
	}
	if r := f.report(Scope{}, Query{Where: where{ReferrerHost: "h999.example"}}); !r.Exact || r.Clicks != 1 {
		t.Errorf("a host that was dropped has %+v, exact %v", r.Totals, r.Exact)
	}
}
