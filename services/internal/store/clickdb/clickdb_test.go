package clickdb_test

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/maintenance"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestEveryDimensionIsStoredFilteredAndTotalled(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		l := f.Links(f.Group(f.Workspace()), 1)[0]
		row := clickOn(l, noon)
		row.Values = dimension.Named(func(name string) string { return name[len(name)-2:] })
		row.FillFolded()
		row.IP, row.Rule, row.Variant = netip.MustParseAddr("2001:db8::"), 3, 4
		row.Referrer, row.UserAgent = "https://example.com/", "Mozilla/5.0 (Linux; Android 10; K) 浏览器"
		f.add(row, clickOn(l, noon+1))

		db := f.shardOf(l.GroupID)
		row.Seq, row.Shard = 1, db.Index
		for _, scope := range []clickdb.Scope{linkScope(l), {GroupID: l.GroupID}, {WorkspaceID: l.WorkspaceID}} {
			for _, d := range dimension.All {
				filter, want := clickdb.Filter{Span: clickdb.AllTime()}, *d.In(&row.Values)
				*d.In(&filter.Values) = want
				if got, err := clickdb.Newest(t.Context(), db, scope, filter, 10); err != nil || !slices.Equal(got, []clickdb.Row{row}) {
					t.Errorf("%+v by %s: %+v, %v", scope, d.Name, got, err)
				}
				counts := map[string]int64{}
				for key, count := range f.totals(scope, clickdb.AllTime()).Values(d.Number) {
					value, _ := d.Decode(key)
					counts[value] += count.Bots
				}
				if counts[want] != 1 {
					t.Errorf("%+v has the %s totals %v", scope, d.Name, counts)
				}
			}
		}
	})
}

// scatter clicks on links at random over 100 days, in several rounds.
func (f fixture) scatter(links []link.Link) (rows []clickdb.Row) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		var round []clickdb.Row
		for range 350 {
			round = append(round, clickOn(links[r.IntN(len(links))], noon+r.Int64N(100*day)))
		}
		f.add(round...)
		rows = append(rows, round...)
	}
	return rows
}

func (f fixture) wantWorkspaces(rows []clickdb.Row) {
	f.t.Helper()
	for _, span := range []clickdb.Span{clickdb.AllTime(), {From: noon + 3*day, To: noon + 70*day}, {From: rows[0].At, To: rows[0].At + 9*day}} {
		want := map[int64]int64{}
		for _, r := range rows {
			if span.From <= r.At && r.At < span.To {
				want[r.WorkspaceID]++
			}
		}
		for id, clicks := range want {
			scope := clickdb.Scope{WorkspaceID: id}
			if got := f.totals(scope, span).Total().Clicks; got != clicks {
				f.t.Errorf("workspace %d has %d clicks in %v, want %d", id, got, span, clicks)
			}
			if span == clickdb.AllTime() && f.logged(scope) != int(clicks) {
				f.t.Errorf("workspace %d has %d rows, want %d", id, f.logged(scope), clicks)
			}
		}
	}
	f.wantSound()
}

func TestWorkspacesAreRightInAnyNumberOfShards(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		links := slices.Concat(f.LinksInGroups(f.Workspace(), 7, 20), f.LinksInGroups(f.Workspace(), 3, 5))
		rows := f.scatter(links)
		f.wantWorkspaces(rows)

		var backup bytes.Buffer
		_, err := maintenance.Backup(t.Context(), f.Store, &backup)
		f.Must(err)
		for _, shards := range []int{1, 3} {
			cfg := storetest.SQLite(t)
			cfg.Shards = shards
			f.Must(maintenance.Restore(t.Context(), storetest.Open(t, cfg), bytes.NewReader(backup.Bytes())))
			restored := fixture{clicktest.New(t, storetest.Open(t, cfg)), t}
			restored.wantWorkspaces(rows)
			restored.wantWorkspaces(slices.Concat(rows, restored.scatter(links)))
		}
	})
}

func TestVerifyFindsDamageToAWorkspace(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		l := f.Links(f.Group(f.Workspace()), 1)[0]
		f.add(clickOn(l, noon), clickOn(l, noon+day))
		db := f.shardOf(l.GroupID)
		for _, c := range []struct{ damage, finding string }{
			{"DELETE FROM $.click_workspace_tallies", "its totals, of 0 clicks, are not the sum of its groups', of 2"},
			{"UPDATE $.click_workspaces SET seq = 1", "does not start and end"},
			{"DELETE FROM $.click_workspaces", "does not start and end"},
			{"UPDATE $.click_workspace_tallies SET tally = X'09'", "damaged"},
		} {
			_, err := db.Exec(t.Context(), c.damage)
			f.Must(err)
			if findings := strings.Join(f.Findings(), "\n"); !strings.Contains(findings, c.finding) {
				t.Errorf("after %s: %s", c.damage, findings)
			}
			f.Must(clickdb.RebuildWorkspaces(t.Context(), db))
			f.wantSound()
		}
	})
}

