package maintenance

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// steps is a log that runs a function when the move reports a step.
type steps map[string]func()

func (s steps) Write(line []byte) (int, error) {
	for phrase, run := range s {
		if strings.Contains(string(line), phrase) {
			run()
		}
	}
	return len(line), nil
}

func (s steps) log() *slog.Logger { return slog.New(slog.NewTextHandler(s, nil)) }

func openTwoServers(t *testing.T) (store.Config, *store.Store) {
	cfg := storetest.MySQL(t)
	if len(cfg.MySQL) < 2 {
		t.Skip("HOPLINE_TEST_MYSQL lists only one server; scripts/test starts two")
	}
	t.Parallel()
	return cfg, storetest.Open(t, cfg)
}

// wantHome expects shard 1 to be on one server alone, and to take writes.
func wantHome(t *testing.T, s *store.Store, server int) {
	t.Helper()
	must(t, s.ReloadMap(t.Context()))
	others, err := allTables(t.Context(), s.ShardOn(s.Servers()[1-server], 1))
	must(t, err)
	if got := s.Shard(1).Server.Index; got != server || len(others) > 0 {
		t.Errorf("the shard is on server %d, with %d tables on the other", got, len(others))
	}
	must(t, create(t, s, 2, fmt.Sprint("after", next(t, s, "test", 1))))
}

func TestAMoveKeepsWhatIsWrittenDuringTheCopy(t *testing.T) {
	cfg, s := openTwoServers(t)
	populate(t, s, 1000)
	fillEmptyTables(t, s)
	other, old, before := storetest.Open(t, cfg), s.Shard(1), epoch(t, s.Shard(1))
	var want map[string][]string
	must(t, MoveShard(t.Context(), s, 1, 0, steps{
		"pausing writes": func() {
			must(t, create(t, other, 2, "during", "the copy"))
			exec(t, old, "UPDATE $.links SET title = 'edited' WHERE id % 3 = 0")
			exec(t, old, "DELETE FROM $.link_counts WHERE link_id % 7 = 0 OR group_id = 4")
			exec(t, old, "DELETE FROM $.link_tags")
			want = everyRow(t, other)
			wantError(t, MoveShard(t.Context(), other, 0, 1, steps{}.log()), "another process")
		},
		"changing the map": func() {
			for _, copy := range []store.DB{old, s.ShardOn(s.Servers()[0], 1)} {
				if _, err := copy.Exec(t.Context(), "UPDATE $.links SET uses = 1"); !problem.Is(err, problem.Unavailable) {
					t.Errorf("a write to %s: %v", copy, err)
				}
			}
			wantRows(t, other, want)
		},
	}.log()))
	wantRows(t, s, want)
	if _, err := allTables(t.Context(), old); err != nil || epoch(t, s.Shard(1)) != before {
		t.Errorf("the epoch changed, or %v", err)
	}
	var links int
	if err := old.Get(t.Context(), &links, "SELECT COUNT(*) FROM $.links"); !problem.Is(err, problem.Unavailable) {
		t.Errorf("a read by the old map: %v", err)
	}
	wantHome(t, other, 0)
}

func TestAnInterruptedMoveIsPutRight(t *testing.T) {
	_, s := openTwoServers(t)
	populate(t, s, 50)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if err := MoveShard(ctx, s, 1, 0, steps{"changing the map": interrupt}.log()); err == nil {
		t.Error("the move reported success")
	}
	wantHome(t, s, 1)

	// A process that is killed after it changed the map leaves both copies blocked.
	must(t, transfer(t.Context(), s, s.Shard(1), s.ShardOn(s.Servers()[0], 1), steps{}.log()))
	must(t, MoveShard(t.Context(), s, 1, 0, steps{}.log()))
	wantHome(t, s, 0)
	if report := wantFindings(t, s); report.Links != 52 {
		t.Errorf("got %+v", report)
	}
}

func TestAMoveThatCannotWorkChangesNothing(t *testing.T) {
	cfg, s := openTwoServers(t)
	populate(t, s, 50)
	cfg.MySQL = append(cfg.MySQL[:2:2], cfg.MySQL[1])
	twice, log := storetest.Open(t, cfg), steps{}.log()
	wantError(t, MoveShard(t.Context(), twice, 1, 2, log), "the same server")
	wantError(t, MoveShard(t.Context(), twice, 2, 0, log), "no shard 2")
	wantError(t, MoveShard(t.Context(), twice, 1, 3, log), "no server 4")
	wantError(t, MoveShard(t.Context(), storetest.Open(t, storetest.SQLite(t)), 0, 1, log), "backup and restore")
	wantHome(t, s, 1)
}
