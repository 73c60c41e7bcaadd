package store_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/maintenance"
	"github.com/hopline/hopline/services/internal/store/statusdb"
	_ "github.com/hopline/hopline/services/internal/testkit/backfills"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// everyKindOfStep runs after the real steps. Its backfills add, so a slice that
// ran twice or never shows.
var everyKindOfStep = map[string]string{
	"schema/control/0002_zz1.sql": `
		ALTER TABLE $.link_groups ADD COLUMN weight BIGINT NOT NULL DEFAULT 0, ADD COLUMN remark TEXT NOT NULL DEFAULT ('');
		BACKFILL link_groups WITH UPDATE $.link_groups SET weight = weight + 10 * id WHERE $slice;`,
	"schema/shard/0002_zz1.sql": `
		CREATE TABLE IF NOT EXISTS $.draft (
		  group_id BIGINT NOT NULL, code VARCHAR(255) NOT NULL, link_id BIGINT NOT NULL, spare INT NOT NULL,
		  PRIMARY KEY (group_id, code, link_id), KEY draft_by_spare (spare)
		);
		BACKFILL links WITH INSERT INTO $.draft SELECT group_id, code, id, 0 FROM $.links WHERE $slice;
		ALTER TABLE $.draft
		  ADD COLUMN total INT NOT NULL DEFAULT 0,
		  ADD UNIQUE KEY draft_by_link (link_id, group_id),
		  DROP KEY draft_by_spare;
		ALTER TABLE $.draft DROP COLUMN spare, MODIFY COLUMN total BIGINT NOT NULL DEFAULT 0;
		ALTER TABLE $.draft RENAME COLUMN total TO weight;
		ALTER TABLE $.draft RENAME TO $.weights;
		BACKFILL weights BY 2 WITH addGroupWeights;
		CREATE TABLE IF NOT EXISTS $.scratch (id INT NOT NULL, PRIMARY KEY (id));
		DROP TABLE IF EXISTS $.scratch;`,
}