func TestExpiryChangesNoTotal(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		links := f.Links(f.Group(f.Workspace()), 3)
		once, often, busy := links[0], links[1], links[2]
		rows := []clickdb.Row{clickOn(once, noon+day)}
		for i := range int64(clickdb.BusyClicks) {
			rows = append(rows, clickOn(busy, noon+i*minute))
			if i > 0 {
				rows = append(rows, clickOn(often, noon+i%2*day+i)) // each bucket spans slices of expiry
			}
		}
		f.add(rows...)
		scopes := []clickdb.Scope{linkScope(once), linkScope(often), linkScope(busy), {GroupID: once.GroupID}, {WorkspaceID: once.WorkspaceID}}
		read := func() (all []tally.Tally) {
			for _, scope := range scopes {
				all = append(all, f.totals(scope, clickdb.AllTime()), f.totals(scope, clickdb.Span{From: noon + day, To: noon + 2*day}))
			}
			return all
		}
		before := read()
		for _, until := range []int64{noon + day/2, noon + 3*day} {
			f.expire(once.GroupID, once.WorkspaceID, until)
			if !slices.EqualFunc(read(), before, func(a, b tally.Tally) bool { return bytes.Equal(a, b) }) {
				t.Errorf("expiry until %d changed the totals", until)
			}
		}
		if left := f.logged(scopes[4]); left != 0 {
			t.Errorf("%d rows are left", left)
		}
		top, exact, err := clickdb.TopLinks(t.Context(), f.shardOf(once.GroupID), scopes[4], clickdb.Span{From: noon + day, To: noon + 2*day}, 5)
		if err != nil || !exact || len(top) != 2 || top[0].Clicks != 500 || top[1].LinkID != once.ID {
			t.Errorf("the top links are %+v, exact %t, %v", top, exact, err)
		}

		f.add(clickOn(often, noon+9*day)) // which earns it a tree
		if got := f.totals(linkScope(often), clickdb.Span{To: noon + 3*day}); !bytes.Equal(got, before[2]) {
			t.Errorf("the new tree starts with %+v", got.Total())
		}
		f.wantSound()
	})
}

func TestOldLinksDoNotHideThoseOfThePeriod(t *testing.T) {
	f := fixture{clicktest.New(t, storetest.Open(t, storetest.SQLite(t))), t}
	g := f.Group(f.Workspace())
	const old = 6000
	first := f.ManyLinks(g, old)
	db := f.Store.Shard(g.Shard)
	_, err := db.Exec(t.Context(), "UPDATE $.link_counts SET clicks = 9, first_click = 1, last_click = 1 WHERE link_id <> ?", first.ID)
	f.Must(err)
	f.add(clickOn(first, noon))
	f.expire(g.ID, g.WorkspaceID, noon+day) // so that the log cannot answer
	top, exact, err := clickdb.TopLinks(t.Context(), db, clickdb.Scope{WorkspaceID: g.WorkspaceID}, clickdb.Span{From: noon, To: noon + day}, 5)
	if err != nil || !exact || len(top) != 1 || top[0].LinkID != first.ID {
		t.Errorf("the top links are %+v, exact %t, %v", top, exact, err)
	}
}

func TestARepeatedRunChangesNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		l := f.Links(f.Group(f.Workspace()), 1)[0]
		for _, want := range []clickdb.Appended{{Stored: 1, UnknownLink: 1}, {Repeated: 2}} {
			stranger := clickOn(l, noon)
			stranger.LinkID++
			run := []clickdb.Arrival{{Row: clickOn(l, noon)}, {Row: stranger, Index: 1}}
			f.Must(f.shardOf(l.GroupID).Tx(t.Context(), func(tx store.DB) error {
				got, err := clickdb.Append(t.Context(), tx, [][]clickdb.Arrival{run})
				if err == nil && got[0] != want {
					t.Errorf("got %+v, want %+v", got[0], want)
				}
				return err
			}))
		}
		if got := f.totals(clickdb.Scope{WorkspaceID: l.WorkspaceID}, clickdb.AllTime()).Total(); got.Clicks != 1 {
			t.Errorf("the workspace has %+v", got)
		}
	})
}

func TestOnlyGroupsWithSomethingOldAreDue(t *testing.T) {
	eachEngine(t, func(t *testing.T, f fixture) {
		links := f.LinksInGroups(f.Workspace(), 2, 2)
		old, young := links[0], links[1]
		f.add(clickOn(old, noon), clickOn(old, noon+9*day), clickOn(young, noon+9*day))
		onlyOld := []clickdb.Scope{{WorkspaceID: old.WorkspaceID, GroupID: old.GroupID}}
		for before, want := range map[clickdb.Expiry][]clickdb.Scope{
			{}: nil, {Rows: noon + minute, Visitors: noon / day}: nil, {Rows: noon + day}: onlyOld, {Visitors: noon/day + 1}: onlyOld,
		} {
			var due []clickdb.Scope
			for _, db := range f.Store.Shards() {
				some, err := clickdb.DueGroups(t.Context(), db, before)
				f.Must(err)
				due = append(due, some...)
			}
			if !slices.Equal(due, want) {
				t.Errorf("before %+v, %v are due; want %v", before, due, want)
			}
		}
	})
}
