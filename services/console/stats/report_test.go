package stats

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

func clicksOf(series []Point) []int64 {
	var clicks []int64
	for _, p := range series {
		clicks = append(clicks, p.Clicks)
	}
	return clicks
}

func hasNote(r *Report, code string) bool {
	return slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Code == code })
}

func TestDaysFollowTheZone(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l := f.link()
		for _, at := range []string{
			"2025-03-20T15:30:00Z", "2025-03-20T16:30:00Z",
			"2025-11-02T05:30:00Z", "2025-11-02T06:30:00Z", "2025-11-03T04:30:00Z", "2025-11-03T05:30:00Z",
		} {
			f.record(clickOn(l, instant(at)))
		}
		longDay := make([]int64, 25)
		longDay[1], longDay[2], longDay[24] = 1, 1, 1
		for _, c := range []struct {
			q     Query
			start string
			want  []int64
		}{
			{Query{Period: Period{"2025-03-19", "2025-03-21", "Asia/Shanghai"}}, "2025-03-19T00:00:00+08:00", []int64{0, 1, 1}},
			{Query{Period: Period{"2025-03-19", "2025-03-21", ""}}, "2025-03-19T00:00:00Z", []int64{0, 2, 0}},
			{Query{Period: Period{"", "2025-03-21T00:00:00 08:00", "UTC"}}, "2025-03-20T00:00:00Z", []int64{1}},
			{Query{Period: Period{"2025-11-02", "2025-11-03", "America/New_York"}}, "2025-11-02T00:00:00-04:00", []int64{3, 1}},
			{Query{Period: Period{"2025-11-02", "2025-11-02", "America/New_York"}, Interval: "hour"}, "2025-11-02T00:00:00-04:00", longDay},
			{Query{Period: Period{"2025-03-09", "2025-03-09", "America/New_York"}, Interval: "hour"}, "2025-03-09T00:00:00-05:00", make([]int64, 23)},
			{Query{Period: Period{"2025-09-07", "2025-09-07", "America/Santiago"}}, "2025-09-07T01:00:00-03:00", []int64{0}},
			{Query{Period: Period{"2025-11-02", "2025-11-02", "America/Havana"}}, "2025-11-02T00:00:00-04:00", []int64{3}},
		} {
			for _, scope := range []Scope{{Code: l.Code}, {GroupID: f.group.ID}, {}} {
				r := f.report(scope, c.q)
				if got := clicksOf(r.Series); !slices.Equal(got, c.want) || r.Series[0].Start.Format(time.RFC3339) != c.start {
					t.Errorf("%+v of %+v: %v from %s, want %v from %s", c.q, scope, got, r.Series[0].Start, c.want, c.start)
				}
			}
		}
	})
}

func TestBadQueriesNameTheField(t *testing.T) {
	f := onSQLite(t)
	for q, field := range map[Query]string{
		{Period: Period{TZ: "Mars/Olympus"}}:                                       "tz",
		{Period: Period{TZ: "Local"}}:                                              "tz",
		{Period: Period{TZ: "../zone"}}:                                            "tz",
		{Period: Period{From: "yesterday"}}:                                        "from",
		{Period: Period{To: "2025-02-30"}}:                                         "to",
		{Period: Period{From: "2025-03-21", To: "2025-03-20"}}:                     "to",
		{Period: Period{From: "2025-03-20T00:00:01Z", To: "2025-03-20T00:00:00Z"}}: "to",
		{Period: Period{From: "1970-01-01"}, Interval: "hour"}:                     "from",
		{Interval: "week"}:                                                         "interval",
		{Compare: true}:                                                            "compare",
		{Limit: MaxBreakdown + 1}:                                                  "limit",
	} {
		if _, err := f.Report(t.Context(), f.actor, Scope{}, q); !problem.Is(err, problem.Invalid) || problem.From(err).Field != field {
			t.Errorf("%+v: %v, want a refusal of %s", q, err, field)
		}
	}
}

func TestExtremeRangesAndClocks(t *testing.T) {
	f := onSQLite(t)
	l := f.link()
	if r := f.report(Scope{}, Query{}); r.Clicks != 0 || len(r.Series) != 1 || r.Breakdowns["city"] == nil {
		t.Errorf("with no clicks: %+v", r)
	}
	f.record(clickOn(l, time.Unix(0, 0)), clickOn(l, time.Now()), clickOn(l, time.Now().AddDate(500, 0, 0)))
	for q, want := range map[Query]int64{
		{}:                                   3,
		{Interval: "hour"}:                   3,
		{Period: Period{From: "0001-01-01"}}: 3,
		{Period: Period{To: "9999-12-31"}}:   3,
		{Period: Period{To: "0001-01-01"}}:   0,
		{Period: Period{From: "2400-01-01"}}: 1,
		{Period: Period{From: "9999-12-31"}}: 0,
		{Period: Period{From: "2025-03-20T00:00:00Z", To: "2025-03-20T00:00:00Z"}}: 0,
	} {
		r := f.report(Scope{}, q)
		var sum int64
		for _, p := range r.Series {
			sum += p.Clicks
		}
		if r.Clicks != want || sum != want || len(r.Series) > MaxPoints+1 {
			t.Errorf("%+v: %d clicks, %d in %d points; want %d", q, r.Clicks, sum, len(r.Series), want)
		}
	}
}

