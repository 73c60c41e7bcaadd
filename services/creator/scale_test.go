package creator

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

var scaleLinks = flag.Int("links", 1_000_000, "links in the large group of BenchmarkScale")

// BenchmarkScale reports how much longer things take in a large group than in
// one of a thousand links. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	for _, engine := range []string{"sqlite", "mysql"} {
		b.Run(engine, func(b *testing.B) {
			config := storetest.SQLite
			if engine == "mysql" {
				config = storetest.MySQL
			}
			small, large := fill(b, config(b), 1000), fill(b, config(b), *scaleLinks)
			for name, work := range map[string]func(filled){
				"first-by-date":   func(g filled) { g.list(linkdb.Filter{}, linkdb.Page{}) },
				"deep-by-date":    func(g filled) { g.list(linkdb.Filter{}, linkdb.Page{After: linkdb.Page{}.CursorOf(&g.middle)}) },
				"first-by-clicks": func(g filled) { g.list(linkdb.Filter{}, linkdb.Page{ByClicks: true}) },
				"deep-by-clicks": func(g filled) {
					g.list(linkdb.Filter{}, linkdb.Page{ByClicks: true, After: linkdb.Cursor{ID: g.middle.ID}})
				},
				"reuse": func(g filled) { g.create(g.draft(7)) },
			} {
				b.ReportMetric(ratio(101, func() { work(large) }, func() { work(small) }), name+"-ratio")
			}
			shard := large.cfg.Store.Shard(large.group.Shard)
			b.ReportMetric(ratio(5, func() { large.list(linkdb.Filter{Text: "/Nowhere"}, linkdb.Page{}) }, func() {
				var n int
				contains, text := shard.Contains("url", "/Nowhere")
				must(0, shard.Get(b.Context(), &n, "SELECT COUNT(*) FROM $.links"+shard.UsePrimaryKey("links")+" WHERE group_id = ? AND "+contains, large.group.ID, text))
			}), "search-to-scan-ratio")
		})
	}
}

// ratio divides the median times of two pieces of work, which take turns.
func ratio(rounds int, work ...func()) float64 {
	var times [2][]time.Duration
	for range rounds {
		for i, fn := range work {
			start := time.Now()
			fn()
			times[i] = append(times[i], time.Since(start))
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return float64(times[0][rounds/2]) / float64(times[1][rounds/2])
}

type filled struct {
	fixture
	group  link.Group
	middle link.Link
}

func fill(b *testing.B, cfg store.Config, n int) filled {
	g := filled{fixture: start(b, storetest.Open(b, cfg), nil)}
	g.group = must(g.CreateGroup(g.ctx, link.Group{Name: "scale"}, ""))
	for first := 0; first < n; first += 5000 {
		var drafts []link.Draft
		for i := first; i < min(first+5000, n); i++ {
			drafts = append(drafts, g.draft(i))
		}
		results := must(g.CreateBulk(g.ctx, Bulk{Group: g.group, Drafts: drafts, Commit: func(store.DB, []link.Result) error { return nil }}))
		if first <= n/2 {
			g.middle = results[min(n/2-first, len(results)-1)].Link
		}
	}
	return g
}

func (g filled) draft(i int) link.Draft {
	d := to(fmt.Sprint(strings.Repeat("shared/", 12), i))
	d.GroupID, d.Reuse = g.group.ID, true
	if i%10 == 0 {
		d.Clicks = int64(i % 97)
	}
	return d
}

func (g filled) list(filter linkdb.Filter, page linkdb.Page) {
	page.Limit = 50
	if got := len(must(linkdb.List(g.ctx, linkdb.GroupScope(g.cfg.Store, g.group), filter, page))); (got == 50) != (filter.Text == "") {
		g.Fatalf("a page had %d links", got)
	}
}
