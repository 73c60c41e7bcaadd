package store_test

import (
	"flag"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

var (
	upgradeLinks  = flag.Int64("upgrade-links", 1_000_000, "how many links BenchmarkUpgrade migrates; each has ten clicks")
	upgradeOthers = flag.Int64("upgrade-others", 2, "how many of its 20 campaigns are outside the first workspace, so that their clicks are rewritten")
)

const (
	oldCampaigns = 20
	// Each link is opened once a day, and every fifth by a scanner on the last.
	oldDays      = 10
	oldChunkRows = 2000
	dayMillis    = 24 * 60 * 60 * 1000
)

// BenchmarkUpgrade times the program's upgrade of format 1, from its start until it is done,
// with one kill -9 among the links and one among the clicks. Run it with -benchtime 1x.
func BenchmarkUpgrade(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "hopline")
	if out, err := osexec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../hopline").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, engine := range []struct {
		name   string
		config func(testing.TB) store.Config
	}{{"sqlite", storetest.SQLite}, {"mysql", storetest.MySQL}} {
		b.Run(engine.name, func(b *testing.B) {
			for b.Loop() {
				timeUpgrade(b, binary, engine.config(b))
			}
		})
	}
}

func timeUpgrade(b *testing.B, binary string, cfg store.Config) {
	cfg.Shards, cfg.Version = 0, 1
	s, began := storetest.Open(b, cfg), time.Now()
	old := oldSends{links: max(*upgradeLinks/oldCampaigns/5, 1) * 5, start: began.UnixMilli() - (oldDays+1)*dayMillis}
	old.fill(b, s)
	b.ReportMetric(time.Since(began).Seconds(), "fill-s")

	args := []string{"serve", "creator", "--rpc-listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--mysql", strings.Join(cfg.MySQL, ",")}
	if cfg.MySQL == nil {
		args = []string{"serve", "--listen", "127.0.0.1:0", "--rpc-listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--data", cfg.Dir}
	}
	// runUntil kills the program once a query finds a row.
	runUntil := func(db store.DB, query string) {
		cmd := osexec.CommandContext(b.Context(), binary, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = b.TempDir(), []string{}, os.Stderr
		must(b, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for found := 0; db.Get(b.Context(), &found, query) != nil; { // its table or column may not exist yet
			select {
			case err := <-ended:
				b.Fatalf("the program ended by itself: %v", err)
			case <-time.After(10 * time.Millisecond):
			}
		}
		must(b, cmd.Process.Kill())
		<-ended
	}
	const done = "SELECT 1 FROM $.installation WHERE ready = 2"
	began = time.Now()
	for _, query := range []string{
		"SELECT 1 FROM $.links WHERE group_id = 1 AND id = 1 AND workspace_id <> 0",
		"SELECT 1 FROM $.link_counts WHERE group_id = 1 AND link_id = 5 AND scanner_clicks > 0",
	} {
		if runUntil(old.shard(s, 1), query); s.Control().Get(b.Context(), new(int), done) == nil {
			b.Fatal("the upgrade was over before it was killed; use more links")
		}
	}
	runUntil(s.Control(), done)
	b.ReportMetric(time.Since(began).Seconds(), "upgrade-s")
	b.ReportMetric(0, "ns/op")
	old.check(b, s)
}

// oldSends is campaigns of format 1. Each has the id of its group, from 1.
type oldSends struct {
	links int64 // of each
	start int64 // of the first day of clicks
}

func (oldSends) shard(s *store.Store, id int64) store.DB { return s.Shard(int(id) % len(s.Shards())) }

func (oldSends) workspace(id int64) int64 {
	if id > oldCampaigns-*upgradeOthers {
		return 2
	}
	return 1
}

func (o oldSends) fill(b *testing.B, s *store.Store) {
	exec(b, s.Control(), "INSERT INTO $.workspaces VALUES (1, 'First', 1, 1), (2, 'Second', ?, 1)", oldCampaigns)
	var fills errgroup.Group
	fills.SetLimit(min(len(s.Shards()), 4))
	for id := int64(1); id <= oldCampaigns; id++ {
		db := o.shard(s, id)
		exec(b, s.Control(), "INSERT INTO $.link_groups VALUES (?, ?, ?, 'Send', 'random', 7, 0, 1)", id, o.workspace(id), db.Index)
		fills.Go(func() error {
			if err := o.fillLinks(b, db, id); err != nil {
				return err
			}
			return o.fillClicks(b, db, id)
		})
	}
	must(b, fills.Wait())
}

// fillLinks numbers each campaign's links from 1.
func (o oldSends) fillLinks(b *testing.B, db store.DB, id int64) error {
	var counts, chunks, outcomes []any
	for seq := int64(0); seq*oldChunkRows < o.links; seq++ {
		var rows []sheet.Row
		var made []campaign.Outcome
		for n := seq*oldChunkRows + 1; n <= min(o.links, (seq+1)*oldChunkRows); n++ {
			rows = append(rows, sheet.Row{Number: n + 1, Cells: []string{fmt.Sprint("顾客", n), fmt.Sprint(13800000000 + id*o.links + n)}})
			made = append(made, campaign.Outcome{Links: []campaign.Made{{ID: n, DomainID: 1, Code: fmt.Sprint(id, "x", n)}}})
			scanners := 1 - min(n%5, 1)
			counts = append(counts, id, n, oldDays-scanners, scanners)
		}
		chunks, outcomes = append(chunks, id, id, seq, campaign.EncodeRows(rows)), append(outcomes, id, id, seq, campaign.EncodeOutcomes(made))
	}
	for _, table := range []struct {
		name, columns string
		values        []any
	}{
		{"link_counts", "group_id, link_id, clicks, bot_clicks", counts},
		{"job_chunks", "group_id, job_id, seq, cells", chunks},
		{"job_outcomes", "group_id, job_id, seq, outcomes", outcomes},
	} {
		if _, err := db.Insert(b.Context(), table.name, table.columns, table.values, ""); err != nil {
			return err
		}
	}
	if _, err := db.Exec(b.Context(), "INSERT INTO $.jobs VALUES (?, ?, ?, 'campaign', 'done', 0, 0, 0, ?, ?, 0, 0, 0, 0, 1, ?, ?, 0, 'Send', '', '{}')",
		id, id, o.workspace(id), o.links, o.links, o.start, o.start); err != nil {
		return err
	}
	_, err := db.Exec(b.Context(), `INSERT INTO $.links SELECT group_id, link_id, 1, CONCAT(group_id, 'x', link_id), '', 0, 0, 0, 0, 0, 0, 0, 1, ?, 1, 0,
		CONCAT('https://shop.example.com/spring/offer?utm_source=sms&utm_campaign=spring&u=', 13800000000 + link_id), '', ''
		FROM $.link_counts WHERE group_id = ? ORDER BY link_id`, o.start, id)
	return err
}

func (o oldSends) fillClicks(b *testing.B, db store.DB, id int64) error {
	step, leaves := dayMillis/(o.links+1), tally.Leaves{}
	for day := range int64(oldDays) {
		from, last := o.start+day*dayMillis, day == oldDays-1
		_, err := db.Exec(b.Context(), `INSERT INTO $.click_log SELECT group_id, ? + link_id * ?, ? + link_id, link_id, 1, 0, 0, 0, link_id * 7919000000001,
			CASE WHEN ? AND bot_clicks > 0 THEN 'scanner' ELSE '' END, 'CN', 'Guangdong', 'Shenzhen', 'WeChat', 'Android', 'phone', '', ?, '', ?
			FROM $.link_counts`+db.UsePrimaryKey("link_counts")+` WHERE group_id = ? ORDER BY link_id`,
			from, step, day*o.links, last, []byte{203, 0, 113, 0}, "\x01 14; V2309A) \x02116.0 \x03 MicroMessenger/8.0.49", id)
		if err != nil {
			return err
		}
		counts := map[tally.Bucket]tally.Count{}
		for n := int64(1); n <= o.links; n++ {
			bucket, count := tally.BucketOf(from+n*step), tally.Count{Clicks: 1}
			if last && n%5 == 0 {
				count = tally.Count{Bots: 1}
			}
			count.Add(counts[bucket])
			counts[bucket] = count
		}
		for bucket, count := range counts {
			var leaf tally.Builder
			leaf.AddTime(bucket, count)
			leaves.Add(bucket, leaf.Tally())
		}
	}
	var nodes []any
	growth := tally.Grow(-1, leaves)
	for range tally.Levels {
		growth.Step(func(tally.Node) tally.Tally { return nil }, func(n tally.Node, t tally.Tally) { nodes = append(nodes, id, int64(n), []byte(t)) })
	}
	if _, err := db.Insert(b.Context(), "click_tallies", "group_id, node, tally", nodes, ""); err != nil {
		return err
	}
	_, err := db.Exec(b.Context(), "INSERT INTO $.click_groups (group_id, seq, last_at, newest) VALUES (?, ?, ?, ?)",
		id, oldDays*o.links, o.start+(oldDays-1)*dayMillis+o.links*step, int64(growth.Newest()))
	return err
}

func (o oldSends) check(b *testing.B, s *store.Store) {
	for id := int64(1); id <= oldCampaigns; id++ {
		var got struct{ Links, Recipients, Clicks, Scanners int64 }
		must(b, o.shard(s, id).Get(b.Context(), &got, `SELECT SUM(l.host = '.shop.example.com' AND l.workspace_id = c.workspace_id) AS links,
			SUM(c.job_id = c.group_id) AS recipients, SUM(c.clicks) AS clicks, SUM(c.scanner_clicks) AS scanners
			FROM $.link_counts c JOIN $.links l ON l.group_id = c.group_id AND l.id = c.link_id WHERE c.group_id = ? AND c.workspace_id + 0 = ?`, id, o.workspace(id)))
		if got.Links != o.links || got.Recipients != o.links || got.Scanners != o.links/5 || got.Clicks != oldDays*o.links-o.links/5 {
			b.Errorf("campaign %d of %d links has %+v", id, o.links, got)
		}
	}
	// This holds the log's rows and their workspaces, and each workspace's totals, to those counters.
	for _, shard := range s.Shards() {
		must(b, shard.Snapshot(b.Context(), func(tx store.DB) error {
			findings, err := clickdb.Verify(b.Context(), tx)
			if len(findings) > 0 {
				b.Errorf("%s: %q", shard, findings)
			}
			return err
		}))
	}
}
