package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	probeInterval = 100 * time.Millisecond
	probeTimeout  = 2 * time.Second
)

// Watch makes sure that each MySQL server is still the primary, and still has
// all that was committed to it. Serving processes have one; an operator's
// commands, which repair and move data, do not.
type Watch struct {
	store     *Store
	servers   []*serverWatch
	histories []commitHistory // the control schema's, then the shards'

	mu          sync.Mutex // guards the fields below
	recoveredAt int64
	// sinceRecovery holds the contexts that the next recovery ends.
	sinceRecovery map[context.Context]context.CancelFunc
}

type serverWatch struct {
	*Watch
	server *Server
	probes *coalesce.Gate
	clock  serverClock
	// vouched is when a Witness last asked for a probe, in Unix milliseconds.
	vouched atomic.Int64
	// confirmed is the generation of connections that a probe last passed.
	confirmed atomic.Int64
	// Only probes use these, one at a time.
	last      schemaCount
	announced bool // that it went back in time
	gauge     prometheus.Gauge
}

// StartWatch takes effect at once, and needs Run to stay up to date. It is for
// stores on MySQL.
func (s *Store) StartWatch(ctx context.Context) *Watch {
	w := &Watch{store: s, histories: make([]commitHistory, len(s.Shards())+1), sinceRecovery: map[context.Context]context.CancelFunc{}}
	saved := s.savedCounts(ctx)
	for _, db := range s.Schemas() {
		w.history(db).raise(saved[db.Index])
	}
	gauges := promauto.With(s.cfg.Metrics).NewGaugeVec(prometheus.GaugeOpts{
		Name: "hopline_database_went_back", Help: "1 while a database server lacks commits that it once had, until 'hopline recover' is run.",
	}, []string{"server"})
	for _, server := range s.servers {
		sw := &serverWatch{Watch: w, server: server, gauge: gauges.WithLabelValues(server.Name)}
		sw.probes = coalesce.NewGate(0, probeTimeout, sw.probe)
		sw.confirmed.Store(-1)
		w.servers = append(w.servers, sw)
		server.primary.required.Store(true)
	}
	s.watch.Store(w)
	// A server that is down is no reason not to start.
	s.onEachServer(ctx, func(ctx context.Context, db DB) { _ = w.servers[db.Server.Index].probes.Pass(ctx) })
	return w
}

// Run watches the servers and their replicas until ctx ends.
func (w *Watch) Run(ctx context.Context) error {
	var wg sync.WaitGroup
	passedOver := promauto.With(w.store.cfg.Metrics).NewGaugeVec(prometheus.GaugeOpts{
		Name: "hopline_replica_passed_over", Help: "1 while a server's replica is silent or behind, and its reads go to the primary.",
	}, []string{"server"})
	for _, sw := range w.servers {
		wg.Go(func() { wait.Every(ctx, probeInterval, func() { sw.probeIfDue(ctx) }) })
		if gauge := passedOver.WithLabelValues(sw.server.Name); sw.server.replica != nil {
			wg.Go(func() { sw.watchReplica(ctx, gauge) })
		}
	}
	w.keepSaving(ctx)
	wg.Wait()
	return nil
}

func (w *Watch) history(db DB) *commitHistory { return &w.histories[db.Index+1] }

// probeIfDue leaves the probing to those who vouch, while they do so often enough. The
// follower of the change logs does at the same interval, so its next call gets some slack.
func (sw *serverWatch) probeIfDue(ctx context.Context) {
	if time.Since(time.UnixMilli(sw.vouched.Load())).Abs() > probeInterval*3/2 {
		_ = sw.probes.Pass(ctx) // those whom an outage harms report it
	}
}

// Witness is called before some reads. The function that it returns makes sure
// that they saw the latest data: that db's server was the primary, and had lost
// nothing. That costs a query, which concurrent callers share.
func (db DB) Witness() (vouch func(context.Context) error) {
	w, generation := db.store.watch.Load(), db.Server.primary.generation.Load()
	return func(ctx context.Context) error {
		if w == nil {
			return nil
		}
		sw := w.servers[db.Server.Index]
		sw.vouched.Store(time.Now().UnixMilli())
		if err := sw.probes.Pass(ctx); err != nil {
			return classify(err)
		}
		if db.Server.primary.generation.Load() != generation {
			return classify(errReplaced)
		}
		return db.Held()
	}
}

var errReplaced = errors.New("another server has taken its place")

