package spool

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// mapFile reserves size bytes of disk for f, so that a full disk is an error
// here and not a fault later, and maps them. What is copied into a shared
// mapping is in the page cache at once and outlives the process. The mapping
// is nil if the file system cannot provide one.
func mapFile(f *os.File, size int64) ([]byte, error) {
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Fallocate(int(f.Fd()), 0, 0, size)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	mapping, err := unix.Mmap(int(f.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if errors.Is(err, unix.ENODEV) {
		return nil, nil
	}
	return mapping, err
}

func unmapFile(mapping []byte) error { return unix.Munmap(mapping) }
