package maintenance

import (
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// keep returns a function that puts a schema back as it is now.
func keep(t *testing.T, db store.DB) (putBack func()) {
	tables, err := allTables(t.Context(), db)
	must(t, err)
	values := make([][]any, len(tables))
	for i, table := range tables {
		must(t, table.each(t.Context(), db, func(row []any) error {
			values[i] = append(values[i], row...)
			return nil
		}))
	}
	return func() {
		for i, table := range tables {
			exec(t, db, "DELETE FROM $."+table.name)
			_, err := db.Insert(t.Context(), table.name, quoted(table.columnNames()), values[i], "")
			must(t, err)
		}
	}
}

// codeRoutedBy returns a code whose route belongs in a shard.
func codeRoutedBy(s *store.Store, shard int, code string) string {
	for linkdb.RoutePlace(s, link.Key{DomainID: 1, Code: code}).Shard.Index != shard {
		code += "x"
	}
	return code
}

func TestRecoverAfterAShardWentBack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		populate(t, s, 50)
		putBack := keep(t, s.Shard(1))
		survivor, lost := codeRoutedBy(s, 1, "survivor"), codeRoutedBy(s, 0, "lost")
		must(t, create(t, s, 1, survivor))
		must(t, create(t, s, 2, lost))
		putBack()
		if report := wantFindings(t, s, survivor+`" of domain 1 (group 1) has no route`); report.Unused != 1 {
			t.Errorf("got %+v", report)
		}

		for _, want := range []Repairs{{Routes: 1, Retired: 1}, {}} {
			before := epoch(t, s.Shard(1))
			if got, err := Recover(t.Context(), s, 0); err != nil || got != want || epoch(t, s.Shard(1)) == before {
				t.Errorf("got %+v, %v; want %+v and a new epoch", got, err, want)
			}
			if report := wantFindings(t, s); report.Unused != 0 || report.Links != 52 {
				t.Errorf("got %+v", report)
			}
		}
		if err := create(t, s, 2, lost); !store.IsDuplicate(err) {
			t.Errorf("taking the lost code again: %v", err)
		}
	})
}

func TestRecoverAfterTheControlSchemaWentBack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		populate(t, s, 50)
		putBack := keep(t, s.Control())
		populate(t, s, 0)
		must(t, create(t, s, 6, "late"))
		last := next(t, s, linkCounter, 1)
		putBack()
		_, err := Recover(t.Context(), s, time.Hour)
		must(t, err)
		if next(t, s, linkCounter, 1) <= last || next(t, s, "group", 1) <= 2*groups {
			t.Error("a number was given out again")
		}
		wantFindings(t, s, "links of group 6")
	})
}

func TestCheckFindsEachKindOfFault(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		populate(t, s, 50)
		exec(t, s.Shard(0), "DELETE FROM $.route_log WHERE position = (SELECT position FROM $.log_heads WHERE log = 'routes')")
		exec(t, s.Shard(1), "INSERT INTO $.routes (domain_id, code, group_id) VALUES (1, ?, 1)", codeRoutedBy(s, 1, "unlogged"))
		wantFindings(t, s, "route log of shard 0", "route log of shard 1")
		_, err := Recover(t.Context(), s, 0)
		must(t, err)
		wantFindings(t, s)

		for _, shard := range s.Shards() {
			exec(t, shard, "UPDATE $.routes SET group_id = 3 WHERE code = ?", "春0-0")
		}
		exec(t, s.Shard(1), "DELETE FROM $.link_counts WHERE group_id = 2")
		exec(t, s.Shard(1), "UPDATE $.link_counts SET clicks = 7 WHERE group_id = 4")
		exec(t, s.Shard(1), "INSERT INTO $.click_groups (group_id) VALUES (4)")
		exec(t, s.Control(), "DELETE FROM $.domains")
		wantFindings(t, s, "hidden by a route to group 3", "group 2 has links with no click counter", "group 4", "links of domain 1")
	})
}
