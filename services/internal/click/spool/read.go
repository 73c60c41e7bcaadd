package spool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/hopline/hopline/pkg/clickbatch"
)

const (
	// MaxRunBytes bounds the clicks of a Run. It keeps a batch well below a Kafka
	// broker's default limit even if it does not compress.
	MaxRunBytes  = 512 << 10
	longRunBytes = 2 << 20
)

// Run is some consecutive clicks of one segment.
type Run struct {
	Segment [16]byte
	First   uint64
	// Clicks are encoded hopline.click.v1.Click messages. They are valid until
	// the next call of Next.
	Clicks [][]byte
	// Left is set for the clicks of an earlier start.
	Left bool
	// Start is where the first click lies, and End where the last one ends.
	Start, End Position
}

// Cut returns at most the first n clicks.
func (r Run) Cut(n int) Run {
	for len(r.Clicks) > n {
		last := len(r.Clicks) - 1
		r.End.offset -= int64(frameHeader + len(r.Clicks[last]))
		r.Clicks = r.Clicks[:last]
	}
	return r
}

// reader is the place in the oldest file from which the next Run is read.
type reader struct {
	cursor cursor
	// counting is false while the cursor's index is a guess, so that clicks
	// before the first one found are not reported as lost.
	counting bool
	offset   atomic.Int64 // Backlog reads it too
	handle   *os.File
	buf      []byte
	clicks   [][]byte
}

// Next returns the oldest clicks that have not been released, or an empty Run
// if there are none. It passes over damage, counting what was lost.
func (s *Spool) Next() (Run, error) { return s.nextRun(MaxRunBytes) }

// NextLong is Next with a bound of several times MaxRunBytes. A database stores
// a backlog more cheaply in few large commits.
func (s *Spool) NextLong() (Run, error) { return s.nextRun(longRunBytes) }

func (s *Spool) nextRun(mostBytes int64) (Run, error) {
	for f := s.oldest(); f != nil; f = s.oldest() {
		sealed := f.sealed.Load() // before size, which may grow until then
		size := f.size.Load()
		if s.reader.offset.Load() < size {
			run, err := s.read(f, size, mostBytes)
			if err != nil || len(run.Clicks) > 0 {
				return run, err
			}
			continue
		}
		if !sealed {
			break
		}
		if err := s.discard(f); err != nil {
			return Run{}, fmt.Errorf("remove a shipped spool file: %w", err)
		}
	}
	return Run{}, nil
}

// Release lets go of the Run that Next has just returned.
func (s *Spool) Release(run Run) {
	r := &s.reader
	r.offset.Store(run.End.offset)
	r.cursor.next = run.First + uint64(len(run.Clicks))
	if run.Segment == s.segment {
		s.released.Store(r.cursor.next)
	}
	_ = r.cursor.save() // at worst, a restart ships these clicks again
}

// Pin returns the partition for the segment of the Run that Next has just
// returned: the one that was first proposed for it, even before a restart.
// Otherwise adding partitions would let new clicks overtake older ones, which
// analytics would then take for repeats.
func (s *Spool) Pin(proposed int) int {
	c := &s.reader.cursor
	if c.partition == unpinned {
		c.partition = int32(proposed)
		// Shipping is what frees a full disk, so it must not depend on this.
		if err := errors.Join(c.save(), c.handle.Sync()); err != nil {
			s.config.Log.Warn("cannot save the spool's cursor", "error", err)
		}
	}
	return int(c.partition)
}

func (s *Spool) oldest() *file { return s.fileAt(0) }

func (s *Spool) fileAt(i int) *file {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i >= len(s.files) {
		return nil
	}
	return s.files[i]
}

func (s *Spool) discard(f *file) error {
	if err := errors.Join(s.reader.close(), f.remove()); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = s.files[1:]
	s.reader.offset.Store(0)
	s.used.Add(-f.capacity)
	return nil
}

