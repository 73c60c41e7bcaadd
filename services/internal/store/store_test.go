package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestProcessesThatStartTogetherShareOneInstallation(t *testing.T) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		ids := make([]string, 4)
		var wg sync.WaitGroup
		for i := range ids {
			wg.Go(func() {
				s, err := store.Open(t.Context(), cfg)
				if err != nil {
					t.Error(err)
					return
				}
				ids[i] = s.Installation.ID
				if err := s.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		want := storetest.Open(t, cfg).Installation.ID
		if got := slices.Compact(ids); len(got) != 1 || got[0] != want {
			t.Errorf("installations %q, want only %q", ids, want)
		}
	})
}

func wantRefusal(t *testing.T, cfg store.Config, text string) {
	t.Helper()
	if _, err := store.Open(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("Open gave %v, want an error with %q", err, text)
	}
}

func TestOpenRefusesAnotherShardCountAndNewerData(t *testing.T) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		s := storetest.Open(t, cfg)
		other := cfg
		other.Shards = 3
		wantRefusal(t, other, "this installation has 2")
		for _, db := range []store.DB{s.Shard(1), s.Control()} {
			if _, err := db.Exec(t.Context(), "INSERT INTO $.migrations (version) VALUES (?)", store.SchemaVersion+1); err != nil {
				t.Fatal(err)
			}
			wantRefusal(t, cfg, "newer Hopline")
		}
	})
}

func TestOpenRefusesServersThatDisagreeWithTheMap(t *testing.T) {
	cfg := storetest.MySQL(t)
	storetest.Open(t, cfg)
	first, second := cfg.MySQL[0], cfg.MySQL[1]
	for text, servers := range map[string][]string{
		"original order":          {second, first},
		"lists 1 servers":         {first},
		"where it cannot be used": {first, first},
	} {
		cfg.MySQL = servers
		wantRefusal(t, cfg, text)
	}
}

func TestABadDSNIsNotQuoted(t *testing.T) {
	for _, dsn := range []string{"root:hunter2", "root:hunter2@db/x", "mysql://root:hunter2@db:3306/x", "root@tcp(db)/x?timeout=hunter2"} {
		_, err := store.Open(t.Context(), store.Config{MySQL: []string{dsn}})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", dsn, err)
		}
	}
}

func TestKeysCompareAsBytes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		codes := []string{"ab", "aB", "ab ", "007", "7", "春节", `'\?`}
		for i := range 2500 {
			codes = append(codes, fmt.Sprint("n", i))
		}
		var rows []any
		for _, code := range codes {
			rows = append(rows, 1, code, 1)
		}
		db := s.Shard(1)
		insert := func(suffix string) (int64, error) {
			return db.Insert(t.Context(), "routes", "domain_id, code, group_id", rows, suffix)
		}
		if n, err := insert(""); err != nil || int(n) != len(codes) {
			t.Fatalf("inserted %d, %v", n, err)
		}
		if _, err := insert(""); !store.IsDuplicate(err) {
			t.Errorf("a second insert gave %v", err)
		}
		if n, err := insert(db.KeepExisting("code")); n != 0 || err != nil {
			t.Errorf("KeepExisting changed %d rows, %v", n, err)
		}
		var got []string
		if err := db.Select(t.Context(), &got, "SELECT code FROM $.routes ORDER BY code"); err != nil {
			t.Fatal(err)
		}
		if slices.Sort(codes); !slices.Equal(got, codes) {
			t.Error("the codes came back changed or in another order")
		}
	})
}

func TestALongInsertKeepsEveryByte(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var want [][]byte
		var rows []any
		for i := range 1300 {
			blob := []byte{byte(i), 0, 0xff, '\'', '\\', 0xc3}
			if i == 100 || i == 101 || i == 600 { // the first two fill a statement
				blob = bytes.Repeat(blob, 400_000)
			}
			want, rows = append(want, blob), append(rows, 1, 1, i, blob)
		}
		db := s.Shard(1)
		if n, err := db.Insert(t.Context(), "job_chunks", "group_id, job_id, seq, cells", rows, ""); err != nil || int(n) != len(want) {
			t.Fatalf("inserted %d, %v", n, err)
		}
		var got [][]byte
		if err := db.Select(t.Context(), &got, "SELECT cells FROM $.job_chunks ORDER BY seq"); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("the rows came back changed: %v", err)
		}
	})
}

func TestAFailedChangeLeavesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		before, _ := s.Version(t.Context())
		refused := errors.New("refused")
		err := s.Change(t.Context(), func(tx store.DB) error {
			_, err := store.Next(t.Context(), tx, "things", 5)
			return errors.Join(err, refused)
		})
		after, _ := s.Version(t.Context())
		first, _ := store.Next(t.Context(), s.Control(), "things", 1)
		if !errors.Is(err, refused) || after != before || first != 1 {
			t.Errorf("error %v, version %d then %d, first number %d", err, before, after, first)
		}
	})
}

func TestSequencesNeverShareANumber(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var seen sync.Map
		var wg sync.WaitGroup
		for range 4 {
			sequence := s.Sequence("things", 16)
			wg.Go(func() {
				for range 100 {
					n, err := sequence.Take(t.Context(), 1)
					if _, repeated := seen.LoadOrStore(n, true); err != nil || repeated {
						t.Errorf("number %d: repeated %v, error %v", n, repeated, err)
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestTheSlowQueryLogLeavesOutArguments(t *testing.T) {
	var log bytes.Buffer
	cfg := storetest.SQLite(t)
	cfg.SlowQuery, cfg.Log = time.Nanosecond, slog.New(slog.NewTextHandler(&log, nil))
	var n int
	if err := storetest.Open(t, cfg).Control().Get(t.Context(), &n, "SELECT COUNT(*) FROM $.counters WHERE name = ?", "hunter2"); err != nil {
		t.Fatal(err)
	}
	if text := log.String(); !strings.Contains(text, "FROM $.counters WHERE name = ?") || strings.Contains(text, "hunter2") {
		t.Errorf("the log is %s", text)
	}
}

func TestReplicaReadsGoToTheReplicaAndFallBack(t *testing.T) {
	cfg := storetest.MySQL(t)
	cfg.Replicas = []string{cfg.MySQL[1], "-"}
	db := storetest.Open(t, cfg).Control()
	var primary, replica, installations int
	err := errors.Join(
		db.Get(t.Context(), &primary, "SELECT @@port"),
		db.Replica().Get(t.Context(), &replica, "SELECT @@port"),
		// The second server lacks the table, as a replica that is being rebuilt would.
		db.Replica().Get(t.Context(), &installations, "SELECT COUNT(*) FROM $.installation"),
	)
	if err != nil || primary == replica || installations != 1 {
		t.Errorf("ports %d and %d, %d installations, error %v", primary, replica, installations, err)
	}
}
