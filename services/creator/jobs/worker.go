// Package jobs carries out the jobs that consoles record: campaigns,
// imports, fixes and erasures. Every creator process runs a Worker, and any of them
// can take up a job where another left it.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/platform/fair"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

const (
	pollInterval = 250 * time.Millisecond
	// lease is how long the job of a dead process waits for another.
	lease = 3 * time.Second
	// retryPause is how long a job rests after an outage.
	retryPause   = time.Second
	queryTimeout = 5 * time.Second
	stepTimeout  = 5 * time.Minute
)

// Config is what a Worker depends on.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Creator   *creator.Service
	Redis     *redis.Client // may be nil
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Worker takes jobs that are due and does them a slice at a time.
type Worker struct {
	cfg     Config
	id      int64
	wakeups []chan struct{} // by server
	writes  *fair.Queue     // see inTurn

	mu           sync.Mutex
	files, fixes *lane

	handled, failures *prometheus.CounterVec
}

// New returns a Worker, which does nothing until Run.
func New(cfg Config) *Worker {
	metrics := promauto.With(cfg.Metrics)
	w := &Worker{
		cfg: cfg, id: 1 + rand.Int64N(1<<62), writes: fair.New(1, 0), files: newLane(), fixes: newLane(),
		handled: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_job_rows_total", Help: "Rows and links that campaigns, imports and fixes have dealt with.",
		}, []string{"kind"}),
		failures: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_job_failures_total", Help: "Jobs that stopped on an error.",
		}, []string{"kind"}),
	}
	for _, kind := range []campaign.Kind{campaign.KindCampaign, campaign.KindImport, campaign.KindFix} {
		w.handled.WithLabelValues(string(kind))
		w.failures.WithLabelValues(string(kind))
	}
	for range cfg.Store.Servers() {
		w.wakeups = append(w.wakeups, make(chan struct{}, 1))
	}
	return w
}

// Wake makes the worker look for jobs without waiting for its next poll.
func (w *Worker) Wake() {
	for _, wakeup := range w.wakeups {
		select {
		case wakeup <- struct{}{}:
		default:
		}
	}
}

// Run works until ctx ends, and then hands back the jobs that it holds. Each
// server is polled apart, so one that hangs holds up no other.
func (w *Worker) Run(ctx context.Context) error {
	var all sync.WaitGroup
	for i, server := range w.cfg.Store.Servers() {
		all.Go(func() {
			for ctx.Err() == nil {
				w.poll(ctx, server, &all)
				select {
				case <-ctx.Done():
				case <-w.wakeups[i]:
				case <-time.After(pollInterval):
				}
			}
		})
	}
	all.Wait()
	return nil
}

func (w *Worker) poll(ctx context.Context, server *store.Server, all *sync.WaitGroup) {
	shards := campaigndb.ByServer(w.cfg.Store.Shards())[server]
	if len(shards) == 0 {
		return
	}
	asking, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	jobs, err := campaigndb.Due(asking, shards, shards[0].Now())
	if err != nil && !problem.Is(err, problem.Unavailable) { // the readiness check reports outages
		w.cfg.Log.Error("cannot look for jobs", "server", server.Name, "error", err)
	}
	for _, job := range jobs {
		if w.admit(job) {
			all.Go(func() {
				defer w.dismiss(job)
				w.attend(ctx, job)
			})
		}
	}
}

// attend works on a job for as long as it can. Whatever stops it, the job is
// either ended or due again soon.
func (w *Worker) attend(ctx context.Context, job campaign.Job) {
	r := &run{Worker: w, job: job}
	switch err := r.take(ctx); {
	case err == nil, errors.Is(err, campaigndb.ErrOvertaken), ctx.Err() != nil:
	case problem.Is(err, problem.Unavailable):
		w.cfg.Log.Warn("a job waits for the database", "job", job.ID, "error", err)
	default:
		w.cfg.Log.Error("a job failed", "kind", job.Kind, "job", job.ID, "error", err)
		w.failures.WithLabelValues(string(job.Kind)).Inc()
	}
}

// run is one worker's turn at one job.
type run struct {
	*Worker
	job  campaign.Job // State and Position follow each commit
	view *directory.View
	home place

	mapper *campaign.Mapper
	// planned holds, in a dry run, the destination of each code of earlier
	// chunks, both as hashes.
	planned map[uint64]uint64
}

func (r *run) take(ctx context.Context) (err error) {
	if r.home, err = r.place(ctx, r.job.GroupID); err != nil {
		return err
	}
	db, now := r.home.db, r.home.db.Now()
	if r.job.State == campaign.Staging {
		return campaigndb.Discard(ctx, db, r.job)
	}
	if taken, err := campaigndb.Take(ctx, db, r.job, r.id, now, now.Add(lease)); err != nil || !taken {
		return err
	}
	defer r.keepLease(ctx, db, r.job)()
	job, _, err := campaigndb.Get(ctx, db, r.job.GroupID, r.job.ID)
	if err != nil {
		return err
	}
	r.job = job
	err = r.work(ctx)
	if err == nil || errors.Is(err, campaigndb.ErrOvertaken) || problem.Is(err, problem.Unavailable) || ctx.Err() != nil {
		return err
	}
	if r.job.State == campaign.Deleting { // nobody could see that it had failed, so it is tried again
		return err
	}
	return errors.Join(err, campaigndb.Finish(ctx, db, r.job, campaign.Failed, problem.From(err)))
}

// work does steps, each in its workspace's turn, until the job has ended.
func (r *run) work(ctx context.Context) error {
	for r.job.Busy() {
		release, err := r.laneOf(r.job).steps.Take(ctx, r.job.WorkspaceID)
		if err != nil {
			return err
		}
		err = r.step(ctx)
		if release(); err != nil {
			return err
		}
	}
	return nil
}

// keepLease renews the lease until the returned function is called, which cuts
// it short so that a process that stops in order leaves no long wait.
func (r *run) keepLease(ctx context.Context, db store.DB, job campaign.Job) (release func()) {
	hold := func(period time.Duration) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease)
		defer cancel()
		_ = campaigndb.Hold(ctx, db, job, r.id, db.Now().Add(period)) // losing the lease costs only some repeated work
	}
	stop := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stop:
				hold(retryPause)
				return
			case <-time.After(lease / 3):
				hold(lease)
			}
		}
	})
	return func() {
		close(stop)
		renewing.Wait()
	}
}

// contain turns a panic into an error. A job that crashed its process would go
// on to crash every other creator.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// step does one slice of the job, or ends it.
func (r *run) step(ctx context.Context) (err error) {
	defer contain(&err)
	if r.erasureIsWritten() {
		return r.endErasure(ctx) // a large file may need more than a step's time
	}
	if r.deletionIsWritten() {
		return r.endDeletion(ctx) // likewise
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if r.view, err = r.cfg.Directory.Fresh(ctx); err != nil {
		return err
	}
	if r.home, err = r.place(ctx, r.job.GroupID); err != nil {
		return err
	}
	switch {
	case r.job.Kind == campaign.KindErasure:
		return r.eraseStep(ctx)
	case r.job.State == campaign.Deleting:
		return r.deleteStep(ctx)
	case r.job.Kind == campaign.KindFix:
		return r.fixStep(ctx)
	case r.job.Position >= r.job.Spec.Chunks:
		return r.finish(ctx, campaign.Done)
	}
	return r.chunks(ctx)
}

func (r *run) finish(ctx context.Context, state campaign.State) error {
	if err := campaigndb.Finish(ctx, r.home.db, r.job, state, nil); err != nil {
		return err
	}
	r.job.State = state
	return nil
}
