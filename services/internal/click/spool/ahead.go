package spool

import (
	"errors"
	"fmt"
)

// Position is a place among the clicks that have not been released. It is valid
// until the next call of Next.
type Position struct {
	file   int // counts from the oldest
	offset int64
}

// Earlier returns the earlier of two positions.
func (p Position) Earlier(other Position) Position {
	if other.file < p.file || (other.file == p.file && other.offset < p.offset) {
		return other
	}
	return p
}

// ReadAhead returns the first clicks from a position on, or an empty Run that ends
// where to look next. It releases nothing, and leaves the reporting of damage to Next.
func (s *Spool) ReadAhead(at Position) (Run, error) {
	for f := s.fileAt(at.file); f != nil; f = s.fileAt(at.file) {
		sealed := f.sealed.Load() // before size, which may grow until then
		size := f.size.Load()
		if at.offset >= size {
			if !sealed {
				break
			}
			at = Position{file: at.file + 1}
			continue
		}
		run, err := readAhead(f, at, size)
		if err != nil || len(run.Clicks) > 0 {
			return run, err
		}
		at = run.End
	}
	return Run{Start: at, End: at}, nil
}

func readAhead(f *file, at Position, size int64) (Run, error) {
	r := reader{cursor: cursor{segment: f.segment}}
	chunk, err := r.readAt(f, at.offset, min(size-at.offset, MaxRunBytes))
	if err = errors.Join(err, r.close()); err != nil {
		return Run{}, fmt.Errorf("read the spool: %w", err)
	}
	if len(chunk) == 0 { // removed or cut short
		return Run{End: Position{at.file, size}}, nil
	}
	seed := checksumSeed(f.segment)
	skipped, _ := seek(chunk, seed, 0)
	return r.collect(chunk[skipped:], seed, Position{at.file, at.offset + int64(skipped)}), nil
}
