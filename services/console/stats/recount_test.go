package stats

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
)

// Between them these have offsets of 30 and 45 minutes, a change of half an
// hour, a midnight that is skipped and one that comes twice.
var zones = []string{
	"UTC", "Asia/Shanghai", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe",
	"America/Santiago", "America/Havana", "Pacific/Chatham", "Pacific/Kiritimati", "America/St_Johns",
}

// history is a workspace after some random traffic.
type history struct {
	*fixture
	links []link.Link
	log   []clickdb.Row // in the order stored
}

func TestEveryTotalEqualsARecountOfTheLog(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		var histories []*history
		for seed, length := range []time.Duration{time.Hour, 4 * day, 100 * day} {
			histories = append(histories, randomHistory(t, site, rand.New(rand.NewPCG(1, uint64(seed))), length))
		}
		if findings := site.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
		rapid.Check(t, func(t *rapid.T) {
			for _, h := range histories {
				h.checkQuery(t)
			}
		})
	})
}

func randomHistory(t *testing.T, site *clicktest.Site, r *rand.Rand, length time.Duration) *history {
	h := &history{fixture: newFixture(t, site, analytics.Config{Geo: clicktest.Cities(t, 8), TransactionClicks: 50 + r.IntN(500)})}
	other := h.Group(h.actor)
	h.links = slices.Concat(h.Links(h.group, 4), h.Links(other, 3))

	const total = 3600
	start := instant("2025-11-02T05:30:00Z").Add(-length * 3 / 5)
	segments := make([][]click.Click, 3)
	for i := range total {
		at := start.Add(length / total * time.Duration(i))
		if r.IntN(20) == 0 {
			at = start.Add(time.Duration(r.Int64N(int64(length)))).Truncate(quarter)
		}
		s := r.IntN(len(segments))
		segments[s] = append(segments[s], randomClick(r, h.links[r.IntN(2)*r.IntN(len(h.links))], at))
	}
	h.deliver(r, segments)

	h.log = slices.Concat(h.Log(h.group), h.Log(other))
	slices.SortFunc(h.log, func(a, b clickdb.Row) int { return cmp.Compare(a.Seq, b.Seq) })
	if busy := h.Counters(h.group, h.links[0].ID); len(h.log) != total || busy.Clicks+busy.Bots < clickdb.BusyClicks+500 {
		t.Fatalf("the log has %d of %d rows, and the busy link %+v", len(h.log), total, busy)
	}
	return h
}

func randomClick(r *rand.Rand, l link.Link, at time.Time) click.Click {
	pick := func(values ...string) []byte { return []byte(values[r.IntN(len(values))]) }
	return clickOn(l, at, func(c *click.Click) {
		if r.IntN(8) == 0 {
			c.Outcome = click.Outcome(1 + r.IntN(int(click.Blocked)))
		}
		c.Head, c.Variant = r.IntN(20) == 0, r.IntN(3)
		c.IP = netip.AddrFrom4([4]byte{byte(r.IntN(16) << 4), 0, 0, byte(r.IntN(3))})
		c.UserAgent = pick(browser, browser, "Mozilla/5.0 (iPhone) MicroMessenger/8.0", "Mozilla/5.0 (iPad) Safari/604.1", "curl/8")
		c.Referrer = pick("", "https://a.example/x", "https://m.a.example/", "https://b.example/", "\xff")
	})
}

// deliver sends the segments at their own speeds, going back at random.
func (h *history) deliver(r *rand.Rand, segments [][]click.Click) {
	sent := make([]int, len(segments))
	for left := true; left; {
		left = false
		var batches []click.Batch
		for s, clicks := range segments {
			first := max(0, sent[s]-r.IntN(2)*r.IntN(300))
			end := min(len(clicks), first+r.IntN(200))
			batches = append(batches, click.Batch{Segment: [16]byte{byte(s)}, First: uint64(first), Clicks: clicks[first:end]})
			sent[s] = max(sent[s], end)
			left = left || sent[s] < len(clicks)
		}
		h.Must(h.writer.Write(h.tb.Context(), batches))
	}
}

// drawTime picks a time at or near a click, in Unix milliseconds.
func (h *history) drawTime(t *rapid.T) int64 {
	at := h.log[rapid.IntRange(0, 1<<20).Draw(t, "row")*7919%len(h.log)].At
	step := rapid.SampledFrom([]int64{1, 60_000, quarter.Milliseconds(), day.Milliseconds()}).Draw(t, "step")
	return (at/step + rapid.Int64Range(-1, 2).Draw(t, "steps")) * step
}

func (h *history) checkQuery(t *rapid.T) {
	l := rapid.SampledFrom(h.links).Draw(t, "link")
	scope := rapid.SampledFrom([]Scope{{Code: l.Code}, {GroupID: l.GroupID}, {}}).Draw(t, "scope")
	q := Query{Interval: rapid.SampledFrom([]string{"hour", "day"}).Draw(t, "interval"), Bots: rapid.Bool().Draw(t, "bots")}
	q.TZ = rapid.SampledFrom(zones).Draw(t, "zone")
	a, b, span := h.drawTime(t), h.drawTime(t), clickdb.AllTime()
	if rapid.IntRange(0, 4).Draw(t, "open start") < 4 {
		span.From = min(a, b)
		q.From = time.UnixMilli(span.From).Format(time.RFC3339Nano)
	}
	if q.Interval == "hour" || rapid.Bool().Draw(t, "has end") {
		span.To = max(a, b)
		q.To = time.UnixMilli(span.To).Format(time.RFC3339Nano)
	}

	if rapid.IntRange(0, 2).Draw(t, "filtered") == 0 {
		q.Where = h.drawFilter(t)
	}

	rows := h.recount(scope, l, span, q.Where)
	r := h.report(scope, q)
	visitEveryDay(rows, r.From.Location())
	checkSeries(t, r, rows)
	checkBreakdowns(t, r, rows, q.Bots)
	if scope.Code == "" {
		checkTop(t, h.top(scope, TopQuery{Period: q.Period, Where: q.Where, Limit: 3}), rows)
	}
}