func TestOtherWorkspacesSeeNothing(t *testing.T) {
	f := onSQLite(t)
	l, stranger, ctx := f.link(), f.Workspace(), t.Context()
	f.record(clickOn(l, time.Now()))
	for _, scope := range []Scope{{Code: l.Code}, {GroupID: f.group.ID}, {Code: "absent"}, {Code: l.Code, Domain: "other.example"}} {
		_, report := f.Report(ctx, stranger, scope, Query{})
		_, log := f.Clicks(ctx, stranger, scope, LogQuery{})
		_, export := f.ExportClicks(ctx, stranger, scope, LogQuery{})
		_, watch := f.Watch(ctx, stranger, scope)
		_, top := f.TopLinks(ctx, stranger, Scope{GroupID: f.group.ID}, TopQuery{})
		for _, err := range []error{report, log, export, watch, top} {
			if !problem.Is(err, problem.NotFound) {
				t.Errorf("%+v: %v, want not found", scope, err)
			}
		}
	}
	if r, err := f.Report(ctx, stranger, Scope{}, Query{}); err != nil || r.Clicks != 0 {
		t.Errorf("the stranger's workspace has %+v, %v", r, err)
	}
	if _, err := f.Report(ctx, account.Actor{}, Scope{}, Query{}); !problem.Is(err, problem.Forbidden) {
		t.Errorf("with no workspace: %v", err)
	}
}

func TestVariantsAndThePeriodBefore(t *testing.T) {
	f := onSQLite(t)
	l := f.link(func(l *link.Link) {
		l.Variants = []link.Variant{{URL: "https://a.example/", Weight: 3}, {URL: "https://b.example/", Weight: 1}}
	})
	variant := func(n int) func(*click.Click) { return func(c *click.Click) { c.Variant = n } }
	now := instant("2025-03-20T10:00:00Z")
	f.record(clickOn(l, now.Add(-3*day)), clickOn(l, now.Add(-2*day)),
		clickOn(l, now, variant(1)), clickOn(l, now, variant(1)), clickOn(l, now, variant(3), byBot))

	r := f.report(Scope{Code: l.Code}, Query{Period: Period{From: "2025-03-20", To: "2025-03-21"}, Compare: true})
	want := []Choice{
		{ID: 1, Number: 1, URL: "https://a.example/", Weight: 3, Totals: Totals{2, 0, 1}},
		{ID: 2, Number: 2, URL: "https://b.example/", Weight: 1},
		{ID: 3, Number: 3, Removed: true, Totals: Totals{0, 1, 0}},
	}
	same := func(got, want Choice) bool {
		got.Sales = nil
		return got == want
	}
	if !slices.EqualFunc(r.Variants, want, same) || *r.Previous != (Totals{1, 0, 1}) || !hasNote(r, NoteNoLocation) {
		t.Errorf("got %+v after %+v", r, r.Previous)
	}

	var file strings.Builder
	f.Must(r.WriteCSV(&file))
	for _, line := range []string{
		"total,,,2,1,1,,,", "day,2025-03-21T00:00:00Z,,0,0,0,,,", "variant,1,,2,0,1,https://a.example/,,false",
		"browser,Firefox,,2,,,,,", "bot_reason,http_library,,,1,,,,",
	} {
		if !strings.Contains(file.String(), "\r\n"+line+"\r\n") {
			t.Errorf("no line %q in\n%s", line, &file)
		}
	}
}

func TestImportedClicksHaveNoDate(t *testing.T) {
	f := onSQLite(t)
	l := f.link(func(l *link.Link) { l.Clicks, l.BotClicks = 5000, 7 })
	if top := f.top(Scope{}, TopQuery{}); len(top.Items) != 1 || top.Items[0].Clicks != 5000 {
		t.Errorf("the top links are %+v", top)
	}
	f.record(clickOn(l, instant("2025-03-20T10:00:00Z")))
	if r := f.report(Scope{Code: l.Code}, Query{}); r.Totals != (Totals{5001, 7, 1}) || r.UndatedClicks != 5000 || !hasNote(r, NoteUndated) {
		t.Errorf("all time: %+v, %d undated", r.Totals, r.UndatedClicks)
	}
	for _, r := range []*Report{f.report(Scope{Code: l.Code}, Query{Period: Period{From: "2025-01-01"}}), f.report(Scope{}, Query{})} {
		if r.Totals != (Totals{1, 0, 1}) || r.UndatedClicks != 0 {
			t.Errorf("got %+v, %d undated", r.Totals, r.UndatedClicks)
		}
	}
}

