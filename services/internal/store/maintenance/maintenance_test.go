package maintenance

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const groups = 5

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, db store.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(t.Context(), statement, args...)
	must(t, err)
}

// populate makes some groups, and spreads links over them.
func populate(t *testing.T, s *store.Store, links int) {
	must(t, controldb.SetDefaultDomain(t.Context(), s, "example.com", "https://example.com", true))
	for range groups {
		must(t, s.Change(t.Context(), func(tx store.DB) error {
			_, err := controldb.InsertWorkspace(t.Context(), s, tx, "Team")
			return err
		}))
	}
	for group := range int64(groups) {
		codes := make([]string, links/groups)
		for i := range codes {
			codes[i] = fmt.Sprint("春", group, "-", i)
		}
		must(t, create(t, s, group+1, codes...))
	}
}

// create adds links in the two commits that a creator makes.
func create(t *testing.T, s *store.Store, group int64, codes ...string) error {
	ctx := t.Context()
	first, err := store.Next(ctx, s.Control(), linkCounter, int64(len(codes)))
	if err != nil {
		return err
	}
	var links []linkdb.New
	routes := map[*store.Server][]linkdb.Route{}
	for i, code := range codes {
		l := &link.Link{ID: first + int64(i), GroupID: group, DomainID: 1, Code: code, Key: link.Key{DomainID: 1, Code: code}, Version: 1}
		l.URL = "https://example.org/" + code
		place := linkdb.RoutePlace(s, l.Key)
		links = append(links, linkdb.New{Link: l})
		routes[place.Shard.Server] = append(routes[place.Shard.Server], linkdb.Route{Place: place, GroupID: group})
	}
	for _, some := range routes {
		if _, err := linkdb.ClaimRoutes(ctx, some); err != nil {
			return err
		}
	}
	shard := s.Shard(int(group-1) % len(s.Shards()))
	return shard.Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, links) })
}

// fillEmptyTables puts awkward values into every table that has no rows, so
// that a table added later is tested without a change here.
func fillEmptyTables(t *testing.T, s *store.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	must(t, eachTable(t.Context(), s, func(db store.DB, tab table) error {
		var rows int
		if err := db.Get(t.Context(), &rows, "SELECT COUNT(*) FROM $."+tab.name); err != nil || rows > 0 {
			return err
		}
		var values []any
		for row, text := range []string{"", "\x00\xff", "'\\", "1", "a "} {
			for _, c := range tab.columns {
				values = append(values, awkwardValue(c, db.Index, row, text, random))
			}
		}
		_, err := db.Insert(t.Context(), tab.name, quoted(tab.columnNames()), values, db.KeepExisting(tab.columns[0].Name))
		return err
	}))
}

func awkwardValue(c column, shard, row int, text string, random *rand.Rand) any {
	switch declared := strings.ToUpper(c.Type); {
	case c.Name == "group_id" && shard >= 0:
		return shard + 1
	case c.Name == "answer" && row == 0:
		return nil
	case c.Name == "created_at":
		return row
	case declared == "BIGINT":
		return math.MinInt64 + random.Int64N(1<<40)
	case strings.Contains(declared, "INT"):
		return row - 2
	case c.holdsText():
		return text
	}
	return []byte(text)
}

// everyRow returns the rows of each table, wherever they lie, in one form for
// both engines. It leaves out what a restore is meant to change.
func everyRow(t *testing.T, s *store.Store) map[string][]string {
	rows := map[string][]string{}
	must(t, eachTable(t.Context(), s, func(db store.DB, tab table) error {
		defer func() { slices.Sort(rows[tab.name]) }()
		return tab.each(t.Context(), db, func(row []any) error {
			var line strings.Builder
			for i, value := range row {
				if text, ok := value.(string); ok {
					value = []byte(text)
				}
				if tab.columns[i].Name != "shard" {
					fmt.Fprintf(&line, "%[1]T:%[1]v ", value)
				}
			}
			rows[tab.name] = append(rows[tab.name], line.String())
			return nil
		})
	}))
	delete(rows, "counters")
	return rows
}

func wantRows(t *testing.T, s *store.Store, want map[string][]string) {
	t.Helper()
	got := everyRow(t, s)
	if len(got) != len(want) {
		t.Fatalf("got rows in %v, want in %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for name := range want {
		if !slices.Equal(got[name], want[name]) {
			t.Errorf("%s has %d rows %.300v, want %d rows %.300v", name, len(got[name]), got[name][:1], len(want[name]), want[name][:1])
		}
	}
}

// wantFindings runs Check, and expects one or more findings with each of the
// phrases, and no other.
func wantFindings(t *testing.T, s *store.Store, phrases ...string) Report {
	t.Helper()
	report, err := Check(t.Context(), s)
	must(t, err)
	rest := slices.Clone(report.Findings)
	for _, phrase := range phrases {
		before := len(rest)
		if rest = slices.DeleteFunc(rest, func(f string) bool { return strings.Contains(f, phrase) }); len(rest) == before {
			t.Errorf("no finding says %q", phrase)
		}
	}
	if len(rest) > 0 {
		t.Errorf("other findings: %q", rest)
	}
	return report
}

func epoch(t *testing.T, shard store.DB) int64 {
	heads, err := linkdb.Heads(t.Context(), []store.DB{shard})
	must(t, err)
	return heads[0].Epoch
}

func next(t *testing.T, s *store.Store, counter string, n int64) int64 {
	first, err := store.Next(t.Context(), s.Control(), counter, n)
	must(t, err)
	return first
}