// read either returns clicks or moves the offset forward.
func (s *Spool) read(f *file, size, mostBytes int64) (Run, error) {
	r := &s.reader
	r.enter(f)
	start := r.offset.Load()
	want := min(size-start, mostBytes)
	chunk, err := r.readAt(f, start, want)
	if err != nil {
		return Run{}, fmt.Errorf("read the spool: %w", err)
	}
	if len(chunk) == 0 {
		s.config.Log.Error("a spool file was removed or cut short", "file", f.path, "offset", start)
		s.metrics.damagedBytes.Add(float64(size - start))
		r.offset.Store(size)
		return Run{}, nil
	}
	seed := checksumSeed(f.segment)
	skipped, damaged := seek(chunk, seed, r.cursor.next)
	if damaged > 0 {
		s.config.Log.Warn("passed over damaged or unfinished records in the spool", "file", f.path, "offset", start, "bytes", damaged)
		s.metrics.damagedBytes.Add(float64(damaged))
	}
	r.offset.Store(start + int64(skipped))
	run := r.collect(chunk[skipped:], seed, Position{offset: r.offset.Load()})
	run.Left = f.segment != s.segment
	if len(run.Clicks) > 0 {
		s.noteLoss(f, run.First)
	}
	return run, nil
}

// enter points the cursor at f's segment.
func (r *reader) enter(f *file) {
	if r.cursor.segment != f.segment {
		r.cursor.segment, r.cursor.next, r.cursor.partition = f.segment, 0, unpinned
		r.counting = false
	}
	r.counting = r.counting || f.number == 0 || r.cursor.next > 0
}

// readAt returns fewer bytes than wanted if the file has been cut or removed.
func (r *reader) readAt(f *file, offset, want int64) ([]byte, error) {
	if r.handle == nil {
		handle, err := os.Open(f.path)
		if errors.Is(err, os.ErrNotExist) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		r.handle = handle
	}
	r.buf = slices.Grow(r.buf, int(want))
	n, err := r.handle.ReadAt(r.buf[:want], offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, r.close())
	}
	return r.buf[:n], nil
}

// seek finds the first frame whose index is at least next. It also counts the
// bytes on the way that are neither part of a frame nor the zeros of unused space.
func seek(chunk []byte, seed uint32, next uint64) (offset, damaged int) {
	// Unless the file ends here, the chunk may end within a frame.
	limit := len(chunk)
	if limit >= MaxRunBytes {
		limit -= maxFrame
	}
	for offset < limit {
		index, encoded := parseFrame(chunk[offset:], seed)
		switch {
		case encoded == nil:
			if chunk[offset] != 0 {
				damaged++
			}
			offset++
		case index < next:
			offset += frameHeader + len(encoded)
		default:
			return offset, damaged
		}
	}
	return offset, damaged
}

// collect takes the consecutive clicks at the start of chunk, which lies at start.
func (r *reader) collect(chunk []byte, seed uint32, start Position) Run {
	run := Run{Segment: r.cursor.segment, Clicks: r.clicks[:0], Start: start, End: start}
	for len(run.Clicks) < clickbatch.MaxClicks {
		index, encoded := parseFrame(chunk, seed)
		if len(run.Clicks) == 0 {
			run.First = index
		}
		if encoded == nil || index < r.cursor.next || index != run.First+uint64(len(run.Clicks)) {
			break
		}
		run.Clicks = append(run.Clicks, encoded)
		run.End.offset += int64(frameHeader + len(encoded))
		chunk = chunk[frameHeader+len(encoded):]
	}
	r.clicks = run.Clicks
	return run
}

func (s *Spool) noteLoss(f *file, found uint64) {
	r := &s.reader
	if lost := found - r.cursor.next; lost > 0 && r.counting {
		s.config.Log.Error("clicks were lost to damage in the spool", "file", f.path, "first", r.cursor.next, "clicks", lost)
		s.metrics.lost.Add(float64(lost))
	}
	r.cursor.next, r.counting = found, true
}

func (r *reader) close() error {
	if r.handle == nil {
		return nil
	}
	err := r.handle.Close()
	r.handle = nil
	return err
}
