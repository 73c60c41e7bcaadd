package stats

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// BenchmarkStatistics times queries over 30 days on HOPLINE_BENCH_CLICKS clicks,
// in turn with the same on a hundredth of them. The group has a link for every
// ten clicks, and the single link half as many clicks as the group. Run it with
// -benchtime 20x.
func BenchmarkStatistics(b *testing.B) {
	clicks := clicktest.Size(b, "HOPLINE_BENCH_CLICKS", 10_000_000)
	clicktest.EachEngine(b, func(b *testing.B, config func(testing.TB) store.Config) {
		b.Run("group", func(b *testing.B) { compareSizes(b, config, clicks, max(2, clicks/10)) })
		b.Run("link", func(b *testing.B) { compareSizes(b, config, clicks/2, 1) })
	})
}

// BenchmarkFilteredReport times filtered reports, each with its top links, over
// HOPLINE_BENCH_CLICKS clicks, in turn with a plain read of those clicks' rows. It
// also gives the ratio to a scan that stays inside the database. Run it with
// -benchtime 1x.
func BenchmarkFilteredReport(b *testing.B) {
	clicks := clicktest.Size(b, "HOPLINE_BENCH_CLICKS", 1_000_000)
	clicktest.EachEngine(b, func(b *testing.B, config func(testing.TB) store.Config) {
		l := load(b, config(b), clicks, max(2, clicks/100))
		for name, filter := range map[string]where{
			"most": {Device: "phone"}, "direct": {Site: dimension.None}, "few": {Country: "CN", Browser: "WeChat"},
		} {
			b.Run(name, func(b *testing.B) {
				var report, read, inside time.Duration
				for b.Loop() {
					report += timed(func(l loaded) { l.report(l.scope, Query{Where: filter, TopLinks: 50}) }, l)
					read += timed(scanning("*"), l)
					inside += timed(scanning("SUM(LENGTH(user_agent))"), l)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(report.Seconds()*1000/float64(b.N), "report-ms")
				b.ReportMetric(float64(report)/float64(read), "x-reading-rows")
				b.ReportMetric(float64(report)/float64(inside), "x-scan-in-database")
			})
		}
	})
}

func scanning(columns string) func(loaded) {
	return func(l loaded) {
		db := l.Store.Shard(l.group.Shard)
		query := "SELECT " + columns + " FROM $.click_log" + db.UsePrimaryKey("click_log") + " WHERE group_id = ?"
		l.Must(db.Each(l.tb.Context(), func(*sqlx.Rows) error { return nil }, query, l.group.ID))
	}
}

func compareSizes(b *testing.B, config func(testing.TB) store.Config, clicks, links int) {
	full, small := load(b, config(b), clicks, links), load(b, config(b), clicks/100, links)
	run := func(name string, query func(loaded)) {
		b.Run(name, func(b *testing.B) {
			var fullTimes, smallTimes []time.Duration
			for b.Loop() {
				fullTimes, smallTimes = append(fullTimes, timed(query, full)), append(smallTimes, timed(query, small))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMillis(fullTimes), "full-ms")
			b.ReportMetric(medianMillis(smallTimes), "hundredth-ms")
			b.ReportMetric(medianMillis(fullTimes)/medianMillis(smallTimes), "ratio")
		})
	}
	days, odd := Period{"2025-03-03", "2025-03-28", "Asia/Shanghai"}, Period{From: "2025-03-03T04:07:31Z", To: "2025-03-28T04:07:31Z"}
	run("all-time", func(l loaded) { l.report(l.scope, Query{Period: Period{TZ: days.TZ}}) })
	run("days-by-hour", func(l loaded) { l.report(l.scope, Query{Period: days, Interval: "hour"}) })
	run("odd-times", func(l loaded) { l.report(l.scope, Query{Period: odd}) })
	if links > 1 {
		run("top-all-time", func(l loaded) { l.top(l.scope, TopQuery{}) })
		run("top-days", func(l loaded) { l.top(l.scope, TopQuery{Period: days}) })
	}
	b.Run("storage", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for table, size := range full.tableSizes() {
			b.ReportMetric(float64(size)/float64(clicks), table+"-B/click")
		}
	})
}

func timed(query func(loaded), l loaded) time.Duration {
	start := time.Now()
	query(l)
	return time.Since(start)
}

func medianMillis(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

type loaded struct {
	*fixture
	scope Scope
}

// load stores the clicks through the real writer, in long transactions.
func load(b *testing.B, cfg store.Config, clicks, links int) loaded {
	const call = 100_000
	site := clicktest.New(b, storetest.Open(b, cfg))
	l := loaded{fixture: newFixture(b, site, analytics.Config{Geo: clicktest.Cities(b, 350), TransactionClicks: call})}
	first, spread := site.ManyLinks(l.group, links), clicktest.Zipf
	if l.scope.GroupID = l.group.ID; links == 1 {
		l.scope, spread = Scope{Code: first.Code}, clicktest.Hot
	}
	traffic := clicktest.NewTraffic(first, links, spread, instant("2025-03-01T00:00:00Z"), 30*day/time.Duration(clicks))
	start := time.Now()
	for sent := 0; sent < clicks; sent += call {
		site.Must(l.writer.Write(b.Context(), traffic.Next(min(call, clicks-sent))))
	}
	b.Logf("stored %d clicks in %v", clicks, time.Since(start).Round(time.Second/10))
	if r := l.report(l.scope, Query{}); r.Clicks+r.BotClicks != int64(clicks) {
		b.Fatalf("the report has %+v of %d clicks", r.Totals, clicks)
	}
	return l
}

// tableSizes returns the bytes of the click tables, with their indexes.
func (l loaded) tableSizes() map[string]int64 {
	db, sizes := l.Store.Shard(0), map[string]int64{}
	for _, table := range []string{"click_log", "click_tallies", "click_visitors"} {
		query := "SELECT SUM(pgsize) FROM dbstat WHERE aggregate = TRUE AND name IN ('%[1]s', '%[1]s_by_link')"
		if db.Schema != "" {
			_, err := db.Exec(l.tb.Context(), "ANALYZE TABLE $."+table)
			l.Must(err)
			query = "SELECT data_length + index_length FROM information_schema.tables WHERE table_name = '%s' AND table_schema = '" + db.Schema + "'"
		}
		var size int64
		l.Must(db.Get(l.tb.Context(), &size, fmt.Sprintf(query, table)))
		sizes[strings.TrimPrefix(table, "click_")] = size
		sizes["all"] += size
	}
	return sizes
}
