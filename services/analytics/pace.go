package analytics

import (
	"sync/atomic"
	"time"
)

const (
	// mostClicks in a transaction is about what a backlog is delivered in.
	mostClicks         = 10_000
	sqliteFewestClicks = 1000
	// sqliteLongestTurn is how long a transaction is allowed to grow.
	sqliteLongestTurn = 500 * time.Millisecond
)

// A pace sizes the transactions of a SQLite shard. A commit writes each page that it has
// touched, and a send's clicks are scattered, so large ones cost far less a click. But the
// file has one writer, so they grow only while nobody else is kept waiting.
type pace struct{ clicks atomic.Int64 }

func (p *pace) size() int { return max(int(p.clicks.Load()), sqliteFewestClicks) }

// note takes in a transaction that has ended, and whether a writer waited meanwhile.
func (p *pace) note(clicks int, took time.Duration, waited bool) {
	next := min(max(p.size(), 2*clicks), mostClicks)
	if waited {
		next = p.size() / 4
	}
	p.clicks.Store(min(int64(next), int64(clicks)*int64(sqliteLongestTurn)/int64(max(took, 1))))
}
