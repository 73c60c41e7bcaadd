package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// commitSlots is how many rows share a schema's count, so that its
	// transactions seldom wait for each other.
	commitSlots = 32
	// InnoDB shows a commit to readers just before it is on the disk, and a crash
	// then takes it back with no harm done. So a count that was only read is
	// trusted once it has lasted for settleTime. If a newer one is lost across
	// what may have been a crash, the server is held for doubtTime, in which the
	// process that made the commit speaks up if it was acknowledged.
	settleTime = 2 * time.Second
	doubtTime  = 2 * time.Second
)

// commitCount is a reading of a schema's accepted_commits.
type commitCount struct {
	Total       int64 `db:"total"`
	Expected    int64 `db:"expected"`
	RecoveredAt int64 `db:"recovered_at"`
}

const commitCountColumns = `COALESCE(SUM(commits), 0) AS total, COALESCE(MAX(expected), 0) AS expected,
	COALESCE(MAX(recovered_at), 0) AS recovered_at FROM $.accepted_commits`

// commitHistory is what a process knows of one schema's count, which only a
// return to older data can lower.
type commitHistory struct {
	mu      sync.Mutex // guards the fields
	reached reached
	// settling becomes reached.durable if it is still there after settleTime.
	settling      int64
	settlingSince time.Time
	lost          bool
	doubtUntil    time.Time
}

// reached is how far a count has been. A reading is judged by what was reached
// before it began.
type reached struct{ durable, read int64 }

func (h *commitHistory) before() reached {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reached
}

// raise notes a count that is known to have been on the disk.
func (h *commitHistory) raise(total int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reached.durable = max(h.reached.durable, total)
}

// lose notes that a transaction found commits missing.
func (h *commitHistory) lose() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lost = true
}

// observe judges a reading, and reports whether commits are lost. Readings come
// one at a time.
func (h *commitHistory) observe(before reached, count commitCount, now time.Time) (lost bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reached.durable = max(h.reached.durable, count.Expected)
	h.lost = count.Total < max(before.durable, count.Expected)
	if count.Total < before.read {
		h.doubtUntil, h.settling = now.Add(doubtTime), 0
	}
	h.reached.read = count.Total
	if now.Sub(h.settlingSince) >= settleTime {
		h.reached.durable = max(h.reached.durable, h.settling)
		h.settling, h.settlingSince = count.Total, now
	}
	return h.lost
}

func (h *commitHistory) state(now time.Time) (lost, doubted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lost, now.Before(h.doubtUntil)
}

// Held returns an error while db's server may lack commits that it once had. Its
// rows can then be read, but nothing may be written, and a missing row proves
// nothing.
func (db DB) Held() error {
	w := db.store.watch.Load()
	if w == nil {
		return nil
	}
	return w.servers[db.Server.Index].held()
}

// countCommit comes last in a transaction. It refuses one that has worked on
// older data than this process has seen, and returns what to call after the commit.
func (db DB) countCommit(ctx context.Context) (committed func(), err error) {
	w := db.store.watch.Load()
	if w == nil || !*db.wrote {
		return func() {}, nil
	}
	history := w.history(db)
	before := history.before()
	var count commitCount
	if err := db.Get(ctx, &count, "SELECT "+commitCountColumns); err != nil {
		return nil, err
	}
	if count.Total < max(before.durable, count.Expected) {
		history.lose()
		return nil, problem.WentBack(db.Server.Name)
	}
	if w.noteRecovery(count.RecoveredAt) {
		return nil, problem.Outage("the database", errors.New("it has just been recovered"))
	}
	if err := db.Held(); err != nil {
		return nil, err
	}
	_, err = db.Exec(ctx, "UPDATE $.accepted_commits SET commits = commits + 1, committed_at = ? WHERE slot = ?", time.Now().UnixMilli(), rand.N(commitSlots))
	return func() { history.raise(count.Total + 1) }, err
}

// ControlLoss returns how much time the control schema has lost, or zero if no
// process has noticed that it went back.
func (s *Store) ControlLoss(ctx context.Context) (time.Duration, error) {
	var count commitCount
	if err := s.control.Get(ctx, &count, "SELECT "+commitCountColumns); err != nil {
		return 0, err
	}
	if count.Total >= max(count.Expected, s.savedCounts(ctx)[s.control.Index]) {
		return 0, nil
	}
	var last int64
	err := s.control.Get(ctx, &last, `SELECT MAX(at) FROM (
		SELECT committed_at AS at FROM $.accepted_commits UNION ALL SELECT created_at FROM $.domains) AS times`)
	return time.Since(time.UnixMilli(last)).Abs(), err
}

// Release accepts the data as it now is, and so ends every hold. It raises each
// count past any that a process may remember: no schema commits once a microsecond.
func (s *Store) Release(ctx context.Context) error {
	now := time.Now()
	// The control schema first, since processes learn from it what to do next.
	for _, db := range append([]DB{s.control}, s.Shards()...) {
		_, err := db.Exec(ctx, "UPDATE $.accepted_commits SET commits = ?, expected = 0, committed_at = ?, recovered_at = ? WHERE slot = -1",
			now.UnixMicro(), now.UnixMilli(), now.UnixMilli())
		if err != nil {
			return fmt.Errorf("%s: %w", db, err)
		}
	}
	return nil
}

// Interrupt ends every process's UntilRecovery, as Release does, but no hold.
func (s *Store) Interrupt(ctx context.Context) error {
	var count commitCount
	if err := s.control.Get(ctx, &count, "SELECT "+commitCountColumns); err != nil {
		return err
	}
	const update = "UPDATE $.accepted_commits SET recovered_at = ? WHERE slot = -1 AND recovered_at < ?"
	at := max(time.Now().UnixMilli(), count.RecoveredAt+1)
	if _, err := s.control.Exec(ctx, update, at, at); err != nil {
		return err
	}
	s.onEachServer(ctx, func(ctx context.Context, first DB) {
		for _, db := range s.schemasOn(first.Server) {
			_, _ = db.Exec(ctx, update, at, at) // a server that is down takes no commits either
		}
	})
	return nil
}
