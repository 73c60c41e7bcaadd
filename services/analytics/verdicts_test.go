package analytics

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
)

// checkAgreement recounts a group's log, whose clicks are of one day, and compares
// the first visits, the totals and the counters with that.
func checkAgreement(t *testing.T, site *clicktest.Site, g link.Group) {
	t.Helper()
	log, db := site.Log(g), site.Store.Shard(g.Shard)
	slices.SortFunc(log, func(x, y clickdb.Row) int { return cmp.Compare(x.Seq, y.Seq) })
	var recount tally.Builder
	counters, seen := map[int64]clickdb.Counters{}, map[[2]int64]bool{}
	for _, r := range log {
		c, count, firsts := counters[r.LinkID], tally.Count{Bots: 1}, clickdb.Firsts(0)
		if r.IsClick() {
			count = tally.Count{Clicks: 1, Visitors: int64(r.Firsts / clickdb.FirstInGroup)}
			c.FirstClick, c.LastClick = min(cmp.Or(c.FirstClick, r.At), r.At), max(c.LastClick, r.At)
			for flag, key := range map[clickdb.Firsts][2]int64{clickdb.FirstInGroup: {r.Visitor}, clickdb.FirstOnLink: {r.Visitor, r.LinkID}} {
				if !seen[key] {
					seen[key], firsts = true, firsts|flag
				}
			}
		}
		if r.Firsts != firsts {
			t.Errorf("%+v should have the firsts %d", r, firsts)
		}
		c.LinkID, c.Clicks, c.Bots = r.LinkID, c.Clicks+count.Clicks, c.Bots+count.Bots
		counters[r.LinkID] = c
		recount.AddTime(tally.BucketOf(r.At), count)
		r.Count(&recount, count)
	}
	for id, want := range counters {
		if got := site.Counters(g, id); got != want {
			t.Errorf("the counters are %+v, and the log has %+v", got, want)
		}
	}
	head, err := clickdb.HeadOf(t.Context(), db, clickdb.Scope{GroupID: g.ID})
	site.Must(err)
	totals, err := clickdb.TotalsOf(t.Context(), db, head, 0, clickdb.AllTime())
	site.Must(err)
	if got, want := tally.Sum(totals.Parts...), recount.Tally(); !bytes.Equal(got, want) {
		t.Errorf("the totals, of %+v, differ from the log, of %+v", got.Total(), want.Total())
	}
	if findings := site.Findings(); len(findings) > 0 {
		t.Error(findings)
	}
}

func TestVerdictsAreCorrectedEverywhere(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		m, w, ctx := newMailing(site, 1, sendOf("stop", "", "offer", "stop"), 4), newWriter(site, Config{}), t.Context()
		db, group := site.Store.Shard(m.group.Shard), clickdb.Scope{WorkspaceID: m.group.WorkspaceID, GroupID: m.group.ID}
		rules, sent := &verdict.Rules{Zone: time.UTC}, uint64(0)
		write := func() {
			site.Must(w.Write(ctx, []click.Batch{{First: sent, Clicks: m.clicks}}))
			sent, m.clicks = sent+uint64(len(m.clicks)), nil
			m.pause(500, 500)
		}
		judge := func() { site.Must(w.Judge(ctx, time.Now().Add(time.Minute))) }
		prove := func(c click.Click) {
			site.Must(db.Tx(ctx, func(tx store.DB) error {
				return clickdb.Prove(ctx, tx, group, time.UTC, []clickdb.Proof{{LinkID: c.LinkID, Nonce: c.Nonce, At: c.At}})
			}))
		}
		expect := func(when string, row int, want string) {
			t.Helper()
			var got []string
			for _, r := range slices.Backward(site.Log(m.group)) {
				if (r.LinkID-m.first)/2 == int64(row) {
					got = append(got, cmp.Or(r.BotReason, "person")+":"+strings.Join(r.Signals.Names(), "+"))
				}
			}
			if strings.Join(got, " ") != want {
				t.Fatalf("%s: got %q, want %q", when, got, want)
			}
			checkAgreement(t, site, m.group)
		}

		office := m.person(homeNet)
		m.get(office, 0)
		write()
		m.get(office, 1)
		write()
		m.row = 1
		m.get(office, 0) // a colleague, who becomes the visitor's first
		write()
		site.Must(w.Judge(ctx, time.Now()))
		expect("before the opt-out is due", 0, "person:")
		m.at = m.at.Add(24 * time.Hour / 4) // closes the leaf of the clicks so far
		m.get(office, 0)
		write()
		judge()
		expect("after a burst", 0, "scanner:burst scanner:burst")
		site.Must(clickdb.Overrule(ctx, db, group, rules, []int64{m.linkID(0, 0), m.linkID(0, 1)}, true))
		expect("overruled", 0, "person:burst+overruled person:burst+overruled")
		site.Must(clickdb.Overrule(ctx, db, group, rules, []int64{m.linkID(0, 0), m.linkID(0, 1)}, false))
		expect("taken back", 0, "scanner:burst scanner:burst")

		m.row = 2
		stale := client{m.addressIn(amazonNet), oldExplorer, browserTraits}
		m.get(stale, 0).Nonce = 1 << 63
		prove(m.clicks[0])
		m.pause(100, 100)
		m.get(stale, 0).Nonce = 7
		later := m.clicks[1]
		write()
		judge()
		expect("converted before it arrived", 2, "person:network+stale_browser+converted scanner:network+stale_browser")
		network := site.Log(m.group)[0].Network
		rules.Networks = []string{network}
		site.Must(clickdb.ReviewNetwork(ctx, db, group.WorkspaceID, rules, network))
		expect("trusted", 2, "person:network+stale_browser+converted+trusted_network person:network+stale_browser+trusted_network")
		rules.Networks = nil
		site.Must(clickdb.ReviewNetwork(ctx, db, group.WorkspaceID, rules, network))
		prove(later)
		expect("converted afterwards", 2, "person:network+stale_browser+converted person:network+stale_browser+converted")

		m.row = 3
		m.get(stale, 0).Referrer = []byte("https://mail.example/inbox/ann")
		write()
		site.Must(db.Tx(ctx, func(tx store.DB) error { return clickdb.Anonymize(ctx, tx, m.group.ID, []int64{m.linkID(3, 0)}) }))
		judge()
		expect("erased while it waited", 3, "scanner:network+stale_browser")
		if r := site.Log(m.group)[0]; r.IP.IsValid() || r.UserAgent+r.Referrer != "" || r.ReferrerHost != "mail.example" {
			t.Errorf("erased, it is %+v", r)
		}
	})
}

