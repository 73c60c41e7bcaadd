package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"sync"
)

// Key returns the installation's 32-byte key for one purpose.
func (i Installation) Key(purpose string) []byte {
	mac := hmac.New(sha256.New, i.Secret)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Next takes n numbers from a named counter of the control schema, and returns
// the first. Counters start at 1, or above the one named "floor", which a restore
// sets. In a transaction the counter stays locked until commit.
func Next(ctx context.Context, control DB, name string, n int64) (first int64, err error) {
	err = control.Tx(ctx, func(tx DB) error {
		var floor int64
		if err := tx.Get(ctx, &floor, "SELECT COALESCE(MAX(taken), 0) FROM $.counters WHERE name = 'floor'"); err != nil {
			return err
		}
		add := tx.Upsert("name", "taken = taken + ?")
		if _, err := tx.Exec(ctx, "INSERT INTO $.counters (name, taken) VALUES (?, ?)"+add, name, floor+n, n); err != nil {
			return err
		}
		return tx.Get(ctx, &first, "SELECT taken FROM $.counters WHERE name = ?", name)
	})
	if err != nil {
		return 0, fmt.Errorf("counter %s: %w", name, err)
	}
	return first - n + 1, nil
}

// Sequence hands out the numbers of a counter from blocks that it leases, so
// that most calls need no query. Numbers are unique across processes, but
// neither dense nor ordered.
type Sequence struct {
	control DB
	name    string
	block   int64

	mu        sync.Mutex // guards next and end
	next, end int64
}

// Sequence returns a Sequence that leases at least block numbers at a time.
func (s *Store) Sequence(name string, block int64) *Sequence {
	return &Sequence{control: s.control, name: name, block: block}
}

// Take returns the first of n consecutive numbers.
func (q *Sequence) Take(ctx context.Context, n int64) (int64, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.end-q.next < n {
		size := max(n, q.block)
		first, err := Next(ctx, q.control, q.name, size)
		if err != nil {
			return 0, err
		}
		q.next, q.end = first, first+size
	}
	q.next += n
	return q.next - n, nil
}

// Change runs fn in a transaction on the control schema and raises the control
// version with it. Every write to something that processes cache (the shard
// map, domains, groups, workspaces, accounts, members, keys, sessions that
// end, bans, blocked hosts) must go through it.
func (s *Store) Change(ctx context.Context, fn func(tx DB) error) error {
	return s.control.Tx(ctx, func(tx DB) error {
		// Taken first, so that changes run one at a time and can check what
		// they read.
		if _, err := tx.Exec(ctx, "UPDATE $.installation SET version = version + 1"); err != nil {
			return err
		}
		return fn(tx)
	})
}

// Version returns a number that differs after each Change. Callers take it as
// proof that their copies are current, so it fails where that is in doubt.
func (s *Store) Version(ctx context.Context) (version int64, err error) {
	if s.watch.Load() == nil {
		err = s.control.Get(ctx, &version, "SELECT version FROM $.installation")
		return version, err
	}
	var row struct {
		Version int64 `db:"version"`
		serverState
	}
	if err := s.control.Get(ctx, &row, "SELECT version, "+serverStateColumns+" FROM $.installation"); err != nil {
		return 0, err
	}
	if _, err := s.control.Server.primary.admit(row.serverState); err != nil {
		return 0, classify(err)
	}
	return row.Version, s.control.Held()
}
