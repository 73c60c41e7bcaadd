package spool

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// formatVersion ends the name of every file. A file's identity is in its name
// and not in a header, where one damaged byte would cost all its clicks.
const formatVersion = 1

var fileName = regexp.MustCompile(`^([0-9a-f]{32})-(\d{10})\.v(\d{1,4})$`)

// file is one bounded part of a segment.
type file struct {
	path     string
	segment  [16]byte
	number   int   // counts from zero in each segment
	capacity int64 // what it counts against the spool's limit

	size   atomic.Int64 // where the readable bytes end
	sealed atomic.Bool  // size is final

	mu      sync.Mutex // orders sync and close; append is ordered by Spool.mu
	handle  *os.File   // nil once closed, and for a file of an earlier start
	mapping []byte     // nil where frames are written by system call
}

func createFile(dir string, segment [16]byte, number int, capacity int64, mapped bool) (*file, error) {
	path := filepath.Join(dir, fmt.Sprintf("%x-%010d.v%d", segment, number, formatVersion))
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, segment: segment, number: number, capacity: capacity, handle: handle}
	if mapped {
		if f.mapping, err = mapFile(handle, capacity); err != nil {
			return nil, errors.Join(fmt.Errorf("reserve %d bytes for %s: %w", capacity, path, err), f.remove())
		}
	}
	return f, nil
}

// listFiles returns the files that earlier starts left, each segment's in
// order, and those of the segment first before all others.
func listFiles(dir string, first [16]byte) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []*file
	for _, entry := range entries {
		parts := fileName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		f, err := leftFile(filepath.Join(dir, entry.Name()), parts[1], parts[2], parts[3])
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	rank := func(f *file) int {
		if f.segment == first {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(rank(a), rank(b)) })
	return files, nil
}

func leftFile(path, segment, number, version string) (*file, error) {
	if n, _ := strconv.Atoi(version); n > formatVersion { // fileName has checked it
		return nil, fmt.Errorf("%s was written by a newer version of Hopline: run \"hopline spool drain\" with that version first", path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, capacity: info.Size()}
	_, _ = hex.Decode(f.segment[:], []byte(segment)) // fileName has checked both
	f.number, _ = strconv.Atoi(number)
	f.size.Store(info.Size())
	f.sealed.Store(true)
	return f, nil
}

func (f *file) fits(frame []byte) bool {
	return f.size.Load()+int64(len(frame)) <= f.capacity
}

// append hands a frame to the kernel. After an error the next frame overwrites
// whatever part of this one was written.
func (f *file) append(frame []byte) (err error) {
	at := f.size.Load()
	if f.mapping != nil {
		err = copyMapped(f.mapping[at:], frame)
	} else {
		_, err = f.handle.WriteAt(frame, at)
	}
	if err == nil {
		f.size.Store(at + int64(len(frame)))
	}
	return err
}

// copyMapped turns a memory fault into an error. Reserving a file's blocks
// does not rule one out: the disk may fail, the file may be cut short, and a
// copy-on-write file system needs new blocks for each change.
func copyMapped(mapping, frame []byte) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the disk refused a write to a mapped file: %v", fault)
		}
	}()
	copy(mapping, frame)
	return nil
}

func (f *file) sync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handle == nil {
		return nil
	}
	return f.handle.Sync()
}

// close may be called more than once, but only when no append can follow.
func (f *file) close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handle == nil {
		return nil
	}
	if f.mapping != nil {
		err = unmapFile(f.mapping)
	}
	err = errors.Join(err, f.handle.Close())
	f.handle, f.mapping = nil, nil
	return err
}

func (f *file) remove() error {
	closeErr := f.close()
	if err := os.Remove(f.path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return closeErr
}
