package fair

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestPartiesTakeTurnsHoweverManyWaitersEachHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, served := New(1, 0), make(chan int64, 8)
		for _, party := range []int64{1, 1, 1, 1, 1, 2, 2, 3} {
			go func() {
				release, _ := q.Take(t.Context(), party)
				defer release()
				served <- party
				time.Sleep(time.Second)
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		var order []int64
		for range len(served) {
			order = append(order, <-served)
		}
		if want := []int64{1, 1, 2, 3, 1, 2, 1, 1}; !slices.Equal(order, want) {
			t.Errorf("served %v, want %v", order, want)
		}
	})
}

func TestSpareTurnsAreForNewcomers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(2, 1)
		var releases []func()
		for i, c := range []struct {
			party  int64
			served bool
		}{{1, true}, {1, true}, {1, false}, {2, true}, {2, false}, {3, false}} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			release, err := q.Take(ctx, c.party)
			if cancel(); (err == nil) != c.served {
				t.Fatalf("request %d got %v", i, err)
			}
			if c.served {
				releases = append(releases, release, release)
			}
		}
		for _, release := range releases {
			release()
		}
		if q.busy+len(q.held)+len(q.line)+len(q.waiters) != 0 {
			t.Errorf("left over: %d turns, %v, %v", q.busy, q.held, q.line)
		}
	})
}
