package delivery

import (
	"context"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/click"
)

// lanePatience is how long the other lanes wait for a write that has not failed.
const lanePatience = 3 * time.Second

// position is a place in a topic or a spool.
type position[P any] interface {
	// Earlier returns the latest position that is after neither.
	Earlier(P) P
}

// lanes lets the shards that are well go on while another is not.
//
// A part that fails, or takes too long, is tried again in the background, and its
// lane is held: it is given nothing more. Once that part is stored, the reader goes
// back to where the lane was held, and the other lanes pass over what they have.
// One goroutine uses a lanes.
type lanes[P position[P]] struct {
	ctx      context.Context
	stop     context.CancelFunc
	failures *failures
	writes   sync.WaitGroup
	held     map[int64]*attempt[P]
	// ended has a value if a write has ended since it was last read.
	ended chan struct{}
}

type attempt[P any] struct {
	from P
	// late is closed at the first failure, and done once the part is stored.
	late, done chan struct{}
}

func newLanes[P position[P]](ctx context.Context, failures *failures) *lanes[P] {
	ctx, stop := context.WithCancel(ctx)
	return &lanes[P]{ctx: ctx, stop: stop, failures: failures, held: map[int64]*attempt[P]{}, ended: make(chan struct{}, 1)}
}

// close gives up the held parts.
func (l *lanes[P]) close() {
	l.stop()
	l.writes.Wait()
}

func (l *lanes[P]) isHeld(lane int64) bool { return l.held[lane] != nil }

// write stores the parts that were read at from, or holds their lanes.
func (l *lanes[P]) write(parts []click.Part, from P) {
	// The reader may have gone back for one lane to before another's hold.
	for _, a := range l.held {
		a.from = a.from.Earlier(from)
	}
	started := map[int64]*attempt[P]{}
	for _, part := range parts {
		if !l.isHeld(part.Lane) {
			started[part.Lane] = l.start(part, from)
		}
	}
	patience, cancel := context.WithTimeout(l.ctx, lanePatience)
	defer cancel()
	for lane, a := range started {
		select {
		case <-a.done:
		case <-a.late:
		case <-patience.Done():
		}
		if !isClosed(a.done) {
			l.held[lane] = a
		}
	}
}

func (l *lanes[P]) start(part click.Part, from P) *attempt[P] {
	a := &attempt[P]{from: from, late: make(chan struct{}), done: make(chan struct{})}
	failed := sync.OnceFunc(func() { close(a.late) })
	l.writes.Go(func() {
		err := l.failures.retry(l.ctx, func() error {
			err := part.Write(l.ctx)
			if err != nil {
				failed()
			}
			return err
		})
		if err != nil {
			return
		}
		close(a.done)
		select {
		case l.ended <- struct{}{}:
		default:
		}
	})
	return a
}

// resume frees the lanes whose part has been stored. If there were any, a reader
// that is at a position must go on from the one returned.
func (l *lanes[P]) resume(at P) (_ P, rewound bool) {
	for lane, a := range l.held {
		if isClosed(a.done) {
			at, rewound = at.Earlier(a.from), true
			delete(l.held, lane)
		}
	}
	return at, rewound
}

// stored returns the position before which every lane has everything, for a
// reader that is at a position.
func (l *lanes[P]) stored(at P) P {
	for _, a := range l.held {
		at = at.Earlier(a.from)
	}
	return at
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