func TestACorrectionReachesABusyLinksOwnTotals(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		m, w := newMailing(site, 1, sendOf("", "", "offer"), 1), newWriter(site, Config{})
		for range clickdb.BusyClicks {
			m.get(client{m.site(amazonNet), oldExplorer, browserTraits}, 0)
		}
		site.Must(w.Write(t.Context(), []click.Batch{{Clicks: m.clicks}}))
		db, group := site.Store.Shard(m.group.Shard), clickdb.Scope{WorkspaceID: m.group.WorkspaceID, GroupID: m.group.ID}
		site.Must(clickdb.Overrule(t.Context(), db, group, &verdict.Rules{Zone: time.UTC}, []int64{m.first}, true))
		head, err := clickdb.HeadOf(t.Context(), db, group)
		site.Must(err)
		totals, err := clickdb.TotalsOf(t.Context(), db, head, m.first, clickdb.AllTime())
		site.Must(err)
		if want := (tally.Count{Clicks: clickdb.BusyClicks, Visitors: 2}); head.Trees != 1 || totals.Count() != want {
			t.Errorf("with %d trees the link has %+v, want %+v", head.Trees, totals.Count(), want)
		}
		checkAgreement(t, site, m.group)
	})
}

func TestSuspectsAreJudgedWhenTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		m, w := newMailing(site, 1, sendOf("stop", "", "offer", "stop"), 1), newWriter(site, Config{})
		m.get(m.person(homeNet), 1)
		site.Must(w.Write(t.Context(), []click.Batch{{Clicks: m.clicks}}))
		moved, err := site.Store.Shard(m.group.Shard).Exec(t.Context(), "UPDATE $.click_suspects SET id = id + ?", time.Hour.Milliseconds()<<16)
		site.Must(err)
		site.Must(w.Judge(t.Context(), time.Now()))
		if logged := len(site.Log(m.group)); moved != 1 || logged != 1 {
			t.Errorf("of %d suspects, %d are in the log; want the one opt-out", moved, logged)
		}
	})
}

func TestAVisitorWithManyLinksKeepsOneFirstVisitThroughCorrections(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		const rows, scanned = 1300, 600
		m, w := newMailing(site, 1, sendOf("stop", "", "offer", "stop"), rows), newWriter(site, Config{})
		carrier := client{m.site(carrierNet), iPhone(1), browserTraits}
		for i, count := range []int{rows, scanned} {
			for m.row, m.at = 0, sentAt; m.row < count; m.row++ {
				m.get(carrier, i)
				m.pause(10, 10)
			}
			site.Must(w.Write(t.Context(), []click.Batch{{First: uint64(i * rows), Clicks: m.clicks}}))
			site.Must(w.Judge(t.Context(), time.Now().Add(time.Minute)))
			m.clicks = nil
		}
		if people := slices.DeleteFunc(site.Log(m.group), func(r clickdb.Row) bool { return !r.IsClick() }); len(people) != rows-scanned {
			t.Errorf("%d clicks are people's, want %d", len(people), rows-scanned)
		}
		checkAgreement(t, site, m.group)
	})
}
