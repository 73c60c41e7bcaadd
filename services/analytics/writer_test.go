package analytics

import (
	"bytes"
	"context"
	"log/slog"
	"math"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/geotest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const browser = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36"

var noon = time.Date(2025, 3, 20, 12, 0, 0, 0, time.UTC)

func newWriter(site *clicktest.Site, cfg Config) *Writer {
	cfg.Store, cfg.Directory, cfg.Log = site.Store, site.Directory, slog.New(slog.DiscardHandler)
	return NewWriter(cfg)
}

func sqliteSite(t *testing.T) *clicktest.Site {
	return clicktest.New(t, storetest.Open(t, storetest.SQLite(t)))
}

// open is a person's click on l, changed by edits.
func open(l link.Link, edits ...func(*click.Click)) click.Click {
	c := click.Click{
		At: noon.UnixMilli(), GroupID: l.GroupID, LinkID: l.ID, Outcome: click.Redirected,
		IP: netip.MustParseAddr("203.0.113.9"), UserAgent: []byte(browser),
	}
	for _, edit := range edits {
		edit(&c)
	}
	return c
}

func at(t time.Time) func(*click.Click) { return func(c *click.Click) { c.At = t.UnixMilli() } }

func from(ip string) func(*click.Click) {
	return func(c *click.Click) { c.IP = netip.MustParseAddr(ip) }
}

// logged writes clicks on a new link, and returns their rows in the same order.
func logged(t *testing.T, site *clicktest.Site, cfg Config, edits ...func(*click.Click)) ([]clickdb.Row, clickdb.Counters) {
	t.Helper()
	group := site.Group(site.Workspace())
	l := site.Links(group, 1)[0]
	var batch click.Batch
	for _, edit := range edits {
		batch.Clicks = append(batch.Clicks, open(l, edit))
	}
	site.Must(newWriter(site, cfg).Write(t.Context(), []click.Batch{batch}))
	rows := site.Log(group)
	if len(rows) != len(edits) {
		t.Fatalf("the log has %d rows, want %d", len(rows), len(edits))
	}
	slices.SortFunc(rows, func(a, b clickdb.Row) int { return int(a.Seq - b.Seq) })
	return rows, site.Counters(group, l.ID)
}

func TestConsumersRacingOnTheSameBatches(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		actor := site.Workspace()
		groups := []link.Group{site.Group(actor), site.Group(actor), site.Group(actor)}
		var links []link.Link
		for _, g := range groups {
			links = append(links, site.Links(g, 1)...)
		}
		const each = clickdb.BusyClicks + 100
		segments := make([][]click.Click, 2)
		for i := range each * len(links) {
			segments[i%2] = append(segments[i%2], open(links[i%len(links)], at(noon.Add(time.Duration(i)*time.Second))))
		}

		var wg sync.WaitGroup
		for consumer, size := range []int{130, 400, 400, 700} {
			wg.Go(func() {
				w := newWriter(site, Config{TransactionClicks: 300})
				for first := 0; first < len(segments[0]); first += size {
					var batches []click.Batch
					for s := range segments {
						s = (s + consumer) % 2
						clicks := segments[s][first:min(first+size, len(segments[s]))]
						batches = append(batches, click.Batch{Segment: [16]byte{byte(s)}, First: uint64(first), Clicks: clicks})
					}
					if err := w.Write(t.Context(), batches); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()

		for i, l := range links {
			first := noon.Add(time.Duration(i) * time.Second)
			want := clickdb.Counters{LinkID: l.ID, Clicks: each, FirstClick: first.UnixMilli(), LastClick: first.Add(3 * (each - 1) * time.Second).UnixMilli()}
			if got, rows := site.Counters(groups[i], l.ID), len(site.Log(groups[i])); got != want || rows != each {
				t.Errorf("%d rows and %+v, want %+v", rows, got, want)
			}
		}
		if findings := site.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
	})
}

func TestOneCallMayRepeatAndReorderBatches(t *testing.T) {
	site := sqliteSite(t)
	group := site.Group(site.Workspace())
	clicks := slices.Repeat([]click.Click{open(site.Links(group, 1)[0])}, 10)
	w := newWriter(site, Config{})
	site.Must(w.Write(t.Context(), []click.Batch{{First: 6, Clicks: clicks[6:]}, {Clicks: clicks[:8]}, {Clicks: clicks[:3]}, {}}))
	if rows, repeated := len(site.Log(group)), testutil.ToFloat64(w.repeated); rows != 10 || repeated != 5 {
		t.Errorf("%d rows and %v repeats, want 10 and 5", rows, repeated)
	}
}

func TestFailedWriteLeavesNothingHalfDone(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		group := site.Group(site.Workspace())
		l, db := site.Links(group, 1)[0], site.Store.Shard(group.Shard)
		w, batches := newWriter(site, Config{}), []click.Batch{{Clicks: []click.Click{open(l), open(l)}}}
		rename := func(from, to string) {
			_, err := db.Exec(context.Background(), "ALTER TABLE $."+from+" RENAME TO $."+to)
			site.Must(err)
		}

		rename("click_tallies", "away")
		if err := w.Write(t.Context(), batches); err == nil {
			t.Fatal("no error, though the last step cannot have worked")
		}
		rename("away", "click_tallies")
		site.Must(w.Write(t.Context(), batches))

		if rows, c := site.Log(group), site.Counters(group, l.ID); len(rows) != 2 || c.Clicks != 2 || rows[1].Firsts == 0 {
			t.Errorf("after a retry: %+v, %+v", c, rows)
		}
	})
}

func TestUnknownLinksAndGroupsBlockNothing(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		group := site.Group(site.Workspace())
		l, w := site.Links(group, 1)[0], newWriter(site, Config{})
		site.Must(w.Write(t.Context(), []click.Batch{{Clicks: []click.Click{
			open(link.Link{GroupID: 999, ID: l.ID}), open(link.Link{GroupID: -1}), open(link.Link{}),
			open(link.Link{GroupID: group.ID, ID: l.ID + 1}), open(link.Link{GroupID: group.ID}), open(l),
		}}}))
		groups, links := testutil.ToFloat64(w.orphaned.WithLabelValues("group")), testutil.ToFloat64(w.orphaned.WithLabelValues("link"))
		if rows := len(site.Log(group)); rows != 1 || groups != 3 || links != 2 {
			t.Errorf("%d rows, %v unknown groups and %v unknown links; want 1, 3 and 2", rows, groups, links)
		}
		if next := site.Links(group, 1)[0]; site.Counters(group, next.ID).Clicks != 0 {
			t.Error("a new link inherited a click")
		}
	})
}

