// Package shiftedclock stands in for the time package in the fault test's build of Hopline.
// It adds the duration in the file CLOCK_SHIFT_FILE to the time of day and, as the system
// does when its clock is set, leaves the monotonic reading alone.
package shiftedclock

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

var shift atomic.Int64

func init() {
	read := func() {
		text, _ := os.ReadFile(os.Getenv("CLOCK_SHIFT_FILE"))
		if by, err := time.ParseDuration(string(text)); err == nil {
			shift.Store(int64(by))
		}
	}
	read()
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			read()
		}
	}()
	now := time.Now()
	if later := shifted(now, time.Hour); later.Sub(now) != 0 || later.Unix()-now.Unix() != 3600 {
		panic("shiftedclock: time.Time has another layout in this version of Go")
	}
}

func shifted(t time.Time, by time.Duration) time.Time {
	t = t.Add(by)
	(*struct {
		wall      uint64
		monotonic int64
	})(unsafe.Pointer(&t)).monotonic -= int64(by)
	return t
}

// Now replaces time.Now.
func Now() time.Time { return shifted(time.Now(), time.Duration(shift.Load())) }

// Since replaces time.Since.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until replaces time.Until.
func Until(t time.Time) time.Duration { return t.Sub(Now()) }