func init() {
	store.RegisterBackfill("addGroupWeights", func(ctx context.Context, s store.Slice) error {
		condition, args := s.Where("weights")
		var groups []int64
		if err := s.Tx.Select(ctx, &groups, "SELECT DISTINCT group_id FROM $.weights WHERE "+condition, args...); err != nil {
			return err
		}
		for _, group := range groups {
			var weight int64
			if err := s.Store.Control().Get(ctx, &weight, "SELECT weight FROM $.link_groups WHERE id = ?", group); err != nil {
				return err
			}
			_, err := s.Tx.Exec(ctx, "UPDATE $.weights SET weight = weight + ? WHERE group_id = ? AND "+condition, append([]any{weight, group}, args...)...)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t testing.TB, db store.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(t.Context(), statement, args...)
	must(t, err)
}

// releasedData unpacks the data folder and the backup that the first release wrote.
func releasedData(t *testing.T) (dir string) {
	archive, err := zip.OpenReader("../../../scripts/harness/e2e/testdata/stores/v1.zip")
	must(t, err)
	defer archive.Close()
	dir = t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return dir
}

// dataTables lists what a backup would hold, but for the counters, which a restore raises.
func dataTables(t *testing.T, db store.DB) (tables []string) {
	if db.Schema == "" {
		must(t, db.Select(t.Context(), &tables, "SELECT name FROM sqlite_master WHERE type = 'table'"))
	} else {
		must(t, db.Select(t.Context(), &tables, "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", db.Schema))
	}
	return slices.DeleteFunc(tables, func(name string) bool { return name == "counters" || !maintenance.IsBackedUp(name) })
}

func readTable(t *testing.T, db store.DB, table string) (columns []string, rows [][]any) {
	must(t, db.Each(t.Context(), func(r *sqlx.Rows) error {
		row, err := r.SliceScan()
		for i, value := range row {
			if b, ok := value.([]byte); ok && b == nil {
				row[i] = []byte{}
			}
		}
		columns, _ = r.Columns()
		rows = append(rows, row)
		return err
	}, "SELECT * FROM $."+table))
	return columns, rows
}

// installReleased fills a store of format 1 and one shard with the release's rows.
func installReleased(t *testing.T, cfg store.Config) *store.Store {
	from := storetest.Open(t, store.Config{Dir: releasedData(t), Version: 1, Log: cfg.Log})
	cfg.Version = 1
	s := storetest.Open(t, cfg)
	for _, source := range from.Schemas() {
		target := s.Shard(0)
		if source.Index < 0 {
			target = s.Control()
		}
		for _, table := range dataTables(t, source) {
			columns, rows := readTable(t, source, table)
			_, err := target.Insert(t.Context(), table, "`"+strings.Join(columns, "`, `")+"`", slices.Concat(rows...), "")
			must(t, err)
		}
	}
	exec(t, s.Control(), "UPDATE $.link_groups SET shard = 0")
	exec(t, s.Control(), "UPDATE $.installation SET secret = ?", from.Installation.Secret)
	return s
}

// contents returns each table's rows in one form for both engines.
func contents(t *testing.T, s *store.Store) map[string][]string {
	all := map[string][]string{}
	for _, db := range s.Schemas() {
		for _, table := range dataTables(t, db) {
			columns, rows := readTable(t, db, table)
			lines := []string{}
			for _, row := range rows {
				for i, value := range row {
					if b, ok := value.([]byte); ok {
						row[i] = string(b)
					}
				}
				lines = append(lines, fmt.Sprintf("%q %#v", columns, row))
			}
			slices.Sort(lines)
			all[fmt.Sprint(db.Index, " ", table)] = lines
		}
	}
	return all
}

func wantContents(t *testing.T, s *store.Store, want map[string][]string) {
	t.Helper()
	got := contents(t, s)
	if a, b := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(a, b) {
		t.Fatalf("the tables are %q, want %q", a, b)
	}
	for table := range want {
		if !slices.Equal(got[table], want[table]) {
			t.Errorf("%s has\n%.2000s\nwant\n%.2000s", table, strings.Join(got[table], "\n"), strings.Join(want[table], "\n"))
		}
	}
}

// killer is a slow-query log that ends a context after some statements that
// write. That closes the connections and rolls back, as a process's death does.
type killer struct {
	slog.Handler
	left atomic.Int64
	kill func()
}

func (*killer) Enabled(context.Context, slog.Level) bool { return true }

func (k *killer) Handle(_ context.Context, r slog.Record) error {
	for attr := range r.Attrs {
		if attr.Key == "query" && isStep(attr.Value.String()) && k.left.Add(-1) == 0 {
			k.kill()
		}
	}
	return nil
}

// isStep is false for reads, and for what each start repeats.
func isStep(query string) bool {
	return !slices.ContainsFunc([]string{
		"SELECT", "COMMIT", "CREATE DATABASE", "CREATE TABLE IF NOT EXISTS $.migration", "INSERT INTO $.migrations", "DELETE FROM $.migration_progress",
	}, func(prefix string) bool { return strings.HasPrefix(query, prefix) })
}

// openAndKill reports whether the store opened before its time was up.
func openAndKill(t *testing.T, cfg store.Config, writes int64) (opened bool) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	k := &killer{Handler: slog.DiscardHandler, kill: cancel}
	k.left.Store(writes)
	cfg.Log, cfg.SlowQuery = slog.New(k), time.Nanosecond
	s, err := store.Open(ctx, cfg)
	if err == nil {
		must(t, s.Close())
		return true
	}
	if ctx.Err() == nil {
		t.Fatalf("the upgrade failed by itself: %v", err)
	}
	return false
}

func migrationState(t *testing.T, s *store.Store) (state string) {
	for _, db := range s.Schemas() {
		_, rows := readTable(t, db, "migration_progress")
		state += fmt.Sprint(rows)
	}
	return state
}

// upgradedAtOnce returns the release's data after an upgrade that nothing disturbed.
func upgradedAtOnce(t *testing.T) map[string][]string {
	cfg := storetest.SQLite(t).WithSteps(everyKindOfStep)
	cfg.Shards = 1
	installReleased(t, cfg)
	s := storetest.Open(t, cfg)
	var links, right int
	must(t, s.Shard(0).Get(t.Context(), &links, "SELECT COUNT(*) FROM $.links"))
	must(t, s.Shard(0).Get(t.Context(), &right, "SELECT COUNT(*) FROM $.weights WHERE weight = 10 * group_id"))
	if links < 5 || right != links {
		t.Fatalf("%d of %d links were filled once", right, links)
	}
	return contents(t, s)
}

func TestAnUpgradeThatIsKilledAtEveryStepEndsAsOneThatIsNot(t *testing.T) {
	want := upgradedAtOnce(t)
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		t.Parallel()
		cfg = cfg.WithSteps(everyKindOfStep).WithSlicesOf(4)
		cfg.Shards = 1
		observer := installReleased(t, cfg)
		// Each start dies one write later than the last, until one has made progress.
		kills, state := 0, ""
		for writes := int64(1); !openAndKill(t, cfg, writes); writes++ {
			kills++
			if now := migrationState(t, observer); now != state {
				state, writes = now, 0
			}
		}
		if t.Logf("killed %d times", kills); kills < 30 {
			t.Errorf("the upgrade was killed only %d times", kills)
		}
		wantContents(t, observer, want)
		wantContents(t, storetest.Open(t, cfg), want)
	})
}