func TestOnlyPeopleWhoWereSentOnCount(t *testing.T) {
	rows, counters := logged(t, sqliteSite(t), Config{},
		func(*click.Click) {},
		func(c *click.Click) { c.Head = true },
		func(c *click.Click) { c.Prefetch = true },
		func(c *click.Click) { c.UserAgent = []byte("curl/8.8.0") },
		func(c *click.Click) { c.Outcome, c.UserAgent = click.Previewed, []byte("WhatsApp/2.24") },
		func(c *click.Click) { c.Outcome = click.Previewed },
		func(c *click.Click) { c.Outcome = click.Fallback },
		func(c *click.Click) { c.Outcome, c.Head = click.Expired, true },
	)
	for i, want := range []string{"", "head_request", "prefetch", "http_library", "link_preview", "link_preview", "", "head_request"} {
		if rows[i].BotReason != want {
			t.Errorf("request %d has the reason %q, want %q", i, rows[i].BotReason, want)
		}
	}
	if counters.Clicks != 1 || counters.Bots != 5 {
		t.Errorf("got %+v, want 1 click and 5 by bots", counters)
	}
}

func TestOddClicksAreCleanedAndStored(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		var edits []func(*click.Click)
		for _, header := range []string{
			"", "\xff\xfe\x00", "a\x01b\r\nc", "'); DROP TABLE click_log; -- ? $.", "https://" + strings.Repeat("长", 30_000),
			strings.Repeat("\xc3", 5000), "https://" + strings.Repeat("İ", 126), browser + "😀",
		} {
			edits = append(edits, func(c *click.Click) {
				c.UserAgent, c.Referrer, c.Country = []byte(header), []byte(header), []byte(header)
			})
		}
		rows, _ := logged(t, site, Config{}, append(edits,
			func(c *click.Click) { c.At, c.IP = math.MinInt64, netip.Addr{} },
			func(c *click.Click) { c.At, c.Rule, c.Variant = math.MaxInt64, math.MaxInt, -1 },
			func(c *click.Click) { c.Outcome = 255 },
			from("fe80::1%eth0"),
		)...)
		for _, r := range rows {
			if text := r.UserAgent + r.Referrer + r.ReferrerHost; !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
				t.Errorf("stored %q", text)
			}
		}
		if rows[2].UserAgent != "a b  c" || rows[7].UserAgent != browser+"😀" {
			t.Errorf("got back %q and %q", rows[2].UserAgent, rows[7].UserAgent)
		}
		if findings := site.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
	})
}

func TestAddressModes(t *testing.T) {
	site := sqliteSite(t)
	for mode, want := range map[click.AddressMode][3]string{
		"":                {"203.0.113.0", "203.0.113.0", "2001:db8:1::"},
		click.FullAddress: {"203.0.113.9", "203.0.113.10", "2001:db8:1:2::3"},
		click.NoAddress:   {"invalid IP", "invalid IP", "invalid IP"},
	} {
		rows, _ := logged(t, site, Config{Addresses: mode}, from("203.0.113.9"), from("::ffff:203.0.113.10"), from("2001:db8:1:2::3"))
		for i, r := range rows {
			if r.IP.String() != want[i] || r.Firsts == 0 {
				t.Errorf("mode %q stored %s with firsts %d, want %s and a new visitor", mode, r.IP, r.Firsts, want[i])
			}
		}
	}
}

