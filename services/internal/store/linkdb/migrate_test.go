package linkdb

import (
	"fmt"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestUpgradeIndexesOldLinks(t *testing.T) {
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		exec := func(db store.DB, statement string) {
			_, err := db.Exec(t.Context(), statement)
			check(t, err)
		}
		exec(s.Control(), "INSERT INTO $.workspaces VALUES (1, 'A', 1, 1), (2, 'B', 3, 1)")
		exec(s.Control(), "INSERT INTO $.link_groups VALUES (1, 1, 0, 'Été', 'random', 7, 0, 1), (3, 2, 0, 'Été', 'random', 7, 0, 1), (2, 1, 1, 'Été', 'random', 7, 0, 1)")
		exec(s.Shard(0), `INSERT INTO $.links VALUES
			(1, 1, 1, 'kept', '', 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 'https://bad.example/%2B86', 'École', '{"tags":["t"]}'),
			(1, 2, 1, 'binned', '', 1, 0, 0, 0, 0, 0, 0, 2, 2, 1, 2, 'https://example.com/', '', '{"tags":["t"]}'),
			(3, 3, 1, 'other', '', 0, 1, 0, 0, 0, 0, 0, 2, 3, 1, 9, 'https://example.com/', 'École', '')`)
		exec(s.Shard(0), "INSERT INTO $.link_counts (group_id, link_id) VALUES (1, 1), (1, 2), (3, 3)")
		exec(s.Shard(0), "INSERT INTO $.link_tags VALUES (1, 't', 1, 1)")
		exec(s.Shard(0), "INSERT INTO $.link_history VALUES (3, 3, 1, 8, 5, 'block', 0, '{}')")
	}, func(t *testing.T, s *store.Store) {
		blocked, err := Blocked(t.Context(), s, Cursor{}, 10)
		if check(t, err); len(blocked) != 1 {
			t.Fatalf("%d links are blocked", len(blocked))
		}
		byClicks, err := List(t.Context(), Scope{WorkspaceID: 2, Shards: s.Shards()}, Filter{}, Page{ByClicks: true, Limit: 10})
		check(t, err)
		groups, err := controldb.ListGroups(t.Context(), s.Control(), controldb.GroupQuery{WorkspaceID: 1, Text: "ÉTÉ #2", Limit: 10})
		if check(t, err); len(groups) != 1 {
			t.Fatalf("found the groups %v", groups)
		}
		count, err := controldb.GroupCount(t.Context(), s.Control(), 1)
		check(t, err)
		got := fmt.Sprint(
			codesOf(t, s, 1, Filter{Text: "école"}), codesOf(t, s, 1, Filter{Text: "+86"}), codesOf(t, s, 1, Filter{Tag: "t"}),
			codesOf(t, s, 1, Filter{Tag: "t", State: link.StateDeleted}), codesOf(t, s, 1, Filter{State: link.StateBlocked, Hosts: blockedHosts{"bad.example"}}),
			len(byClicks), blocked[0].BlockedAt, blocked[0].BlockedBy, count, []string{blocked[0].URL, groups[0].Label()},
		)
		if want := "[kept] [kept] [kept] [binned] [kept] 1 8 5 2 [https://example.com/ Été #2]"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}
