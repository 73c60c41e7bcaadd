package spool

import (
	"errors"
	"os"
	"runtime"
	"time"

	"golang.org/x/time/rate"
)

const (
	syncInterval = time.Second
	logInterval  = 30 * time.Second
)

// upkeep does the slow work that Record must not wait for, until Close.
func (s *Spool) upkeep() {
	defer close(s.done)
	ticker := time.NewTicker(syncInterval)
	defer ticker.Stop()
	drops, failures := rate.Sometimes{Interval: logInterval}, rate.Sometimes{Interval: logInterval}
	var synced uint64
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
			if recorded == synced && dropped == 0 {
				break
			}
			synced = recorded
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
	if dropped > 0 {
		s.config.Log.Error("clicks were dropped", "clicks", dropped, "error", why)
	}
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
	if err != nil {
		return nil, err
	}
	s.created++
	s.used.Add(capacity)
	return f, nil
}