func TestARestoreOfAnOlderBackupRunsTheSameSteps(t *testing.T) {
	want := upgradedAtOnce(t)
	file, err := os.ReadFile(filepath.Join(releasedData(t), "hopline.backup"))
	must(t, err)
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		cfg = cfg.WithSteps(everyKindOfStep)
		cfg.Shards = 1
		s, began := storetest.Open(t, cfg), time.Now().UnixMilli()
		must(t, maintenance.Restore(t.Context(), s, bytes.NewReader(file)))
		// The one difference: a restore notes its time, as the end of its original's clicks.
		noted, err := s.Control().Exec(t.Context(), "UPDATE $.topic_sources SET taken_until = 0 WHERE taken_until BETWEEN ? AND ?", began, time.Now().UnixMilli())
		if noted != 1 || err != nil {
			t.Errorf("the restore noted its time for %d sources of clicks: %v", noted, err)
		}
		wantContents(t, storetest.Open(t, cfg), want)
	})
}

func TestAMovedShardIsNotFilledAgain(t *testing.T) {
	cfg := storetest.MySQL(t).WithSteps(everyKindOfStep)
	cfg.Shards = 1
	installReleased(t, cfg)
	s := storetest.Open(t, cfg)
	must(t, maintenance.MoveShard(t.Context(), s, 0, 1, cfg.Log))
	wantContents(t, storetest.Open(t, cfg), upgradedAtOnce(t))
}

func TestAnUpgradeWaitsForOlderWritersButNotForRedirectNodes(t *testing.T) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		cfg.Shards = 1
		old := installReleased(t, cfg).Control()
		now := time.Now()
		must(t, statusdb.Put(t.Context(), old, "edge:1", now.UnixMilli(), []byte(`{"Roles":["redirect"]}`)))
		must(t, statusdb.Put(t.Context(), old, "long-gone:1", now.Add(-time.Hour).UnixMilli(), []byte(`{"Roles":["console"]}`)))
		must(t, statusdb.Put(t.Context(), old, "slow-clock:1", now.Add(-time.Minute).UnixMilli(), []byte(`{"Roles":["creator","redirect"]}`)))

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		waiting := cfg
		waiting.Log = slog.New(slog.NewTextHandler(onWrite(cancel), nil))
		if _, err := store.Open(ctx, waiting); err == nil || !strings.Contains(err.Error(), "waiting for [slow-clock:1] to stop") {
			t.Errorf("Open gave %v", err)
		}
		var version int
		if must(t, old.Get(t.Context(), &version, "SELECT MAX(version) FROM $.migrations")); version != 1 {
			t.Errorf("version %d was begun while a creator ran", version)
		}
		must(t, statusdb.Forget(t.Context(), old, "slow-clock:1", 0))
		storetest.Open(t, cfg)
	})
}

// onWrite runs a function at each write.
type onWrite func()

func (f onWrite) Write(b []byte) (int, error) {
	f()
	return len(b), nil
}

func TestAResumedUpgradeSaysHowFarItHasCome(t *testing.T) {
	cfg := storetest.SQLite(t).WithSlicesOf(4)
	cfg.Shards = 1
	var links int
	must(t, installReleased(t, cfg).Shard(0).Get(t.Context(), &links, "SELECT COUNT(*) FROM $.links"))
	// watch returns the states of the links' step, and stops the upgrade at the nth.
	watch := func(n int) (states []string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cfg.Upgrade, cfg.SlowQuery = new(store.UpgradeStatus), time.Nanosecond
		cfg.Log = slog.New(slog.NewTextHandler(onWrite(func() {
			if _, state, ok := strings.Cut(cfg.Upgrade.String(), "filling links, "); ok && !slices.Contains(states, state) {
				if states = append(states, state); len(states) == n {
					cancel()
				}
			}
		}), &slog.HandlerOptions{Level: slog.LevelDebug}))
		if s, err := store.Open(ctx, cfg); err == nil {
			must(t, s.Close())
		}
		return states
	}
	at := func(rows int) string { return fmt.Sprintf("%d%% of %d rows", 100*rows/links, links) }
	if got, want := watch(3), []string{at(0), at(4), at(8)}; !slices.Equal(got, want) {
		t.Errorf("the first run said %q, want %q", got, want)
	}
	// Its second slice was not committed.
	if got := watch(0); len(got) < 2 || got[0] != at(4) || cfg.Upgrade.String() != "" {
		t.Errorf("the second run said %q, and then %q", got, cfg.Upgrade)
	}
}
