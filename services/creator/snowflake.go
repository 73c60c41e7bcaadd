package creator

import (
	"sync"
	"time"
)

const (
	workerBits   = 10
	sequenceBits = 12
)

// snowflake makes ids from the time, a worker id and a sequence number.
type snowflake struct {
	now    func() time.Time
	worker uint64

	mu sync.Mutex
	// last is the milliseconds and the sequence number of the last id, as one
	// number. Counting on from it when the clock stands still or goes back
	// neither repeats an id nor waits.
	last uint64
}

func (s *snowflake) next() uint64 {
	now := uint64(s.now().UnixMilli()) << sequenceBits
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = max(now, s.last+1)
	return (s.last>>sequenceBits)<<(workerBits+sequenceBits) | s.worker<<sequenceBits | s.last&(1<<sequenceBits-1)
}
