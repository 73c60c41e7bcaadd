// Package inflight bounds the memory that requests take. Bytes that have arrived
// count against a Budget, which refuses what does not fit. Decoding and working on
// them takes several times as much, so batches take Turns at that.
package inflight

import (
	"context"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hopline/hopline/services/internal/problem"
)

// Small is the size up to which a request is not counted, so that ordinary ones
// are never refused. It holds a link with the longest URL.
const Small = 16 << 10

// The budgets belong to the process, as its heap does, whichever roles share it.
var (
	// Requests is for all that is not a batch. A route that needs no credential must
	// take no more than Small, or anybody could use this up.
	Requests = &Budget{size: 8 << 20}
	// Batches holds the largest REST batch.
	Batches = &Budget{size: 104 << 20}
)

const (
	// The collector lets a heap double. While a budget has more than heavy in
	// use, it lets it grow by tightPercent, which costs little: most of it is text.
	heavy        = 16 << 20
	tightPercent = 20
)

// Budget is a number of bytes. It is safe for concurrent use.
type Budget struct {
	size int64

	mu           sync.Mutex // guards the rest
	used         int64
	usualPercent int
}

// Share is what one request holds of a Budget. Only Release may be called by
// several goroutines.
type Share struct {
	budget *Budget
	held   int64
}

// Share returns one that holds nothing yet.
func (b *Budget) Share() *Share { return &Share{budget: b} }

// Grow adds n bytes, or fails at once with a RateLimited problem. It never waits,
// because those that hold bytes would wait for each other. A share that is alone
// may exceed its budget, so every request can get through in the end.
func (s *Share) Grow(n int) error {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used+int64(n) > b.size && b.used > s.held {
		// Given up under the same lock, so that of several that grow, one goes on.
		s.add(-s.held)
		return busy()
	}
	s.add(int64(n))
	return nil
}

// Holds reports whether there is anything to release.
func (s *Share) Holds() bool { return s.held > 0 }

// Release gives back all that the share holds.
func (s *Share) Release() {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.add(-s.held)
}

func (s *Share) add(n int64) {
	b := s.budget
	wasHeavy := b.used > heavy
	s.held, b.used = s.held+n, b.used+n
	switch isHeavy := b.used > heavy; {
	case isHeavy && !wasHeavy:
		b.usualPercent = debug.SetGCPercent(tightPercent)
	case wasHeavy && !isHeavy:
		debug.SetGCPercent(b.usualPercent)
	}
}

// Reader grows the share by what is read from r, past the first Small bytes. So a
// slow sender holds only what it has sent.
func (s *Share) Reader(r io.Reader) io.Reader { return &reader{r: r, share: s, free: Small} }

type reader struct {
	r     io.Reader
	share *Share
	free  int
	err   error
}

func (r *reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.r.Read(p)
	counted := max(n-r.free, 0)
	if r.free -= n - counted; counted == 0 {
		return n, err
	}
	if r.err = r.share.Grow(counted); r.err != nil {
		return 0, r.err
	}
	return n, err
}

// BusyCode is the code of every refusal for lack of memory.
const BusyCode = "server_busy"

func busy() error {
	err := problem.New(problem.RateLimited, "server_busy", "the server holds as many large requests as it has memory for; try again shortly")
	err.RetryAfter = 2 * time.Second
	return err
}

const (
	workBytes = 64 << 20
	patience  = time.Minute
	// What a batch takes while it is worked on, for each byte and each item.
	byteCost = 4
	itemCost = 2 << 10
)

// Turns lets a few batches at a time be worked on, in the order of their arrival.
type Turns struct{ work *semaphore.Weighted }

// NewTurns returns Turns that nobody has.
func NewTurns() Turns { return Turns{semaphore.NewWeighted(workBytes)} }

// Wait returns when it is the turn of a batch, or with a RateLimited problem after
// a minute. Call done once.
func (t Turns) Wait(ctx context.Context, bytes, items int) (done func(), err error) {
	if bytes <= Small {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cost := int64(min(bytes*byteCost+items*itemCost, workBytes))
	if t.work.Acquire(ctx, cost) != nil {
		return nil, busy()
	}
	return func() { t.work.Release(cost) }, nil
}
