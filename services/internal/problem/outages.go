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

// WentBack reports that a database server lacks commits that it once had. Its
// name is logged and never shown.
func WentBack(server string) *Error {
	e := New(Unavailable, "unavailable:went_back", "a database server has gone back in time; an operator must run 'hopline recover'")
	e.RetryAfter, e.cause = time.Minute, errors.New(server)
	return e
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
