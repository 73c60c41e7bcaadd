package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// stage orders the stop: each stage ends only after the one before it, so that
// nothing is stopped while something that needs it still runs.
type stage int

const (
	stageHTTP    stage = iota // redirects, the API and the dashboard
	stageRPC                  // the creator's port
	stageWorkers              // jobs, shipping, consuming, following the logs
	stageOps                  // health and metrics
	stages
)

// lifecycle owns a process's goroutines and resources.
type lifecycle struct {
	workers [stages][]worker
	closers []func() error
}

type worker struct {
	name string
	run  func(context.Context) error
}

// add registers work, which starts once the whole process is wired. If it
// fails, the process stops.
func (l *lifecycle) add(s stage, name string, run func(context.Context) error) {
	l.workers[s] = append(l.workers[s], worker{name, run})
}

// OnClose registers a clean-up. They run last, in reverse order, even if the
// process never started.
func (l *lifecycle) OnClose(close func() error) { l.closers = append(l.closers, close) }

// Close runs the clean-ups.
func (l *lifecycle) Close() (err error) {
	for _, close := range slices.Backward(l.closers) {
		err = errors.Join(err, close())
	}
	return err
}

// run starts every worker, and stops them in order once ctx ends or one fails.
func (l *lifecycle) run(ctx context.Context) error {
	ctx, fail := context.WithCancel(ctx)
	defer fail()
	var (
		mu       sync.Mutex // guards failures
		failures error
		running  [stages]sync.WaitGroup
		stops    [stages]context.CancelFunc
	)
	for s, workers := range l.workers {
		var stageCtx context.Context
		stageCtx, stops[s] = context.WithCancel(context.WithoutCancel(ctx))
		for _, w := range workers {
			running[s].Go(func() {
				if err := w.run(stageCtx); err != nil && !errors.Is(err, context.Canceled) {
					mu.Lock()
					defer mu.Unlock()
					failures = errors.Join(failures, fmt.Errorf("%s: %w", w.name, err))
					fail()
				}
			})
		}
	}
	<-ctx.Done()
	for s := range stages {
		stops[s]()
		running[s].Wait()
	}
	return failures
}
