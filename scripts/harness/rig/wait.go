package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// Patience is how long anything is waited for. It is generous because it only decides how soon
// a failure is reported.
const Patience = 90 * time.Second

// Eventually calls condition until it returns nil. If [Patience] runs out first, the test ends
// with the last error.
func Eventually(t testing.TB, condition func() error) {
	t.Helper()
	check(t, poll(condition))
}

func poll(condition func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := condition()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("still after %v: %w", Patience, err)
		}
		time.Sleep(pause)
	}
}

// Concurrently calls job for each i below n, at most width at a time. The first error stops new
// calls and ends the test.
func Concurrently(t testing.TB, n, width int, job func(i int) error) {
	t.Helper()
	jobs, ctx := errgroup.WithContext(context.Background())
	jobs.SetLimit(width)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		jobs.Go(func() error { return job(i) })
	}
	check(t, jobs.Wait())
}

// Unique returns prefix followed by ten random lower-case letters and digits, for the codes,
// hosts and names of tests that share an installation.
func Unique(prefix string) string { return prefix + strings.ToLower(rand.Text()[:10]) }