// counted is a row and what it adds to the totals.
type counted struct {
	clickdb.Row
	Totals
}

// recount works from the contract's definitions, and uses no stored flag.
func (h *history) recount(scope Scope, l link.Link, span clickdb.Span, filter where) (rows []counted) {
	seen, log := map[[2]int64]bool{}, slices.Clone(h.log)
	if filter.Site+filter.ReferrerHost != "" {
		slices.SortStableFunc(log, func(a, b clickdb.Row) int { return cmp.Compare(a.At, b.At) })
	}
	for _, row := range log {
		if scope.Code != "" && row.LinkID != l.ID || scope.GroupID != 0 && row.GroupID != scope.GroupID {
			continue
		}
		// A person's clicks differ in their referrer, so their first match in the span is their visit.
		if !passes(row.Values, filter) || filter.Site+filter.ReferrerHost != "" && (row.At < span.From || row.At >= span.To) {
			continue
		}
		c := counted{Row: row}
		switch person := [2]int64{row.At / day.Milliseconds(), row.Visitor}; {
		case row.Outcome != click.Redirected && row.Outcome != click.Previewed:
		case row.BotReason != "":
			c.BotClicks = 1
		case seen[person]:
			c.Clicks = 1
		default:
			c.Clicks, c.Visitors, seen[person] = 1, 1, true
		}
		if span.From <= row.At && row.At < span.To {
			rows = append(rows, c)
		}
	}
	return rows
}

// visitEveryDay makes a visitor of the first click of each day that has none.
func visitEveryDay(rows []counted, zone *time.Location) {
	firsts, visited := map[string]*counted{}, map[string]bool{}
	for i := range rows {
		row, date := &rows[i], time.UnixMilli(rows[i].At).In(zone).Format(time.DateOnly)
		visited[date] = visited[date] || row.Visitors > 0
		if row.Clicks > 0 && (firsts[date] == nil || row.At < firsts[date].At) {
			firsts[date] = row
		}
	}
	for date, row := range firsts {
		if !visited[date] {
			row.Visitors = 1
		}
	}
}

func plus(a, b Totals) Totals {
	return Totals{a.Clicks + b.Clicks, a.BotClicks + b.BotClicks, a.Visitors + b.Visitors}
}

func checkSeries(t *rapid.T, r *Report, rows []counted) {
	var total Totals
	want := make([]Totals, len(r.Series))
	for _, row := range rows {
		if row.Totals == (Totals{}) {
			continue
		}
		after, _ := slices.BinarySearchFunc(r.Series, row.At+1, func(p Point, at int64) int { return cmp.Compare(p.Start.UnixMilli(), at) })
		start, layout := r.Series[after-1].Start, map[string]string{"day": time.DateOnly, "hour": "2006-01-02 15"}[r.Interval]
		if at := time.UnixMilli(row.At).In(start.Location()); at.Format(layout) != start.Format(layout) {
			t.Fatalf("%s falls in the point that starts at %s", at, start)
		}
		total, want[after-1] = plus(total, row.Totals), plus(want[after-1], row.Totals)
	}
	if r.Totals != total || !r.Exact {
		t.Fatalf("the totals are %+v, want exactly %+v", r.Totals, total)
	}
	for i, p := range r.Series {
		if p.Totals != want[i] {
			t.Fatalf("%s has %+v, want %+v", p.Start, p.Totals, want[i])
		}
	}
}

func checkBreakdowns(t *rapid.T, r *Report, rows []counted, bots bool) {
	got, want := map[[2]string]int64{}, map[[2]string]int64{}
	for name, shares := range r.Breakdowns {
		got[[2]string{name}] = r.Unknown[name]
		for _, share := range shares {
			got[[2]string{name, share.Country + share.Value}] = share.Clicks
		}
	}
	for _, row := range rows {
		n := row.Clicks
		if bots {
			n = row.BotClicks
		}
		for _, key := range [][2]string{
			{"country", row.Country},
			{"region", row.Country + row.Region},
			{"city", row.Country + row.City},
			{"network", row.Network},
			{"referrer", row.ReferrerHost},
			{"site", strings.TrimPrefix(row.ReferrerHost, "m.")},
			{"browser", row.Browser},
			{"os", row.OS},
			{"device", row.Device},
		} {
			want[key] += n
		}
		want[[2]string{"bot_reason", row.BotReason}] += row.BotClicks
	}
	for _, m := range []map[[2]string]int64{got, want} {
		maps.DeleteFunc(m, func(_ [2]string, n int64) bool { return n == 0 })
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the breakdowns are\n%v, want\n%v", got, want)
	}
}

func checkTop(t *rapid.T, top *Top, rows []counted) {
	clicks := map[string]int64{}
	for _, row := range rows {
		if row.Clicks > 0 {
			clicks[fmt.Sprint("c", row.LinkID)]++
		}
	}
	want := slices.Sorted(maps.Values(clicks))
	slices.Reverse(want)
	if len(top.Items) != min(3, len(want)) || !top.Exact {
		t.Fatalf("the top links are %+v, want the first three of %v", top, want)
	}
	for i, item := range top.Items {
		if item.Clicks != want[i] || item.Clicks != clicks[item.Code] {
			t.Fatalf("place %d is %+v; the links have %v", i+1, item, clicks)
		}
	}
}
