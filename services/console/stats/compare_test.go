package stats

import (
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
)

func TestThePeriodBeforeStopsWhereThisOneHas(t *testing.T) {
	for _, c := range []struct {
		name     string
		period   Period
		now      string
		from, to string
	}{
		{"today", Period{"2025-03-20", "", "Asia/Shanghai"}, "2025-03-20T14:20:00+08:00", "2025-03-19T00:00:00+08:00", "2025-03-19T14:20:00.001+08:00"},
		{"today, by its date", Period{"2025-03-20", "2025-03-20", "UTC"}, "2025-03-20T14:20:00Z", "2025-03-19T00:00:00Z", "2025-03-19T14:20:00.001Z"},
		{"yesterday", Period{"2025-03-19", "2025-03-19", "UTC"}, "2025-03-20T14:20:00Z", "2025-03-18T00:00:00Z", "2025-03-19T00:00:00Z"},
		{"seven days", Period{"2025-03-14", "", "UTC"}, "2025-03-20T09:00:00Z", "2025-03-07T00:00:00Z", "2025-03-13T09:00:00.001Z"},
		{"24 hours", Period{"2025-03-19T15:00:00Z", "", "UTC"}, "2025-03-20T14:20:00Z", "2025-03-18T15:00:00Z", "2025-03-19T14:20:00.001Z"},
		{"days yet to come", Period{"2025-03-11", "2025-03-20", "UTC"}, "2025-03-12T06:00:00Z", "2025-03-01T00:00:00Z", "2025-03-02T06:00:00.001Z"},
		{"after a short day", Period{"2025-03-10", "", "America/New_York"}, "2025-03-10T12:00:00-04:00", "2025-03-09T00:00:00-05:00", "2025-03-09T12:00:00.001-04:00"},
		{"a long day", Period{"2025-11-02", "2025-11-02", "America/New_York"}, "2025-12-01T00:00:00Z", "2025-11-01T00:00:00-04:00", "2025-11-02T00:00:00-04:00"},
		{"odd times", Period{"2025-03-20T10:07:00Z", "2025-03-20T10:17:00Z", "UTC"}, "2025-12-01T00:00:00Z", "2025-03-20T09:57:00Z", "2025-03-20T10:07:00Z"},
		{"the future", Period{"2025-03-21", "", "UTC"}, "2025-03-20T14:20:00Z", "2025-03-21T00:00:00Z", "2025-03-21T00:00:00Z"},
		{"all that can be", Period{"0001-01-01", "9999-12-31", "UTC"}, "2025-03-20T14:20:00Z", "1970-01-01T00:00:00Z", "1970-01-01T00:00:00Z"},
	} {
		p, err := c.period.parse(time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := p.previous(instant(c.now)); got.From != instant(c.from).UnixMilli() || got.To != instant(c.to).UnixMilli() {
			t.Errorf("%s is compared with %s to %s, want %s to %s", c.name, time.UnixMilli(got.From).In(p.zone), time.UnixMilli(got.To).In(p.zone), c.from, c.to)
		}
	}
}

func TestTodayIsComparedWithTheSameHoursOfYesterday(t *testing.T) {
	f := onSQLite(t)
	l, now := f.link(), instant("2025-03-20T10:07:00Z")
	f.now = func() time.Time { return now }
	for at, n := range map[time.Time]int{
		now.Add(-time.Minute): 27, now.Add(-day - time.Minute): 27, now.Add(-day + time.Minute): 3, now.Add(-12 * time.Hour): 22,
	} {
		f.record(slices.Repeat([]click.Click{clickOn(l, at)}, n)...)
	}
	for _, scope := range []Scope{{Code: l.Code}, {GroupID: f.group.ID}, {}} {
		if r := f.report(scope, Query{Period: Period{From: "2025-03-20"}, Compare: true}); r.Clicks != 27 || r.Previous.Clicks != 27 || !r.Exact {
			t.Errorf("%+v has %d clicks against %d", scope, r.Clicks, r.Previous.Clicks)
		}
	}
}
