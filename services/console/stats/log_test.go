package stats

import (
	"encoding/csv"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type where = dimension.Values

func referredBy(referrer string) func(*click.Click) {
	return func(c *click.Click) { c.Referrer = []byte(referrer) }
}

func TestPagesNeitherRepeatNorSkip(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		links := slices.Concat(f.Links(f.group, 2), f.Links(f.Group(f.actor), 1))
		start := instant("2025-03-20T10:00:00Z")
		var clicks []click.Click
		for i := range 60 {
			clicks = append(clicks, clickOn(links[i%3], start.Add(time.Duration(i/10)*time.Millisecond), referredBy(strconv.Itoa(i))))
		}
		f.record(clicks...)
		for scope, want := range map[Scope]int{{}: 60, {GroupID: f.group.ID}: 40, {Code: links[1].Code}: 20} {
			whole := f.pages(scope, LogQuery{})
			if len(whole) != want || !slices.IsSortedFunc(whole, func(a, b Click) int { return b.At.Compare(a.At) }) {
				t.Errorf("%+v has %d rows, want %d, newest first", scope, len(whole), want)
			}
			for _, limit := range []int{1, 7, 20} {
				if !reflect.DeepEqual(f.pages(scope, LogQuery{Limit: limit}), whole) {
					t.Errorf("%+v differs in pages of %d", scope, limit)
				}
			}
		}
	})
}

func TestLogFilters(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l, now := f.link(), instant("2025-03-20T10:00:00Z")
		f.record(clickOn(l, now.Add(-day)), clickOn(l, now, byBot), clickOn(l, now, referredBy("https://T.co/x")),
			clickOn(l, now, func(c *click.Click) { c.Outcome, c.Country = click.Expired, []byte("DE") }))
		for q, want := range map[LogQuery]int{
			{Bot: new(true)}: 1, {Bot: new(false)}: 3, {Outcome: "expired"}: 1, {Where: where{Country: "de"}}: 1, {Where: where{Device: "desktop"}}: 3,
			{Where: where{ReferrerHost: "t.CO"}}: 1, {Where: where{ReferrerHost: "' OR 1 --"}}: 0, {Period: Period{From: "2025-03-20"}, Bot: new(false)}: 2,
		} {
			if got := f.pages(Scope{Code: l.Code}, q); len(got) != want {
				t.Errorf("%+v finds %d rows, want %d", q, len(got), want)
			}
		}
		for q, field := range map[LogQuery]string{
			{Outcome: "lost"}: "outcome", {Where: where{Country: "Germany"}}: "country", {Where: where{Device: "watch"}}: "device",
			{Cursor: "AAAA"}: "cursor", {Limit: paging.MaxSize + 1}: "limit",
		} {
			if _, err := f.Clicks(t.Context(), f.actor, Scope{}, q); !problem.Is(err, problem.Invalid) || problem.From(err).Field != field {
				t.Errorf("%+v: %v, want a refusal of %s", q, err, field)
			}
		}
	})
}

func TestExportHoldsEveryRowAndNoFormula(t *testing.T) {
	f := onSQLite(t)
	l, now := f.link(), instant("2025-03-20T10:00:00Z")
	f.record(append(slices.Repeat([]click.Click{clickOn(l, now)}, 2*exportPage), clickOn(l, now, referredBy(`=HYPERLINK("x","y")`)))...)

	file, err := f.ExportClicks(t.Context(), f.actor, Scope{}, LogQuery{Period: Period{TZ: "Asia/Shanghai"}, Limit: 5})
	f.Must(err)
	rows, err := csv.NewReader(file).ReadAll()
	f.Must(err)
	f.Must(file.Close())
	if len(rows) != 2*exportPage+2 {
		t.Fatalf("the file has %d lines", len(rows))
	}
	if first := rows[1]; first[0] != "2025-03-20T18:00:00.000+08:00" || first[slices.Index(rows[0], "referrer")] != `'=HYPERLINK("x","y")` {
		t.Errorf("the first row is %q", first)
	}
}

func TestFeedGivesEachNewClickOnce(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		a, b := f.link(), f.link()
		f.record(clickOn(a, time.Now()))
		watch := func(scope Scope) *Feed {
			feed, err := f.Watch(t.Context(), f.actor, scope)
			f.Must(err)
			t.Cleanup(feed.Close)
			return feed
		}
		expect := func(feed *Feed, want ...link.Link) {
			t.Helper()
			got, err := feed.Next(t.Context())
			if err != nil || !slices.EqualFunc(got, want, func(c Click, l link.Link) bool { return c.Code == l.Code }) {
				t.Errorf("got %+v, %v; want %d clicks", got, err, len(want))
			}
		}
		ofLink, ofWorkspace := watch(Scope{Code: a.Code}), watch(Scope{})
		inNewGroup := f.Links(f.Group(f.actor), 1)[0]
		_, err := f.Directory.Fresh(t.Context())
		f.Must(err)

		now := time.Now().Add(time.Hour) // stays recent however slowly the test runs
		f.record(clickOn(b, now), clickOn(a, now.Add(time.Second)), clickOn(inNewGroup, now.Add(2*time.Second)), clickOn(a, now.Add(-day)))
		expect(ofLink, a)
		expect(ofWorkspace, b, a, inNewGroup)

		f.record(clickOn(b, now.Add(-time.Second))) // from a node that is a little behind
		expect(ofWorkspace, b)
	})
}

func TestOneWorkspaceCannotTakeEveryFeedOrExport(t *testing.T) {
	f := onSQLite(t)
	neighbour := f.Workspace()
	_, err := f.Directory.Fresh(t.Context())
	f.Must(err)
	for share, open := range map[int]func(account.Actor) (func(), error){
		maxFeeds / 2: func(actor account.Actor) (func(), error) {
			feed, err := f.Watch(t.Context(), actor, Scope{})
			return func() { feed.Close() }, err
		},
		maxExports / 2: func(actor account.Actor) (func(), error) {
			file, err := f.ExportClicks(t.Context(), actor, Scope{}, LogQuery{})
			return func() { f.Must(file.Close()) }, err
		},
	} {
		var closeLast func()
		for range share {
			closeLast, err = open(f.actor)
			f.Must(err)
		}
		if _, err := open(f.actor); !problem.Is(err, problem.RateLimited) {
			t.Errorf("one more than %d: %v", share, err)
		}
		closeLast()
		closeLast()
		if _, err := open(f.actor); err != nil {
			t.Errorf("after closing one of %d: %v", share, err)
		}
		if _, err := open(neighbour); err != nil {
			t.Errorf("beside a workspace that has %d: %v", share, err)
		}
	}
}
