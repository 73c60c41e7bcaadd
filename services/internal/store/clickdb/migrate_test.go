package clickdb_test

import (
	"fmt"
	"maps"
	"strconv"
	"testing"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// oldClicks is some clicks of format 1 that took the same position in both lists.
type oldClicks struct{ at, position, n int64 }

// The link's first rule and variant are removed at edited, and still served in
// that millisecond. Its log has expired before noon.
var (
	edited  = noon + 5*minute
	oldPast = []oldClicks{
		{noon - 9*day, 1, 60}, {noon - 9*day, 2, 10}, {edited - 1, 1, 25}, {edited - 1, 2, 5},
		{edited, 1, 7}, {edited + 1, 1, 3}, {noon + day, 1, 100},
	}
)

func oldSettings(names ...string) string {
	var rules, variants string
	for _, name := range names {
		rules += fmt.Sprintf(`,{"when":{"app":["%s"]},"url":"https://%[1]s.example/"}`, name)
		variants += fmt.Sprintf(`,{"url":"https://%s.example/","weight":1}`, name)
	}
	return `{"rules":[` + rules[1:] + `],"variants":[` + variants[1:] + `]}`
}

// fillOld gives workspace 7 two groups in one shard, each with that one link. Only
// the first group's link has a tree.
func fillOld(t *testing.T, s *store.Store) {
	insert := func(db store.DB, table, columns string, values ...any) {
		if _, err := db.Insert(t.Context(), table, columns, values, ""); err != nil {
			t.Fatal(err)
		}
	}
	db := s.Shard(0)
	for _, id := range []int64{1, 3} {
		insert(s.Control(), "link_groups", "id, workspace_id, shard, name, code_strategy, code_length, archived, created_at", id, 7, 0, "G", "random", 7, 0, 1)
		insert(db, "links", "group_id, id, domain_id, code, spelling, life, blocked, disabled, starts_at, expires_at, max_clicks, uses, "+
			"version, created_at, created_by, updated_at, url, title, extra",
			id, id, 1, fmt.Sprint("c", id), "", 0, 0, 0, 0, 0, 0, 0, 2, 1, 0, edited, "https://example.com/", "", oldSettings("b"))
		insert(db, "link_history", "group_id, link_id, version, changed_at, changed_by, action, rewrite_id, settings",
			id, id, 1, edited, 0, "edit", 0, oldSettings("a", "b"))

		var seq int64
		var rows []any
		leaves := tally.Leaves{}
		for _, c := range oldPast {
			var b tally.Builder
			b.AddTime(tally.BucketOf(c.at), tally.Count{Clicks: c.n})
			b.Add(tally.Rule, fmt.Sprint(c.position), tally.Count{Clicks: c.n})
			b.Add(tally.Variant, fmt.Sprint(c.position), tally.Count{Clicks: c.n})
			leaves.Add(tally.BucketOf(c.at), b.Tally())
			for range c.n {
				if seq++; c.at >= noon {
					rows = append(rows, id, c.at, seq, id, 1, 0, c.position, c.position, 0, "", "", "", "", "", "", "", "", []byte{}, "", "")
				}
			}
		}
		insert(db, "click_log", "group_id, at, seq, link_id, outcome, firsts, rule, variant, visitor, bot_reason, "+
			"country, region, city, browser, os, device, referrer_host, ip, referrer, user_agent", rows...)
		insert(db, "link_counts", "group_id, link_id, clicks, first_click, last_click", id, id, seq, noon-9*day, noon+day)

		growth := tally.Grow(-1, leaves)
		for range tally.Levels {
			growth.Step(func(tally.Node) tally.Tally { return nil }, func(n tally.Node, t tally.Tally) {
				if insert(db, "click_tallies", "group_id, node, tally", id, int64(n), []byte(t)); id == 1 {
					insert(db, "click_tallies", "group_id, node, tally", id, 1<<32|int64(n), []byte(t))
				}
			})
		}
		insert(db, "click_groups", "group_id, seq, last_at, newest, trees, expired_before", id, seq, noon+day, int64(growth.Newest()), 1, noon)
		if id == 1 {
			insert(db, "click_trees", "group_id, link_id, tree, newest", id, id, 1, int64(growth.Newest()))
		}
	}
}

// The one that is left has its position as its id, and the removed one the next free id.
const kept, removed = 1, 3

// wantChoices checks the clicks of the rules and of the variants of a link of fillOld, by id.
func (f fixture) wantChoices(id int64, want map[int]int64) {
	f.t.Helper()
	for _, d := range []tally.Dimension{tally.Rule, tally.Variant} {
		got := map[int]int64{}
		for value, count := range f.totals(clickdb.Scope{GroupID: id, LinkID: id}, clickdb.AllTime()).Values(d) {
			n, _ := strconv.Atoi(string(value))
			got[n] = count.Clicks
		}
		if !maps.Equal(got, want) {
			f.t.Errorf("link %d has %v in dimension %d, want %v", id, got, d, want)
		}
	}
}

func TestClicksOfFormat1AreMigrated(t *testing.T) {
	storetest.EachOld(t, fillOld, func(t *testing.T, s *store.Store) {
		f := fixture{clicktest.New(t, s), t}
		f.wantChoices(1, map[int]int64{kept: 118, removed: 92})
		f.wantChoices(3, map[int]int64{kept: 108, removed: 32})

		workspace := clickdb.Scope{WorkspaceID: 7}
		if clicks, rows := f.totals(workspace, clickdb.AllTime()).Total().Clicks, f.logged(workspace); clicks != 2*210 || rows != 2*140 {
			t.Errorf("the workspace has %d clicks and %d rows", clicks, rows)
		}
		head, err := clickdb.HeadOf(t.Context(), s.Shard(0), clickdb.Scope{GroupID: 3})
		f.Must(err)
		counters, err := clickdb.LinkCounters(t.Context(), s.Shard(0), 3, 3)
		f.Must(err)
		if lost, err := counters.Lost(t.Context(), s.Shard(0), head); err != nil || lost.Clicks != 70 {
			t.Errorf("the link with no tree has lost %+v, %v", lost, err)
		}
		f.wantSound()
	})
}

func TestClicksOfFormat1AreNumberedWhenTheyComeLate(t *testing.T) {
	storetest.EachOld(t, fillOld, func(t *testing.T, s *store.Store) {
		f := fixture{clicktest.New(t, s), t}
		for _, at := range []int64{edited - 1, edited, edited + 1} {
			r := clickOn(link.Link{WorkspaceID: 7, GroupID: 1, ID: 1}, at)
			r.Rule, r.Variant = 1, 1
			f.add(r)
		}
		f.wantChoices(1, map[int]int64{kept: 118 + 1, removed: 92 + 2})
	})
}

// The groups' rows share a slice, and the last group's go on in the next.
func TestEachClickOfFormat1GetsItsWorkspaceAndScannersAreCounted(t *testing.T) {
	groups := []struct{ id, workspace, clicks int64 }{{1, 1, 30}, {2, 5, 60}, {3, 1, 90}, {4, 6, 20_100}}
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		insert := func(db store.DB, table, columns string, values ...any) {
			if _, err := db.Insert(t.Context(), table, columns, values, ""); err != nil {
				t.Fatal(err)
			}
		}
		for _, g := range groups {
			insert(s.Control(), "link_groups", "id, workspace_id, shard, name, code_strategy, code_length, archived, created_at", g.id, g.workspace, 0, "G", "random", 7, 0, 1)
			insert(s.Shard(0), "click_groups", "group_id, seq", g.id, g.clicks)
			insert(s.Shard(0), "link_counts", "group_id, link_id, bot_clicks", g.id, g.id, g.clicks*2/3)
			var rows []any
			for n := range g.clicks {
				rows = append(rows, g.id, noon+n, n+1, g.id, 1, 0, 0, 0, 0, []string{"", "scanner", "preview"}[n%3], "", "", "", "", "", "", "", []byte{}, "", "")
			}
			insert(s.Shard(0), "click_log", "group_id, at, seq, link_id, outcome, firsts, rule, variant, visitor, bot_reason, "+
				"country, region, city, browser, os, device, referrer_host, ip, referrer, user_agent", rows...)
		}
	}, func(t *testing.T, s *store.Store) {
		for _, g := range groups {
			var got struct{ Placed, Scanners int64 }
			err := s.Shard(0).Get(t.Context(), &got, `SELECT scanner_clicks AS scanners,
				(SELECT COUNT(*) FROM $.click_log WHERE group_id = ? AND workspace_id = ?) AS placed FROM $.link_counts WHERE group_id = ?`, g.id, g.workspace, g.id)
			if err != nil || got.Placed != g.clicks || got.Scanners != g.clicks/3 {
				t.Errorf("group %+v has %+v, %v", g, got, err)
			}
		}
	})
}
