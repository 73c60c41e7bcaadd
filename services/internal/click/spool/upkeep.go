package spool

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A click that one check has seen is shipped or synced by the next, so a power
	// cut takes at most a second's worth. While shipping keeps up nothing is
	// synced, and most files are gone before they reach the disk.
	checkInterval = 500 * time.Millisecond
	logInterval   = 30 * time.Second
)

// upkeep does the slow work that Record must not wait for, until Close.
func (s *Spool) upkeep() {
	defer close(s.done)
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	drops, failures := rate.Sometimes{Interval: logInterval}, rate.Sometimes{Interval: logInterval}
	var seen, synced uint64 // how many clicks there were at the last check, and the last sync
	for {
		select {
		case <-s.stop:
			return
		case <-s.wake:
		case <-ticker.C:
			recorded, dropped := s.counts()
			if dropped > 0 {
				drops.Do(s.reportDrops)
			}
			overdue := max(synced, s.released.Load()) < seen
			if seen = recorded; !overdue && dropped == 0 {
				s.forgetRemoved()
				break
			}
			synced = recorded
			s.metrics.syncs.Inc()
			if err := s.sync(); err != nil {
				s.metrics.syncFailures.Inc()
				failures.Do(func() { s.config.Log.Error("cannot sync the spool", "error", err) })
			}
		}
		s.makeSpare()
	}
}

func (s *Spool) counts() (recorded uint64, dropped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.next, s.dropped
}

func (s *Spool) reportDrops() {
	s.mu.Lock()
	dropped, why := s.dropped, s.dropWhy
	s.dropped = 0
	s.mu.Unlock()
	if errors.Is(why, syscall.ENOSPC) {
		why = fmt.Errorf("disk full: %w", why)
	}
	if dropped > 0 {
		s.config.Log.Error("clicks were dropped", "clicks", dropped, "error", why)
	}
}

func (s *Spool) forgetRemoved() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = slices.DeleteFunc(s.retired, func(f *file) bool { return !slices.Contains(s.files, f) })
}

// sync puts every recorded click on the disk, and closes the sealed files.
func (s *Spool) sync() (err error) {
	s.mu.Lock()
	retired, current := s.retired, s.current
	s.retired = nil
	s.mu.Unlock()
	for _, f := range retired {
		err = errors.Join(err, f.sync(), f.close())
	}
	if current != nil {
		err = errors.Join(err, current.sync())
	}
	return errors.Join(err, syncDir(s.config.Dir))
}

// syncDir makes the names of new files durable. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// makeSpare ignores failure: takeSpare tries again when the file is needed,
// and then the error has a dropped click to explain.
func (s *Spool) makeSpare() {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	if s.spare == nil {
		s.spare, _ = s.create()
	}
}

func (s *Spool) takeSpare() (*file, error) {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	if f := s.spare; f != nil {
		s.spare = nil
		return f, nil
	}
	return s.create()
}

func (s *Spool) create() (*file, error) {
	capacity := min(s.config.MaxBytes/minFiles, maxFileBytes)
	if s.used.Load()+capacity > s.config.MaxBytes {
		return nil, errFull
	}
	f, err := createFile(s.config.Dir, s.segment, s.created, capacity, !s.config.unmapped)
	for errors.Is(err, syscall.ENOSPC) && capacity > minFileBytes {
		capacity /= 2
		f, err = createFile(s.config.Dir, s.segment, s.created, capacity, !s.config.unmapped)
	}
	if err != nil {
		return nil, err
	}
	s.created++
	s.used.Add(capacity)
	return f, nil
}
