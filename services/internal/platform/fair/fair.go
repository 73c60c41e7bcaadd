// Package fair lets several parties take turns at work that only so many may do at once.
package fair

import (
	"context"
	"slices"
	"sync"
)

// Queue gives a free turn to the waiting party that holds the fewest. Among
// equals it goes round, so a party gains nothing by having many waiters.
type Queue struct {
	size, spare int

	mu   sync.Mutex // guards the fields below
	busy int
	held map[int64]int // by party, without zeros
	// line has the parties that wait, the one that was served last at the end.
	line    []int64
	waiters map[int64][]chan struct{}
}

// New returns a Queue of size turns at a time, and spare more that only a party
// with none may take. Those let a newcomer start while long turns go on.
func New(size, spare int) *Queue {
	return &Queue{size: size, spare: spare, held: map[int64]int{}, waiters: map[int64][]chan struct{}{}}
}

// Take waits for a turn, and fails only with the error of ctx. The caller
// bounds the number of waiters.
func (q *Queue) Take(ctx context.Context, party int64) (release func(), err error) {
	granted := make(chan struct{})
	q.change(func() {
		if len(q.waiters[party]) == 0 {
			q.line = append(q.line, party)
		}
		q.waiters[party] = append(q.waiters[party], granted)
	})
	select {
	case <-granted:
		return sync.OnceFunc(func() { q.change(func() { q.give(party) }) }), nil
	case <-ctx.Done():
	}
	q.change(func() {
		if i := slices.Index(q.waiters[party], granted); i >= 0 {
			q.remove(party, i)
		} else {
			q.give(party) // the turn came just as ctx ended
		}
	})
	return nil, ctx.Err()
}

// change runs fn under the lock, and then hands out the turns that are free.
func (q *Queue) change(fn func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	fn()
	for len(q.line) > 0 {
		party := slices.MinFunc(q.line, func(a, b int64) int { return q.held[a] - q.held[b] })
		if q.busy >= q.size+q.spare || q.busy >= q.size && q.held[party] > 0 {
			return
		}
		q.busy++
		q.held[party]++
		close(q.waiters[party][0])
		q.remove(party, 0)
	}
}

// remove takes a waiter away, and sends its party to the end of the line.
func (q *Queue) remove(party int64, i int) {
	q.line = slices.DeleteFunc(q.line, func(other int64) bool { return other == party })
	if q.waiters[party] = slices.Delete(q.waiters[party], i, i+1); len(q.waiters[party]) > 0 {
		q.line = append(q.line, party)
	} else {
		delete(q.waiters, party)
	}
}

func (q *Queue) give(party int64) {
	q.busy--
	if q.held[party]--; q.held[party] == 0 {
		delete(q.held, party)
	}
}
