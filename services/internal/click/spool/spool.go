// Package spool keeps clicks on local disk from the moment of the redirect
// until they have been shipped.
//
// Each Open starts a segment with a random id and numbers its clicks from
// zero. No later start adds to that segment, so whatever a crash does to the
// files, an identity (segment, index) never comes to mean another click.
package spool

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hopline/hopline/services/internal/click"
)

const (
	// DefaultMaxBytes is the limit of a spool whose Config sets none.
	DefaultMaxBytes = 1 << 30
	// MinBytes is the lowest limit that a spool accepts.
	MinBytes = 64 << 10

	maxFileBytes = 8 << 20
	// minFileBytes is the last of a disk that is worth taking.
	minFileBytes = 16 << 10
	// minFiles keeps files small beside the limit, since space comes back only
	// a file at a time.
	minFiles = 8
	// createPause spares a failing disk an attempt for each click.
	createPause = 100 * time.Millisecond
)

// ErrLocked means that another process is using the directory.
var ErrLocked = errors.New("another process is using the spool")

var (
	errFull   = errors.New("the spool has reached its size limit")
	errClosed = errors.New("the spool is closed")
)

// Config describes a Spool.
type Config struct {
	// Dir is created if it is missing.
	Dir string
	// MaxBytes bounds the files in Dir. Zero means DefaultMaxBytes.
	MaxBytes int64
	// Log and Metrics may be nil.
	Log     *slog.Logger
	Metrics prometheus.Registerer

	// unmapped selects the write method of other systems, for tests.
	unmapped bool
}

// Spool is a bounded queue of clicks on disk. Any number of goroutines may
// call Record. One at a time may call Next, Pin and Release, and not during or
// after Close.
type Spool struct {
	config  Config
	lock    *flock.Flock
	segment [16]byte
	seed    uint32
	metrics *metrics
	used    atomic.Int64 // the capacity of all files
	// released is how many clicks of this segment have been shipped.
	released atomic.Uint64
	reader   reader
	label    Label

	wake chan struct{} // asks upkeep for a spare file
	stop chan struct{}
	done chan struct{}

	mu       sync.Mutex // guards the fields below; taken before spareMu
	files    []*file    // those with clicks to ship, oldest first
	current  *file      // the last of files, or nil if none can be written
	retired  []*file    // sealed, and still to be synced and closed
	next     uint64     // the index of the next click
	frame    [maxFrame]byte
	closed   bool
	dropped  int   // since the last report in the log
	dropWhy  error // of the last drop
	pauseEnd time.Time

	spareMu sync.Mutex // guards the fields below
	spare   *file      // made ahead, so that no redirect waits for it
	created int
}

// Open locks the directory and starts a new segment. Clicks that earlier
// starts left there are shipped first. A full disk is not an error here: it
// shows as dropped clicks.
func Open(config Config) (*Spool, error) {
	if config.MaxBytes == 0 {
		config.MaxBytes = DefaultMaxBytes
	}
	if config.MaxBytes < MinBytes {
		return nil, fmt.Errorf("a spool needs at least %d bytes, not %d", MinBytes, config.MaxBytes)
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	lock, err := lockDir(config.Dir)
	if err != nil {
		return nil, fmt.Errorf("open the spool in %s: %w", config.Dir, err)
	}
	s := &Spool{
		config: config, lock: lock,
		wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{}),
	}
	_, _ = rand.Read(s.segment[:]) // never fails
	s.seed = checksumSeed(s.segment)
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("open the spool in %s: %w", config.Dir, err), lock.Unlock())
	}
	s.metrics = newMetrics(s)
	s.makeSpare()
	go s.upkeep()
	return s, nil
}

func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	return lock, err
}

func (s *Spool) load() (err error) {
	if s.label, err = readLabel(s.config.Dir); err != nil {
		return err
	}
	if s.reader.cursor, err = openCursor(filepath.Join(s.config.Dir, "cursor")); err != nil {
		return err
	}
	if s.files, err = listFiles(s.config.Dir, s.reader.cursor.segment); err != nil {
		return errors.Join(err, s.reader.cursor.close())
	}
	for _, f := range s.files {
		s.used.Add(f.capacity)
	}
	return nil
}

// Record adds a click, which from then on survives the death of the process.
// It keeps no reference to c, cuts overlong headers and does not allocate. A
// click that cannot be kept is counted as dropped, so that the redirect can go
// on.
func (s *Spool) Record(c *click.Click) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.append(putFrame(s.frame[:], s.seed, s.next, c)); err != nil {
		s.dropped++
		s.dropWhy = err
		s.metrics.drop(err)
		return
	}
	s.next++
}

func (s *Spool) append(frame []byte) error {
	if s.closed {
		return errClosed
	}
	if s.current == nil || !s.current.fits(frame) {
		if err := s.rotate(); err != nil {
			return err
		}
	}
	err := s.current.append(frame)
	if err != nil && (s.current.size.Load() > 0 || s.current.mapping != nil) {
		// Only a sealed file is ever removed, which is what frees a full disk.
		s.seal()
		s.pauseEnd = time.Now().Add(createPause)
	}
	return err
}

func (s *Spool) rotate() error {
	s.seal()
	if time.Now().Before(s.pauseEnd) {
		return s.dropWhy
	}
	f, err := s.takeSpare()
	if err != nil {
		if !errors.Is(err, errFull) {
			s.pauseEnd = time.Now().Add(createPause)
		}
		return err
	}
	s.current = f
	s.files = append(s.files, f)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

func (s *Spool) seal() {
	if s.current != nil {
		s.current.sealed.Store(true)
		s.retired = append(s.retired, s.current)
		s.current = nil
	}
}

// Backlog returns how many bytes wait to be shipped. Files of an earlier start
// count in full until they have been read.
func (s *Spool) Backlog() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := -s.reader.offset.Load()
	for _, f := range s.files {
		total += f.size.Load()
	}
	return total
}

// Close syncs what has not been shipped, removes the rest and unlocks the
// directory. Record may still be called, and counts its click as dropped.
func (s *Spool) Close() error {
	s.mu.Lock()
	already := s.closed
	s.closed = true
	s.seal()
	s.mu.Unlock()
	if already {
		return nil
	}
	close(s.stop)
	<-s.done
	s.reportDrops()
	return errors.Join(s.removeUnneeded(), s.sync(), s.reader.close(), s.reader.cursor.close(), s.lock.Unlock())
}

func (s *Spool) removeUnneeded() (err error) {
	if s.spare != nil {
		err = s.spare.remove()
	}
	if f := s.oldest(); f != nil && s.reader.offset.Load() == f.size.Load() {
		err = errors.Join(err, s.discard(f))
	}
	return err
}
