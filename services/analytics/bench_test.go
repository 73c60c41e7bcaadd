//go:build unix

package analytics

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// BenchmarkDrain stores a backlog of HOPLINE_BENCH_CLICKS clicks on 100,000
// links, or on a send's, and judges the suspects. Their addresses are random, so about
// one in twenty is in a cloud. In turn with each call, it inserts the same log rows and
// nothing else, 1,000 to a statement. Run it with -benchtime 1x.
func BenchmarkDrain(b *testing.B) {
	clicktest.EachEngine(b, func(b *testing.B, config func(testing.TB) store.Config) {
		b.Run("zipf", func(b *testing.B) { drain(b, config(b), clicktest.Zipf) })
		b.Run("hot", func(b *testing.B) { drain(b, config(b), clicktest.Hot) })
		b.Run("even", func(b *testing.B) { drain(b, config(b), clicktest.Even) })
		b.Run("send", func(b *testing.B) { drain(b, config(b), nil) })
	})
}

// drain takes no spread for a send, each of whose links is opened once, in no order.
func drain(b *testing.B, cfg store.Config, spread clicktest.Spread) {
	const call = 20_000
	calls := max(1, clicktest.Size(b, "HOPLINE_BENCH_CLICKS", 300_000)/call)
	site := clicktest.New(b, storetest.Open(b, cfg))
	group := site.Group(site.Workspace())
	links, first := 100_000, link.Link{GroupID: group.ID}
	var unopened []int
	if spread == nil {
		links, spread = calls*call, clicktest.Even
		first.ID, unopened = site.Send(group, campaign.Send{}, links), rand.New(rand.NewPCG(1, 2)).Perm(links)
	} else {
		first = site.ManyLinks(group, links)
	}
	traffic := clicktest.NewTraffic(first, links, spread, noon, time.Millisecond)
	w := newWriter(site, Config{Geo: clicktest.Cities(b, 350)})

	var writer, raw usage
	clicks := 0
	for b.Loop() {
		for range calls {
			batches := traffic.Next(call)
			for i := range batches[0].Clicks {
				c := &batches[0].Clicks[i]
				if c.Traits = browserTraits; unopened != nil {
					c.LinkID = first.ID + int64(unopened[(clicks+i)%links])
				}
			}
			writer.measure(func() {
				site.Must(w.Write(b.Context(), batches))
				site.Must(w.Judge(b.Context(), time.Now().Add(time.Minute)))
			})
			rows := bareRows(w, batches)
			raw.measure(func() {
				for chunk := range slices.Chunk(rows, 1000) {
					site.Must(clickdb.InsertRows(b.Context(), site.Store.Shard(group.Shard), chunk))
				}
			})
			clicks += call
		}
	}

	if head, err := clickdb.HeadOf(b.Context(), site.Store.Shard(group.Shard), clickdb.Scope{GroupID: group.ID}); err != nil || head.Logged != int64(clicks) {
		b.Fatalf("stored %+v of %d clicks: %v", head, clicks, err)
	}
	if findings := site.Findings(); len(findings) > 0 {
		b.Fatal(findings)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(clicks)/writer.wall.Seconds(), "clicks/s")
	b.ReportMetric(float64(clicks)/raw.wall.Seconds(), "raw-rows/s")
	b.ReportMetric(raw.wall.Seconds()/writer.wall.Seconds(), "x-raw")
	b.ReportMetric(float64(writer.cpu.Microseconds())/float64(clicks), "cpu-µs/click")
}

// bareRows returns the log rows of batches, for a group that does not exist.
func bareRows(w *Writer, batches []click.Batch) (rows []*clickdb.Row) {
	for _, clicks := range byGroup(batches) {
		arrivals := w.enrich(w.newEnricher(), []share{{home{rules: &verdict.Rules{Zone: time.UTC}}, clicks}})[0]
		for i := range arrivals {
			r := &arrivals[i]
			r.WorkspaceID, r.GroupID, r.Seq = 1000, r.GroupID+1000, r.Index
			rows = append(rows, &r.Row)
		}
	}
	return rows
}

// usage adds up elapsed time and this process's CPU time.
type usage struct{ wall, cpu time.Duration }

func (u *usage) measure(work func()) {
	start, startCPU := time.Now(), cpuTime()
	work()
	u.wall += time.Since(start)
	u.cpu += cpuTime() - startCPU
}

func cpuTime() time.Duration {
	var r syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &r) // fails only on a bad argument
	return time.Duration(r.Utime.Nano() + r.Stime.Nano())
}
