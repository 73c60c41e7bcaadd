package store_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/maintenance"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// watched returns a process's store whose Watch does not run, so that a test
// decides when it looks at the servers.
func watched(t *testing.T, cfg store.Config) *store.Store {
	s := storetest.Open(t, cfg)
	s.StartWatch(t.Context())
	return s
}

func addRoute(ctx context.Context, db store.DB, code string) error {
	return db.Tx(ctx, func(tx store.DB) error {
		_, err := tx.Exec(ctx, "INSERT INTO $.routes (domain_id, code, group_id) VALUES (1, ?, 1)", code)
		return err
	})
}

func look(t *testing.T, db store.DB) error { return db.Witness()(t.Context()) }

func wantHeld(t *testing.T, what string, err error) {
	t.Helper()
	if !problem.Is(err, problem.Unavailable) || !strings.Contains(problem.From(err).Detail, "hopline recover") {
		t.Errorf("%s gave %v", what, err)
	}
}

func TestTheLossOfOneCommitHoldsItsServerForEveryProcess(t *testing.T) {
	cfg, ctx := storetest.MySQL(t), t.Context()
	operator, writer, other := storetest.Open(t, cfg), watched(t, cfg), watched(t, cfg)
	must(t, addRoute(ctx, writer.Shard(1), "lost"))
	exec(t, operator.Shard(1), "UPDATE $.accepted_commits SET commits = 0")
	exec(t, operator.Shard(1), "DELETE FROM $.routes")

	wantHeld(t, "a write, before any probe", addRoute(ctx, writer.Shard(1), "lost"))
	wantHeld(t, "vouching", look(t, writer.Shard(1)))
	wantHeld(t, "a write by a process that never saw the commit", addRoute(ctx, other.Shard(1), "lost"))
	wantHeld(t, "a missing row", other.Shard(1).Get(ctx, new(int), "SELECT group_id FROM $.routes"))
	wantHeld(t, "a read of every shard", store.Reach(ctx, other.Shards()))
	wantHeld(t, "a new process", watched(t, cfg).WentBack())
	must(t, addRoute(ctx, writer.Shard(0), "elsewhere"))

	before, cancel := writer.UntilRecovery(ctx)
	defer cancel()
	_, err := maintenance.Recover(ctx, operator, 0)
	must(t, err)
	if err := addRoute(before, writer.Shard(0), "stale"); err == nil || before.Err() == nil {
		t.Errorf("work from before the recovery gave %v, and its context %v", err, before.Err())
	}
	for _, s := range []*store.Store{writer, other} {
		must(t, look(t, s.Shard(1)))
	}
	must(t, addRoute(ctx, other.Shard(1), "after"))
}

func TestACommitOfPreparedInsertsAloneIsCounted(t *testing.T) {
	db := watched(t, storetest.MySQL(t)).Shard(1)
	var rows []any
	for i := range 2000 {
		rows = append(rows, i, "code", 1)
	}
	_, err := db.Insert(t.Context(), "routes", "domain_id, code, group_id", rows, "")
	must(t, err)
	var commits int
	if must(t, db.Get(t.Context(), &commits, "SELECT SUM(commits) FROM $.accepted_commits")); commits != 1 {
		t.Errorf("%d commits were counted", commits)
	}
}

func TestALossWhileNothingRanIsNoticedFromTheFolder(t *testing.T) {
	cfg := storetest.MySQL(t)
	cfg.MySQL, cfg.Dir = cfg.MySQL[:1], t.TempDir()
	s := storetest.Open(t, cfg)
	watch := s.StartWatch(t.Context())
	must(t, addRoute(t.Context(), s.Shard(0), "lost"))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	must(t, watch.Run(stopped))
	for _, db := range s.Schemas() {
		exec(t, db, "UPDATE $.accepted_commits SET commits = 0, seen = NULL")
	}
	wantHeld(t, "a new process", watched(t, cfg).WentBack())
}
