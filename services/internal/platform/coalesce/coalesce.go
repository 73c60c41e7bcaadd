// Package coalesce merges concurrent calls into one.
package coalesce

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// ErrFull is returned when too many calls are already waiting.
var ErrFull = errors.New("too many requests are waiting")

// Options bound a Runner.
type Options struct {
	// MaxSize is the most inputs in one run. Zero means no limit.
	MaxSize int
	// MaxQueued is the most inputs waiting; further calls get ErrFull.
	MaxQueued int
	// Gap is the least time between the starts of two runs.
	Gap time.Duration
	// Timeout bounds each run. A run never takes a caller's context, because
	// one caller leaving must not fail the others.
	Timeout time.Duration
}

// Runner hands the inputs of all waiting callers to one run of a function,
// one run at a time. A caller only ever joins a run that has not started, so
// its result always comes from work that began after the call.
//
// A Runner has a goroutine only while it has work, and needs no closing.
type Runner[In, Out any] struct {
	run  func(context.Context, []In) ([]Out, error)
	opts Options

	mu      sync.Mutex // guards the fields below
	queue   []*round[In, Out]
	queued  int
	working bool

	started time.Time // of the last run; used by the working goroutine alone
}

type round[In, Out any] struct {
	in   []In
	out  []Out
	err  error
	done chan struct{}
}

// New returns a Runner for run, which must return one output for each input,
// in order, or an error that applies to them all.
func New[In, Out any](opts Options, run func(context.Context, []In) ([]Out, error)) *Runner[In, Out] {
	return &Runner[In, Out]{run: run, opts: opts}
}

// Do waits for the result of in. If ctx ends first, in may still be run.
func (r *Runner[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	var zero Out
	joined, index := r.join(in)
	if joined == nil {
		return zero, ErrFull
	}
	if ended := ctx.Done(); ended == nil {
		<-joined.done // much cheaper than a select
	} else {
		select {
		case <-joined.done:
		case <-ended:
			return zero, ctx.Err()
		}
	}
	if joined.err != nil {
		return zero, joined.err
	}
	return joined.out[index], nil
}

// Send queues in without waiting for its result, and reports whether there
// was room.
func (r *Runner[In, Out]) Send(in In) bool {
	joined, _ := r.join(in)
	return joined != nil
}

func (r *Runner[In, Out]) join(in In) (*round[In, Out], int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queued >= r.opts.MaxQueued {
		return nil, 0
	}
	if n := len(r.queue); n == 0 || len(r.queue[n-1].in) == r.opts.MaxSize {
		r.queue = append(r.queue, &round[In, Out]{done: make(chan struct{})})
	}
	last := r.queue[len(r.queue)-1]
	last.in = append(last.in, in)
	r.queued++
	if !r.working {
		r.working = true
		go r.work()
	}
	return last, len(last.in) - 1
}

func (r *Runner[In, Out]) work() {
	for {
		// Waiting before taking a round lets more callers join it. Even with no gap,
		// those that are ready to run go first, or the first would get a run alone.
		time.Sleep(r.opts.Gap - time.Since(r.started))
		runtime.Gosched()
		next := r.take()
		if next == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), r.opts.Timeout)
		next.out, next.err = r.run(ctx, next.in)
		cancel()
		close(next.done)
	}
}

func (r *Runner[In, Out]) take() *round[In, Out] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		r.working = false
		return nil
	}
	next := r.queue[0]
	r.queue[0] = nil
	r.queue = r.queue[1:]
	r.queued -= len(next.in)
	r.started = time.Now()
	return next
}

// Gate runs a refresh on behalf of everyone who is waiting for one.
type Gate struct{ runner *Runner[struct{}, struct{}] }

// maxGateWaiters only guards memory: waiters cost the refresh nothing.
const maxGateWaiters = 1 << 20

// NewGate returns a Gate that starts refresh at most once every gap.
func NewGate(gap, timeout time.Duration, refresh func(context.Context) error) *Gate {
	opts := Options{MaxQueued: maxGateWaiters, Gap: gap, Timeout: timeout}
	return &Gate{New(opts, func(ctx context.Context, in []struct{}) ([]struct{}, error) {
		return in, refresh(ctx)
	})}
}

// Pass returns the result of a refresh that began after Pass was called.
func (g *Gate) Pass(ctx context.Context) error {
	_, err := g.runner.Do(ctx, struct{}{})
	return err
}
