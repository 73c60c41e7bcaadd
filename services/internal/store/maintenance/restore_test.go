package maintenance

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/backupfile"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func backUp(t *testing.T, s *store.Store) []byte {
	var file bytes.Buffer
	_, err := Backup(t.Context(), s, &file)
	must(t, err)
	return file.Bytes()
}

func restoreTo(t *testing.T, cfg store.Config, shards int, file []byte) *store.Store {
	cfg.Shards = shards
	must(t, Restore(t.Context(), storetest.Open(t, cfg), bytes.NewReader(file)))
	return storetest.Open(t, cfg)
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want an error with %q", err, phrase)
	}
}

func TestEveryRowSurvivesAChangeOfEngineAndShards(t *testing.T) {
	original := storetest.Open(t, storetest.SQLite(t))
	populate(t, original, 50)
	fillEmptyTables(t, original)
	want := everyRow(t, original)

	onMySQL := restoreTo(t, storetest.MySQL(t), 3, backUp(t, original))
	wantRows(t, onMySQL, want)
	back := restoreTo(t, storetest.SQLite(t), 1, backUp(t, onMySQL))
	wantRows(t, back, want)
	if !bytes.Equal(back.Installation.Secret, original.Installation.Secret) {
		t.Error("the secret changed")
	}
	// SQLite finds a value only as the type that it was stored with.
	var found int
	must(t, back.Shard(0).Get(t.Context(), &found, `SELECT (SELECT COUNT(*) FROM $.links WHERE code = ?) +
		(SELECT COUNT(*) FROM $.link_keys WHERE link_key = ? AND group_id = 1)`, "春0-0", []byte("1")))
	if found != 2 {
		t.Errorf("found %d of two rows by their keys", found)
	}
}

func TestARestoreRebuildsRoutesAndGivesOutNoNumberTwice(t *testing.T) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		const links = 2500
		original := storetest.Open(t, storetest.SQLite(t))
		populate(t, original, links)
		file := backUp(t, original)
		lastLink := next(t, original, linkCounter, 1_000_000) + 1_000_000
		lastNew := next(t, original, "first used after the backup", 1000) + 1000

		restored := restoreTo(t, cfg, 3, file)
		if report := wantFindings(t, restored); report.Links != links || report.Routes != links {
			t.Errorf("got %+v", report)
		}
		if next(t, restored, linkCounter, 1) < lastLink || next(t, restored, "first used after the backup", 1) < lastNew {
			t.Error("a number was given out again")
		}
		if epoch(t, restored.Shard(0)) == epoch(t, original.Shard(0)) {
			t.Error("the epoch is the same")
		}
		if at, err := LastLoss(t.Context(), restored); err != nil || at == 0 {
			t.Errorf("the last loss is %d, %v", at, err)
		}
		wantError(t, Restore(t.Context(), restored, bytes.NewReader(file)), "overwrites nothing")
		wantFindings(t, restored)
	})
}

// hook runs a function at the first write after the header's line.
type hook struct {
	bytes.Buffer
	run func()
}

func (h *hook) Write(b []byte) (int, error) {
	if run := h.run; run != nil && h.Len() > 0 {
		h.run = nil
		run()
	}
	return h.Buffer.Write(b)
}

func TestWritesDuringABackupLeaveItConsistent(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		populate(t, s, 5000)
		file := &hook{run: func() {
			populate(t, s, 0)
			for group := range int64(2 * groups) {
				must(t, create(t, s, group+1, "meanwhile"+strings.Repeat("!", int(group))))
			}
		}}
		_, err := Backup(t.Context(), s, file)
		must(t, err)
		// Only the second shard was read after the writes.
		if report := wantFindings(t, restoreTo(t, storetest.SQLite(t), 1, file.Bytes())); report.Links != 5000+groups {
			t.Errorf("restored %d links", report.Links)
		}
	})
}

// probe runs a function when it is read, and has no bytes.
type probe func()

func (p probe) Read([]byte) (int, error) {
	p()
	return 0, io.EOF
}

func TestAnUnfinishedRestoreCannotBeOpenedAndIsUndone(t *testing.T) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		original := storetest.Open(t, storetest.SQLite(t))
		populate(t, original, 5000)
		file, s := backUp(t, original), storetest.Open(t, cfg)
		failing := io.MultiReader(bytes.NewReader(file[:len(file)*3/4]), probe(func() {
			_, err := store.Open(t.Context(), cfg)
			wantError(t, err, "restore")
		}), iotest.ErrReader(errors.New("the disk failed")))
		wantError(t, Restore(t.Context(), s, failing), "the disk failed")

		s = storetest.Open(t, cfg)
		if report := wantFindings(t, s); report.Links+report.Routes != 0 {
			t.Errorf("left %+v", report)
		}
		must(t, Restore(t.Context(), s, bytes.NewReader(file)))
		wantRows(t, s, everyRow(t, original))
	})
}

func TestWhatThisVersionDoesNotKnowIsRefused(t *testing.T) {
	file := func(schema int, table backupfile.Table) io.Reader {
		var b bytes.Buffer
		w, err := backupfile.NewWriter(&b, backupfile.Header{Schema: schema, Started: time.Now()})
		must(t, err)
		must(t, errors.Join(w.Table(table), w.Row(backupfile.Row{int64(1)}), w.Close()))
		return &b
	}
	_, _, err := Verify(t.Context(), file(store.SchemaVersion+1, backupfile.Table{Name: "links", Columns: []string{"id"}}))
	wantError(t, err, "newer Hopline")
	s := storetest.Open(t, storetest.SQLite(t))
	wantError(t, Restore(t.Context(), s, file(1, backupfile.Table{Name: "x; DROP", Columns: []string{"id"}})), `table "x; DROP"`)
	wantError(t, Restore(t.Context(), s, file(1, backupfile.Table{Name: "domains", Columns: []string{"`"}})), "column \"`\"")
}

func TestEveryShardTableBelongsToAGroup(t *testing.T) {
	tables, err := dataTables(t.Context(), storetest.Open(t, storetest.SQLite(t)).Shard(0))
	must(t, err)
	for _, table := range tables {
		if key := table.keyNames(); key[0] != "group_id" {
			t.Errorf("the primary key of %s is %v, so a restore could not place its rows", table.name, key)
		}
	}
}
