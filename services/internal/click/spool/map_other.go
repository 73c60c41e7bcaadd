//go:build !linux

package spool

import "os"

// mapFile gives no mapping here, so frames are written by system call.
func mapFile(*os.File, int64) ([]byte, error) { return nil, nil }

func unmapFile([]byte) error { return nil }
