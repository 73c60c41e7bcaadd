package store

import (
	"sync/atomic"
	"time"
)

const (
	clockColumn = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) AS clock"
	// A reading of a server's clock that took longer than slowestReading is dropped, so
	// one that differs from the process's by more than clockTolerance shows a wrong clock.
	slowestReading = time.Second
	clockTolerance = 2 * time.Second
)

// serverClock follows a server's time.
type serverClock struct{ last atomic.Pointer[clockReading] }

// clockReading has no monotonic time in told, and has one in heard.
type clockReading struct{ told, heard time.Time }

// note takes the answer, in Unix microseconds, to a query that was sent at the time asked.
func (c *serverClock) note(asked time.Time, told int64) {
	if heard := time.Now(); heard.Sub(asked) <= slowestReading {
		c.last.Store(&clockReading{time.UnixMicro(told), heard})
	}
}

// Now returns the time for leases, due times and events, which processes must agree on.
// It is the process's own, unless that is seconds away from the time of db's server.
//
// The server's clock may itself be set back. Whoever waits for a stored time therefore
// also takes one that lies further ahead than any that is ever written.
func (db DB) Now() time.Time {
	own, w := time.Now(), db.store.watch.Load()
	if w == nil {
		return own
	}
	reading := w.servers[db.Server.Index].clock.last.Load()
	if reading == nil {
		return own
	}
	if theirs := reading.told.Add(own.Sub(reading.heard)); theirs.Sub(own).Abs() > clockTolerance {
		return theirs
	}
	return own
}

// SweepTime returns the earlier of the process's time and its server's, so that one
// clock that runs ahead deletes nothing early.
func (db DB) SweepTime() time.Time {
	if agreed := db.Now(); agreed.Before(time.Now()) {
		return agreed
	}
	return time.Now()
}