func (sw *serverWatch) held() error {
	now, doubted := time.Now(), false
	for _, db := range sw.store.schemasOn(sw.server) {
		lost, doubt := sw.history(db).state(now)
		if lost {
			return problem.WentBack(sw.server.Name)
		}
		doubted = doubted || doubt
	}
	if doubted || sw.confirmed.Load() != sw.server.primary.generation.Load() {
		return problem.Outage("the database", fmt.Errorf("checking that %s has lost nothing", sw.server.Name))
	}
	return nil
}

// schemaCount is a row of the query that probes a server. Only that of the first schema
// has the session, the clock and the server's state, which are a third of a row's cost.
type schemaCount struct {
	Index int `db:"schema_index"`
	// Session differs for each connection.
	Session string `db:"session_id"`
	Clock   int64  `db:"clock"`
	serverState
	commitCount
}

func countsQuery(schemas []DB) string {
	selects := make([]string, len(schemas))
	for i, db := range schemas {
		state := "'', 0, '', ''"
		if i == 0 {
			state = "@hopline_session AS session_id, " + clockColumn + ", " + serverStateColumns
		}
		selects[i] = db.Qualify(fmt.Sprintf("SELECT %d AS schema_index, %s, %s", i, state, commitCountColumns))
	}
	return strings.Join(selects, " UNION ALL ")
}

func (sw *serverWatch) probe(ctx context.Context) error {
	generation, schemas := sw.server.primary.generation.Load(), sw.store.schemasOn(sw.server)
	if len(schemas) == 0 {
		sw.confirmed.Store(generation)
		return nil
	}
	before := make([]reached, len(schemas))
	for i, db := range schemas {
		before[i] = sw.history(db).before()
	}
	var counts []schemaCount
	asked := time.Now()
	if err := schemas[0].Urgent().Select(ctx, &counts, countsQuery(schemas)); err != nil {
		return err
	}
	slices.SortFunc(counts, func(a, b schemaCount) int { return a.Index - b.Index })
	if _, err := sw.server.primary.admit(counts[0].serverState); err != nil {
		return err
	}
	sw.clock.note(asked, counts[0].Clock)
	mayHaveCrashed := counts[0].Identity == sw.last.Identity && counts[0].Session != sw.last.Session
	sw.last = counts[0]
	lost := false
	for _, count := range counts {
		db := schemas[count.Index]
		if was := &before[count.Index]; count.Total < was.read && !mayHaveCrashed {
			was.durable = max(was.durable, was.read)
			sw.history(db).raise(was.read)
		}
		sw.noteRecovery(count.RecoveredAt)
		if !sw.history(db).observe(before[count.Index], count.commitCount, time.Now()) {
			continue
		}
		lost = true
		// Tells the processes that did not see the lost commits. The next probe tries again.
		if known := sw.history(db).before().durable; count.Expected < known {
			_, _ = db.Unheld().Exec(ctx, "UPDATE $.accepted_commits SET expected = ? WHERE slot = -1 AND expected < ?", known, known)
		}
	}
	sw.confirmed.Store(generation)
	sw.announce(lost)
	return nil
}

func (sw *serverWatch) announce(lost bool) {
	// While a dump is being loaded, a count may be whole again for a moment.
	if lost == sw.announced || (!lost && sw.held() != nil) {
		return
	}
	if sw.announced = lost; lost {
		sw.gauge.Set(1)
		sw.store.cfg.Log.Error("a database server has gone back in time; its writes and clicks are held until you run 'hopline recover'", "server", sw.server.Name)
		return
	}
	sw.gauge.Set(0)
	sw.store.cfg.Log.Info("a database server takes writes again", "server", sw.server.Name)
}

// WentBack returns an error that names a server which has gone back in time, if any has.
func (s *Store) WentBack() error {
	w := s.watch.Load()
	if w == nil {
		return nil
	}
	schemas := s.Schemas()
	if i := slices.IndexFunc(schemas, func(db DB) bool { lost, _ := w.history(db).state(time.Now()); return lost }); i >= 0 {
		return problem.WentBack(schemas[i].Server.Name)
	}
	return nil
}

// UntilRecovery returns a context that ends once 'hopline recover' has been run,
// and before this process can commit anything to the recovered data.
func (s *Store) UntilRecovery(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	w := s.watch.Load()
	if w == nil {
		return ctx, cancel
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sinceRecovery[ctx] = cancel
	return ctx, func() {
		cancel()
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.sinceRecovery, ctx)
	}
}

// noteRecovery reports whether a recovery is news to this process.
func (w *Watch) noteRecovery(at int64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if at <= w.recoveredAt {
		return false
	}
	w.recoveredAt = at
	for _, cancel := range w.sinceRecovery {
		cancel()
	}
	return true
}
