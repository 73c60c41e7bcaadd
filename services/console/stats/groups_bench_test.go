package stats

import (
	"testing"
	"time"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// BenchmarkGroups times a workspace's queries on the same 10,000 links and 30 days
// of clicks, in 10,000 groups and in 200, in turn. Run it with -benchtime 1x.
func BenchmarkGroups(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { compareGroups(b, storetest.SQLite) })
	b.Run("mysql", func(b *testing.B) { compareGroups(b, storetest.MySQL) })
}

func compareGroups(b *testing.B, config func(testing.TB) store.Config) {
	many, few := loadGroups(b, config(b), 10_000), loadGroups(b, config(b), 200)
	run := func(name string, query func(loaded)) {
		b.Run(name, func(b *testing.B) {
			var manyTimes, fewTimes []time.Duration
			for b.Loop() {
				for range 15 {
					manyTimes, fewTimes = append(manyTimes, timed(query, many)), append(fewTimes, timed(query, few))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMillis(manyTimes), "10000-groups-ms")
			b.ReportMetric(medianMillis(fewTimes), "200-groups-ms")
			b.ReportMetric(medianMillis(manyTimes)/medianMillis(fewTimes), "ratio")
		})
	}
	month, days := Period{From: "2025-03-01", To: "2025-03-30"}, Period{"2025-03-20", "2025-03-26", "Asia/Shanghai"}
	run("all-time", func(l loaded) { l.report(l.scope, Query{}) })
	run("days-compared", func(l loaded) { l.report(l.scope, Query{Period: days, Compare: true}) })
	run("top-all-time", func(l loaded) { l.top(l.scope, TopQuery{}) })
	run("top-days", func(l loaded) { l.top(l.scope, TopQuery{Period: days}) })
	run("top-month", func(l loaded) { l.top(l.scope, TopQuery{Period: month}) })
	run("log", func(l loaded) {
		_, err := l.Clicks(b.Context(), l.actor, l.scope, LogQuery{})
		l.Must(err)
	})
	run("feed", func(l loaded) {
		feed, err := l.Watch(b.Context(), l.actor, l.scope)
		l.Must(err)
		defer feed.Close()
		_, err = feed.poll(b.Context())
		l.Must(err)
	})
}

func loadGroups(b *testing.B, cfg store.Config, groups int) loaded {
	const links, clicks = 10_000, 50_000
	site := clicktest.New(b, storetest.Open(b, cfg))
	l := loaded{fixture: newFixture(b, site, analytics.Config{Geo: clicktest.Cities(b, 350), TransactionClicks: clicks})}
	all := site.LinksInGroups(l.actor, groups, links)
	batches := clicktest.NewTraffic(link.Link{}, links, clicktest.Zipf, instant("2025-03-01T00:00:00Z"), 30*day/clicks).Next(clicks)
	for i, c := range batches[0].Clicks {
		batches[0].Clicks[i] = onLink(c, all[c.LinkID])
	}
	site.Must(l.writer.Write(b.Context(), batches))
	if r := l.report(l.scope, Query{}); r.Clicks+r.BotClicks != clicks {
		b.Fatalf("the report has %+v of %d clicks", r.Totals, clicks)
	}
	return l
}

func onLink(c click.Click, l link.Link) click.Click {
	c.GroupID, c.LinkID = l.GroupID, l.ID
	return c
}
