package maintenance

import (
	"bytes"
	"sync"
	"testing"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// waiter is a second process, which starts some work while the first holds the lock.
type waiter struct {
	store   *store.Store
	waiting chan struct{}
	done    chan error
}

func newWaiter(t *testing.T, cfg store.Config) waiter {
	w := waiter{waiting: make(chan struct{}), done: make(chan error, 1)}
	cfg.Log = steps{"waiting for": sync.OnceFunc(func() { close(w.waiting) })}.log()
	w.store = storetest.Open(t, cfg)
	return w
}

// begin returns once work has said that it waits.
func (w waiter) begin(t *testing.T, work func() error) {
	go func() { w.done <- work() }()
	select {
	case <-w.waiting:
	case err := <-w.done:
		t.Fatalf("it did not wait, and gave %v", err)
	}
}

func TestABackupAndAMoveWaitForEachOther(t *testing.T) {
	cfg, s := openTwoServers(t)
	populate(t, s, 5000)
	want, mover, late := everyRow(t, s), newWaiter(t, cfg), newWaiter(t, cfg)
	var second bytes.Buffer
	// The move waits for a first backup, and a second backup for the move.
	log := steps{"copying the shard": func() {
		late.begin(t, func() error {
			_, err := Backup(t.Context(), late.store, &second)
			return err
		})
	}}.log()
	first := &hook{run: func() { mover.begin(t, func() error { return MoveShard(t.Context(), mover.store, 1, 0, log) }) }}
	_, err := Backup(t.Context(), s, first)
	must(t, err)
	must(t, <-mover.done)
	must(t, <-late.done)
	for _, file := range [][]byte{first.Bytes(), second.Bytes()} {
		wantRows(t, restoreTo(t, storetest.SQLite(t), 2, file), want)
	}
	wantHome(t, s, 0)
}
