package clicktest

import (
	crand "crypto/rand"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/testkit/geotest"
)

// Locations opens a location database that holds the records.
func Locations(tb testing.TB, records ...map[string]any) *geo.DB {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "city.mmdb")
	if err := os.WriteFile(path, geotest.File(records...), 0o600); err != nil {
		tb.Fatal(err)
	}
	db, err := geo.Open([]string{path}, slog.New(slog.DiscardHandler))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(db.Close)
	return db
}

// Cities opens a location database that spreads addresses evenly over n cities.
func Cities(tb testing.TB, n int) *geo.DB {
	tb.Helper()
	records := make([]map[string]any, n)
	for i := range records {
		records[i] = geotest.City([]string{"CN", "US", "DE"}[i%3], fmt.Sprint("Region ", i%33), fmt.Sprint("City ", i))
	}
	return Locations(tb, records...)
}

// Traffic is an endless run of made-up clicks, the same on every run: 2,000
// user agents, one in twenty a bot's, a referrer on one click in five, and one
// click in five from somebody who has just been here.
type Traffic struct {
	pick      func() int64
	first     link.Link
	at        time.Time
	step      time.Duration
	rand      *rand.Rand
	agents    [][]byte
	referrers [][]byte
	popular   *rand.Zipf
	segment   [16]byte
	sent      uint64
}

// A Spread returns a function that picks among n links, from zero.
type Spread func(r *rand.Rand, n int) func() int64

// Zipf gives a few links most of the clicks.
func Zipf(r *rand.Rand, n int) func() int64 {
	z := rand.NewZipf(r, 1.1, 1, uint64(n-1))
	const scatter = 7919 // popular links are not neighbours
	return func() int64 { return int64(z.Uint64()) * scatter % int64(n) }
}

// Even gives every link the same chance, as a text-message campaign does.
func Even(r *rand.Rand, n int) func() int64 { return func() int64 { return r.Int64N(int64(n)) } }

// Hot gives one link every click.
func Hot(*rand.Rand, int) func() int64 { return func() int64 { return 0 } }

// NewTraffic returns clicks on the n links from Site.ManyLinks, one every step
// from start.
func NewTraffic(first link.Link, n int, spread Spread, start time.Time, step time.Duration) *Traffic {
	r := rand.New(rand.NewPCG(1, 2))
	t := &Traffic{
		pick: spread(r, n), first: first, at: start, step: step, rand: r,
		popular: rand.NewZipf(r, 1.1, 10, 1999), segment: [16]byte([]byte(crand.Text())),
	}
	for i := range 2000 {
		t.agents = append(t.agents, userAgent(i))
		t.referrers = append(t.referrers, fmt.Appendf(nil, "https://www.site%d.example/", i%200))
	}
	return t
}

func userAgent(i int) []byte {
	if i%20 == 10 {
		return fmt.Appendf(nil, "Mozilla/5.0 (compatible; ExampleBot/%d.0; +https://bot.example/)", i)
	}
	return fmt.Appendf(nil, []string{
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_%d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Mobile Safari/537.36",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36 Edg/126.0.0.0",
		"Mozilla/5.0 (Linux; Android 14; V%dA Build/UP1A.231005.007; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 " +
			"Chrome/122.0.6261.120 Mobile Safari/537.36 XWEB/1220133 MMWEBSDK/20240404 MMWEBID/5307 " +
			"MicroMessenger/8.0.49.2600(0x28003133) WeChat/arm64 Weixin NetType/5G Language/zh_CN ABI/arm64",
	}[i%4], i)
}

// Next returns the next n clicks.
func (t *Traffic) Next(n int) []click.Batch {
	batch := click.Batch{Segment: t.segment, First: t.sent, Clicks: make([]click.Click, n)}
	for i := range batch.Clicks {
		c := &batch.Clicks[i]
		if i > 0 && t.rand.IntN(5) == 0 {
			*c = batch.Clicks[t.rand.IntN(i)]
		} else {
			ip := t.rand.Uint32()
			c.IP = netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)})
			c.GroupID, c.LinkID, c.UserAgent = t.first.GroupID, t.first.ID+t.pick(), t.agents[t.popular.Uint64()]
			if t.rand.IntN(5) == 0 {
				c.Referrer = t.referrers[t.popular.Uint64()]
			}
		}
		c.At, c.Outcome, t.at = t.at.UnixMilli(), click.Redirected, t.at.Add(t.step)
	}
	t.sent += uint64(n)
	return []click.Batch{batch}
}
