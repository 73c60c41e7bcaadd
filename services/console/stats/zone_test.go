package stats

import (
	"slices"
	"testing"
)

func visitorsOf(series []Point) (visitors []int64) {
	for _, p := range series {
		visitors = append(visitors, p.Visitors)
	}
	return visitors
}

func TestDaysAreThoseOfTheWorkspace(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		f.SetZone(f.actor, "Asia/Shanghai")
		l := f.link()
		f.record(clickOn(l, instant("2025-03-20T07:00:00+08:00")), clickOn(l, instant("2025-03-20T09:00:00+08:00")))
		for _, scope := range []Scope{{Code: l.Code}, {GroupID: f.group.ID}, {}} {
			r := f.report(scope, Query{Period: Period{From: "2025-03-20", To: "2025-03-20"}})
			if r.TZ != "Asia/Shanghai" || r.Totals != (Totals{2, 0, 1}) || hasNote(r, NoteVisitorZone) {
				t.Errorf("%+v has %+v in %s, and the notes %v", scope, r.Totals, r.TZ, r.Notes)
			}
			r = f.report(scope, Query{Period: Period{"2025-03-19", "2025-03-20", "UTC"}})
			if got := visitorsOf(r.Series); !slices.Equal(got, []int64{1, 1}) || r.Visitors != 2 || !hasNote(r, NoteVisitorZone) {
				t.Errorf("in UTC, %+v has the visitors %v, %d in all, and the notes %v", scope, got, r.Visitors, r.Notes)
			}
		}
		if at := f.pages(Scope{}, LogQuery{})[0].At; at.Hour() != 9 {
			t.Errorf("the log gives the time %s", at)
		}
	})
}

func TestAZoneThatChanges(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l := f.link()
		f.SetZone(f.actor, "Asia/Shanghai")
		f.record(clickOn(l, instant("2025-03-20T01:00:00+08:00"))) // the 19th in Los Angeles
		f.SetZone(f.actor, "America/Los_Angeles")
		noon := instant("2025-03-20T12:00:00-07:00")
		f.record(clickOn(l, noon), clickOn(l, noon, withAgent(browser+" Other/1.0")))
		f.record(clickOn(l, noon))
		f.SetZone(f.actor, "America/New_York")
		f.record(clickOn(l, noon))

		r := f.report(Scope{}, Query{Period: Period{From: "2025-03-19", To: "2025-03-20"}})
		if got := visitorsOf(r.Series); !slices.Equal(got, []int64{1, 2}) {
			t.Errorf("the visitors are %v, want 1 and 2", got)
		}
	})
}