func TestAVisitorCountsOnceADay(t *testing.T) {
	site := sqliteSite(t)
	for zone, want := range map[*time.Location][]bool{
		nil:                           {true, false, true, true, true, false},
		time.FixedZone("+08", 8*3600): {true, true, false, true, true, false},
	} {
		site.Directory.SetDefaultZone(zone)
		rows, _ := logged(t, site, Config{},
			at(noon), at(noon.Add(5*time.Hour)), at(noon.Add(13*time.Hour)),
			func(c *click.Click) { c.UserAgent = []byte(browser + " Quark/7.0") },
			from("2001:db8::1"), from("2001:db8::2"),
		)
		for i, r := range rows {
			if (r.Firsts != 0) != want[i] {
				t.Errorf("zone %v: click %d has firsts %d, want a new visitor: %t", zone, i, r.Firsts, want[i])
			}
		}
		if rows[0].Visitor == rows[2].Visitor {
			t.Error("a visitor can be followed from one day to the next")
		}
	}
}

func TestLocation(t *testing.T) {
	site, hangzhou := sqliteSite(t), geo.Place{Country: "CN", Region: "Zhejiang", City: "Hangzhou"}
	for db, want := range map[*geo.DB][]geo.Place{
		clicktest.Locations(t, geotest.City("CN", "Zhejiang", "Hangzhou")): {hangzhou, hangzhou, {Country: "SG"}, hangzhou},
		nil: {{}, {Country: "CN"}, {Country: "SG"}, {}},
	} {
		var edits []func(*click.Click)
		for _, header := range []string{"", "cn", "SG", "XX"} {
			edits = append(edits, func(c *click.Click) { c.Country = []byte(header) })
		}
		rows, _ := logged(t, site, Config{Geo: db}, edits...)
		for i, r := range rows {
			if got := (geo.Place{Country: r.Country, Region: r.Region, City: r.City}); got != want[i] {
				t.Errorf("click %d is from %+v, want %+v", i, got, want[i])
			}
		}
	}
}

func TestReferrerHost(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://News.Example.com/a?b=c":       "news.example.com",
		"https://user:pw@example.com.:8443#x":  "example.com",
		"https://example.com?next=http://a@b/": "example.com",
		"android-app://com.google.android.gm/": "com.google.android.gm",
		"http://[2001:db8::1]:80/":             "2001:db8::1",
		"https://<script>/":                    "",
		"example":                              "",
	} {
		if got := referrerHost(referrer); got != want {
			t.Errorf("referrerHost(%q) = %q, want %q", referrer, got, want)
		}
	}
}

func FuzzCleanHeader(f *testing.F) {
	f.Add([]byte("https://[::1%x]/\xff\x00"))
	f.Add(bytes.Repeat([]byte("长"), 30))
	f.Fuzz(func(t *testing.T, header []byte) {
		const limit = 40
		text := cleanText(string(header), limit)
		if len(text) > limit || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Errorf("cleaned to %q", text)
		}
		if host := referrerHost(text); strings.ContainsAny(host, "/@<> ") {
			t.Errorf("the host is %q", host)
		}
	})
}

func TestExpirerKeepsRecentRowsAndAllCounts(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		group := site.Group(site.Workspace())
		l := site.Links(group, 1)[0]
		clicks := append(slices.Repeat([]click.Click{open(l)}, 1200), open(l, at(noon.AddDate(0, 0, 30))))
		w := newWriter(site, Config{})
		site.Must(w.Write(t.Context(), []click.Batch{{Clicks: clicks}}))

		for _, sweep := range []struct {
			retention time.Duration
			rows      int
		}{{0, 1201}, {DefaultRetention, 1201}, {10 * 24 * time.Hour, 1}} {
			site.Must(NewExpirer(ExpirerConfig{Store: site.Store, Retention: sweep.retention}).Sweep(t.Context(), noon.AddDate(0, 0, 31)))
			site.Must(w.Write(t.Context(), []click.Batch{{Clicks: clicks}}))
			var visitors int
			site.Must(site.Store.Shard(group.Shard).Get(t.Context(), &visitors, "SELECT COUNT(*) FROM $.click_visitors"))
			if rows, c := len(site.Log(group)), site.Counters(group, l.ID); rows != sweep.rows || c.Clicks != 1201 || visitors != 1 {
				t.Errorf("retention %v left %d rows, %d clicks and %d visitors", sweep.retention, rows, c.Clicks, visitors)
			}
		}
		if findings := site.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
	})
}
