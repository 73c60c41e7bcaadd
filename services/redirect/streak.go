package redirect

import (
	"sync/atomic"
	"time"
)

const (
	// longStreak is how many links in a row must lie in one shard before it is asked first.
	longStreak = 16
	// hunchTimeout keeps a shard that has fallen silent from holding up the links of others.
	hunchTimeout = 100 * time.Millisecond
)

// streak notices that the links which come from the database all lie in one shard, as a
// send's do until its runs are loaded. Their routes lie all over, and cost more to read than
// the links. Racing updates may lose a count, which is of no consequence.
type streak struct{ shard, length atomic.Int32 }

func (s *streak) note(shard int) {
	if s.shard.Swap(int32(shard)) != int32(shard) {
		s.end()
	}
	s.length.Store(min(s.length.Load()+1, longStreak))
}

func (s *streak) end() { s.length.Store(0) }

// hunch returns the shard that probably has the next link.
func (s *streak) hunch() (shard int, ok bool) {
	return int(s.shard.Load()), s.length.Load() == longStreak
}