func TestTotalsOutliveTheLog(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		rare, start := f.link(), instant("2025-03-20T10:00:00Z")
		links, clicks := f.Links(f.group, 4), []click.Click{clickOn(rare, start)}
		for i := range 600 * len(links) {
			clicks = append(clicks, clickOn(links[i%len(links)], start.Add(time.Duration(i)*time.Second)))
		}
		f.record(clicks...)
		f.Must(analytics.NewExpirer(analytics.ExpirerConfig{Store: f.Store, Retention: day}).Sweep(t.Context(), start.Add(2*day)))
		if rows := f.pages(Scope{}, LogQuery{}); len(rows) != 0 {
			t.Fatalf("%d rows are left", len(rows))
		}

		thatDay, odd := Period{"2025-03-20", "2025-03-20", "Asia/Kathmandu"}, Period{From: "2025-03-20T10:20:00Z"}
		for _, c := range []struct {
			scope           Scope
			period          Period
			clicks, undated int64
			exact           bool
		}{
			{Scope{}, thatDay, 2401, 0, true},
			{Scope{}, odd, 600, 0, false},
			{Scope{Code: links[0].Code}, thatDay, 600, 0, true},
			{Scope{Code: links[3].Code}, Period{}, 600, 0, true},
			{Scope{Code: rare.Code}, Period{}, 1, 0, true},
			{Scope{Code: rare.Code}, thatDay, 1, 0, true},
			{Scope{Code: rare.Code}, Period{From: "2025-03-21"}, 0, 0, true},
		} {
			r := f.report(c.scope, Query{Period: c.period})
			if r.Clicks != c.clicks || r.UndatedClicks != c.undated || r.Exact != c.exact || hasNote(r, NoteRowsExpired) == c.exact {
				t.Errorf("%+v: %d clicks, %d undated, exact %t", c, r.Clicks, r.UndatedClicks, r.Exact)
			}
		}
		if top := f.top(Scope{}, TopQuery{Period: thatDay, Limit: 2}); len(top.Items) != 2 || top.Items[1].Clicks != 600 || !top.Exact {
			t.Errorf("the top links are %+v", top)
		}
		if findings := f.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
	})
}

func TestTopLinksOfABusyPeriod(t *testing.T) {
	f := onSQLite(t)
	links, today := f.Links(f.group, 4), instant("2025-03-20T10:00:00Z")
	for i, n := range []struct{ before, within int }{{3000, 1}, {0, 20_000}, {500, 30}, {0, 40}} {
		f.record(slices.Concat(slices.Repeat([]click.Click{clickOn(links[i], today.Add(-day))}, n.before),
			slices.Repeat([]click.Click{clickOn(links[i], today)}, n.within))...)
	}
	top := f.top(Scope{GroupID: f.group.ID}, TopQuery{Period: Period{From: "2025-03-20"}, Limit: 2})
	if len(top.Items) != 2 || top.Items[0].Clicks != 20_000 || top.Items[1].ShortURL != "https://go.example/"+links[3].Code || !top.Exact {
		t.Errorf("got %+v", top)
	}
}

func TestVerifyFindsDamage(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		f.record(slices.Repeat([]click.Click{clickOn(f.link(), time.Now())}, clickdb.BusyClicks)...)
		for _, c := range []struct{ damage, finding string }{
			{"DELETE FROM $.click_log WHERE seq = 5", "the access log has 999 rows"},
			{"UPDATE $.link_counts SET clicks = 1001", "its links count 1001 clicks"},
			{"DELETE FROM $.click_tallies WHERE node > 4294967296", "but its totals 0"},
			{"UPDATE $.click_tallies SET tally = X'09'", "damaged"},
		} {
			_, err := f.Store.Shard(f.group.Shard).Exec(t.Context(), c.damage)
			f.Must(err)
			if findings := strings.Join(f.Findings(), "\n"); !strings.Contains(findings, c.finding) {
				t.Errorf("after %s: %s", c.damage, findings)
			}
		}
	})
}

func TestADistantEndMovesNoClick(t *testing.T) {
	f := onSQLite(t)
	at := time.Date(2025, 3, 20, 15, 0, 0, 0, time.UTC)
	f.record(clickOn(f.link(), at))
	if first := f.report(Scope{}, Query{Period: Period{To: "9999-12-31"}}).Series[0]; first.Clicks != 1 || !first.Start.Equal(at.Truncate(24*time.Hour)) {
		t.Errorf("the series starts with %+v", first)
	}
}
