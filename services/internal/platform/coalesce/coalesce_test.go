package coalesce

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallersNeverJoinARunThatHasStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		var sizes []int
		r := New(Options{MaxSize: 3, MaxQueued: 4, Timeout: time.Minute}, func(_ context.Context, in []int) ([]int, error) {
			sizes = append(sizes, len(in))
			<-release
			return in, nil
		})
		var wg sync.WaitGroup
		for i := range 5 {
			wg.Go(func() {
				if got, err := r.Do(t.Context(), i); got != i || err != nil {
					t.Errorf("Do(%d) = %d, %v", i, got, err)
				}
			})
			synctest.Wait()
		}
		if _, err := r.Do(t.Context(), 5); !errors.Is(err, ErrFull) {
			t.Errorf("a call past MaxQueued gave %v", err)
		}
		close(release)
		wg.Wait()
		if !slices.Equal(sizes, []int{1, 3, 1}) {
			t.Errorf("runs had sizes %v", sizes)
		}
	})
}

func TestGateIsPacedByTimeAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		g := NewGate(10*time.Millisecond, time.Second, func(context.Context) error { runs++; return nil })
		end := time.Now().Add(time.Second)
		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() {
				for time.Now().Before(end) {
					if err := g.Pass(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		time.Sleep(time.Second) // lets the worker leave the bubble
		if runs < 100 || runs > 102 {
			t.Errorf("%d refreshes in a second, want about 100", runs)
		}
	})
}
