package changelog

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// falsePositives is low because each one costs a query that a stranger chose
	// to cause. It takes 19 bits a route.
	falsePositives = 0.0001
	absentSlots    = 512 // in each shard
)

// Verdict is what a follower can say about a key.
type Verdict uint8

// The verdicts, as of the last catch-up with the shard of the key's route.
const (
	Unknown     Verdict = iota // the filter is not in use
	Probable                   // the filter has the key
	Filtered                   // the filter lacks it
	KnownAbsent                // the filter has it, but a negative entry denies it
)

// Absent reports whether the key had no route.
func (v Verdict) Absent() bool { return v >= Filtered }

// routes is what a follower knows of one shard's routes.
type routes struct {
	mu     sync.RWMutex // guards the fields, and the contents of filter
	head   linkdb.Head  // as of the last catch-up
	filter *filter      // nil while there is none
}

// filter holds the routes of one epoch up to a position.
type filter struct {
	epoch, position int64
	capacity        int64
	bloom           *bloom.BloomFilter
	// absent has keys that pass the filter but had no route. Whole keys are
	// kept, so that a crafted collision of hashes cannot deny a real link.
	absent [absentSlots]link.Key
}

func newFilter(epoch, capacity int64) *filter {
	return &filter{epoch: epoch, capacity: capacity, bloom: bloom.NewWithEstimates(uint(capacity), falsePositives)}
}

func (f *filter) slot(hash uint64) *link.Key { return &f.absent[(hash>>32)%absentSlots] }

func (f *filter) add(hashes []uint64) {
	var data [8]byte
	for _, hash := range hashes {
		binary.LittleEndian.PutUint64(data[:], hash)
		f.bloom.Add(data[:])
		*f.slot(hash) = link.Key{}
	}
	f.position += int64(len(hashes))
}

// current returns the filter if it holds every route up to the head, so that a
// filter which is loading or behind denies nothing. The caller holds the lock.
func (r *routes) current() *filter {
	if r.filter == nil || r.filter.epoch != r.head.Epoch || r.filter.position < r.head.Routes {
		return nil
	}
	return r.filter
}

// follow adds the routes up to head. If it cannot read them all, the filter is
// out of use until a later catch-up has.
func (r *routes) follow(ctx context.Context, db store.DB, head linkdb.Head) {
	r.mu.RLock()
	f, from := r.filter, int64(0)
	if f != nil {
		from = f.position
	}
	r.mu.RUnlock()
	var hashes []uint64
	if f != nil && f.epoch == head.Epoch && from < head.Routes {
		var err error
		if hashes, err = linkdb.Routes(ctx, db, from); err != nil {
			hashes = nil
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case head.Epoch != r.head.Epoch || head.Routes < r.head.Routes:
		r.filter = nil // the shard was restored
	case f != nil && f == r.filter:
		f.add(hashes)
	}
	r.head = head
}

// Check returns what the follower knows of a key with the given hash. To answer
// a request with "no such link", first CatchUp and then Check again.
func (f *Follower) Check(key link.Key, hash uint64) Verdict {
	r := &f.shards[f.ShardOf(hash)].routes
	r.mu.RLock()
	defer r.mu.RUnlock()
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], hash)
	switch filter := r.current(); {
	case filter == nil:
		return Unknown
	case !filter.bloom.Test(data[:]):
		return Filtered
	case *filter.slot(hash) == key:
		return KnownAbsent
	}
	return Probable
}

// Watch is called before the route of a key is read from its shard. If there
// turns out to be none, call the function that it returns, which makes a
// negative entry unless routes have been added meanwhile.
func (f *Follower) Watch(key link.Key, hash uint64) (noteAbsent func()) {
	r := &f.shards[f.ShardOf(hash)].routes
	r.mu.RLock()
	defer r.mu.RUnlock()
	before := r.current()
	if before == nil {
		return func() {}
	}
	position := before.position
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if before.position == position {
			*before.slot(hash) = key
		}
	}
}

// Loading returns the number of shards whose filter is not in use.
func (f *Follower) Loading() (n int) {
	for _, s := range f.shards {
		s.routes.mu.RLock()
		if s.routes.current() == nil {
			n++
		}
		s.routes.mu.RUnlock()
	}
	return n
}
