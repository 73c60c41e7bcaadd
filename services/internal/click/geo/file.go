package geo

import (
	"bytes"
	"errors"
	"log/slog"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// checkEvery is how often a file is looked at for a change.
	checkEvery = 2 * time.Second
	// maxFileSize is far above the size of any city database.
	maxFileSize = 2 << 30
)

// A source is one version of a file. It is read into memory rather than mapped,
// because a mapped file that is overwritten in place kills the process.
type source interface{ lookup(netip.Addr) Place }

// file is a database that the operator may replace at any time.
type file struct {
	path    string
	log     *slog.Logger
	current atomic.Pointer[source]

	mu      sync.Mutex // guards the fields below, and is held through a check
	timer   *time.Timer
	tried   os.FileInfo // the file as last read, whether or not it was valid
	stopped bool
}

func openFile(path string, log *slog.Logger) (*file, error) {
	f := &file{path: path, log: log}
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, err := f.load(); err != nil {
		return nil, err
	}
	f.timer = time.AfterFunc(checkEvery, f.check)
	return f, nil
}

func (f *file) source() source { return *f.current.Load() }

func (f *file) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stopped = true
	f.timer.Stop()
}

func (f *file) check() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopped {
		return
	}
	if changed, err := f.load(); err != nil {
		f.log.Warn("keeping the previous location database", "path", f.path, "error", err)
	} else if changed {
		f.log.Info("reloaded the location database", "path", f.path)
	}
	f.timer.Reset(checkEvery)
}

// load reads the file unless it is as last tried, so a bad one is reported once.
func (f *file) load() (changed bool, err error) {
	info, err := os.Stat(f.path)
	if err != nil {
		if f.tried == nil && f.current.Load() != nil {
			return false, nil
		}
		f.tried = nil
		return false, err
	}
	if f.tried != nil && sameVersion(f.tried, info) {
		return false, nil
	}
	f.tried = info
	s, err := read(f.path, info)
	if err != nil {
		return false, err
	}
	f.current.Store(&s)
	return true, nil
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func read(path string, info os.FileInfo) (source, error) {
	if info.IsDir() {
		return nil, errors.New("it is a folder; name the .mmdb or .xdb file")
	}
	if info.Size() > maxFileSize {
		return nil, errors.New("it is larger than the limit of 2 GiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if after, err := os.Stat(path); err != nil || !sameVersion(info, after) {
		return nil, errors.New("it is still being written")
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("it is compressed; unpack it and name the .mmdb or .xdb file")
	}
	if isXDB(data) {
		return openXDB(data)
	}
	return openMMDB(data)
}
