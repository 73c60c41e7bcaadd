package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hopline/hopline/services/internal/platform/wait"
)

const (
	replicaInterval = 250 * time.Millisecond
	replicaTimeout  = time.Second
)

// replica is a server's read replica. It is in use until a Watch finds it wanting.
type replica struct {
	pool *sqlx.DB
	// probes has a connection of its own, so that long reports do not look like silence.
	probes *sqlx.DB

	mu sync.Mutex // guards the fields below
	// inUse ends when the replica is passed over, and with it the reads that wait there.
	inUse context.Context
	stop  context.CancelFunc
}

// setInUse reports whether it changed anything.
func (r *replica) setInUse(use bool) (changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if was := r.inUse != nil && r.inUse.Err() == nil; was == use {
		return false
	}
	if use {
		r.inUse, r.stop = context.WithCancel(context.Background())
	} else {
		r.stop()
	}
	return true
}

// bind returns a context for one read, which has ended if the replica is passed over.
func (r *replica) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	if r.inUse.Err() != nil {
		cancel()
	}
	unbind := context.AfterFunc(r.inUse, cancel)
	return ctx, func() { unbind(); cancel() }
}

// replicaLag is how often the primary's counts are noted for a replica to have
// reached by the next time. So one is passed over when it is between one and two
// of these behind.
const replicaLag = 3 * time.Second

func (sw *serverWatch) watchReplica(ctx context.Context, passedOver prometheus.Gauge) {
	next := sw.readCounts()
	due, noted := next, time.Now()
	wait.Every(ctx, replicaInterval, func() {
		if time.Since(noted) >= replicaLag {
			due, next, noted = next, sw.readCounts(), time.Now()
		}
		err := sw.probeReplica(ctx, due)
		if ctx.Err() != nil || !sw.server.replica.setInUse(err == nil) {
			return
		}
		if err != nil {
			passedOver.Set(1)
			sw.store.cfg.Log.Warn("reading from the primary in place of its replica", "server", sw.server.Name, "error", err)
			return
		}
		passedOver.Set(0)
		sw.store.cfg.Log.Info("reading from a replica again", "server", sw.server.Name)
	})
}

func (sw *serverWatch) readCounts() commitCounts {
	counts := commitCounts{}
	for _, db := range sw.store.schemasOn(sw.server) {
		counts[db.Index] = sw.history(db).before().read
	}
	return counts
}

func (sw *serverWatch) probeReplica(ctx context.Context, due commitCounts) error {
	schemas := sw.store.schemasOn(sw.server)
	if len(schemas) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
	defer cancel()
	var counts []schemaCount
	if err := sw.server.replica.probes.SelectContext(ctx, &counts, countsQuery(schemas)); err != nil {
		return err
	}
	for _, count := range counts {
		if db := schemas[count.Index]; count.Total < due[db.Index] {
			return fmt.Errorf("it is %d commits behind %s", due[db.Index]-count.Total, db)
		}
	}
	return nil
}
