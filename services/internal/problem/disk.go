package problem

import (
	"errors"
	"syscall"
	"time"
)

// DiskFull reports that a write found no room. The cause is logged and never shown.
func DiskFull(cause error) *Error {
	e := New(Unavailable, "unavailable:disk_full", "disk full: the server has no room to store this; an operator must free some")
	e.RetryAfter, e.cause = time.Minute, cause
	return e
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
