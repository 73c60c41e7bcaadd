package creator

import (
	"context"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

const (
	workerBits   = 10
	sequenceBits = 12
)

// snowflake makes ids from the time, a worker id and a sequence number.
type snowflake struct {
	now     func() time.Time
	workers *store.Sequence

	mu     sync.Mutex // guards the rest
	worker int64      // zero until the first id is needed
	// last is the milliseconds and the sequence number of the last id, as one
	// number. Counting on from it when the clock stands still or goes back
	// neither repeats an id nor waits.
	last uint64
}

func (s *snowflake) next(ctx context.Context) (id uint64, err error) {
	now := uint64(s.now().UnixMilli()) << sequenceBits
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worker == 0 {
		if s.worker, err = s.workers.Take(ctx, 1); err != nil {
			return 0, err
		}
	}
	s.last = max(now, s.last+1)
	worker := uint64(s.worker) % (1 << workerBits)
	return (s.last>>sequenceBits)<<(workerBits+sequenceBits) | worker<<sequenceBits | s.last&(1<<sequenceBits-1), nil
}
