package sheet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
)

// TempFile is a scratch file that does not outlive its process.
type TempFile struct {
	*os.File
	unlinked bool
}

// NewTempFile creates a scratch file in dir, or in the system's directory.
func NewTempFile(dir string) (*TempFile, error) {
	f, err := os.CreateTemp(dir, "hopline-sheet-")
	if err != nil {
		return nil, fmt.Errorf("create a temporary file: %w", err)
	}
	// Without a name, recipients' data cannot be left behind by a crash.
	// Windows refuses while the file is open.
	return &TempFile{File: f, unlinked: os.Remove(f.Name()) == nil}, nil
}

// Close closes and removes the file.
func (f *TempFile) Close() error {
	err := f.File.Close()
	if !f.unlinked {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}

const (
	spillPage   = 4 << 10
	spillCached = 512     // pages
	spillTail   = 1 << 20 // a multiple of spillPage
)

// spill is an append-only run of bytes that keeps its tail and a few recently
// read pages in memory, and the rest on disk.
type spill struct {
	dir     string
	file    *TempFile
	flushed int64
	tail    []byte
	pages   [spillCached]struct {
		start int64
		data  []byte
	}
}

func (s *spill) size() int64 { return s.flushed + int64(len(s.tail)) }

func (s *spill) write(b []byte) (err error) {
	if s.tail = append(s.tail, b...); len(s.tail) < spillTail {
		return nil
	}
	if s.file == nil {
		if s.file, err = NewTempFile(s.dir); err != nil {
			return err
		}
	}
	whole := len(s.tail) - len(s.tail)%spillPage
	if _, err := s.file.Write(s.tail[:whole]); err != nil {
		return fmt.Errorf("write a temporary file: %w", err)
	}
	s.flushed += int64(whole)
	s.tail = append(s.tail[:0], s.tail[whole:]...)
	return nil
}

// read appends the bytes in [from, to) to dst.
func (s *spill) read(dst []byte, from, to int64) ([]byte, error) {
	for from < min(to, s.flushed) {
		start := from - from%spillPage
		page := &s.pages[start/spillPage%spillCached]
		if page.data == nil || page.start != start {
			page.start, page.data = start, append(page.data[:0], make([]byte, spillPage)...)
			if _, err := s.file.ReadAt(page.data, start); err != nil {
				return nil, fmt.Errorf("read a temporary file: %w", err)
			}
		}
		part := page.data[from-start : min(to-start, spillPage)]
		dst, from = append(dst, part...), from+int64(len(part))
	}
	if from < to {
		dst = append(dst, s.tail[from-s.flushed:to-s.flushed]...)
	}
	return dst, nil
}

func (s *spill) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// stringTable is a list of strings of any length in bounded memory.
type stringTable struct {
	text, ends spill
	count      int64
	buf        []byte
}

func newStringTable(dir string) *stringTable {
	t := &stringTable{}
	t.text.dir, t.ends.dir = dir, dir
	t.ends.tail = make([]byte, 8) // the first string starts at 0
	return t
}

func (t *stringTable) add(b []byte) error {
	if err := t.text.write(b); err != nil {
		return err
	}
	t.count++
	t.buf = binary.LittleEndian.AppendUint64(t.buf[:0], uint64(t.text.size()))
	return t.ends.write(t.buf)
}

// get returns string i, which must exist. It is valid until the next call.
func (t *stringTable) get(i int64) (b []byte, err error) {
	if t.buf, err = t.ends.read(t.buf[:0], 8*i, 8*i+16); err != nil {
		return nil, err
	}
	from, to := binary.LittleEndian.Uint64(t.buf), binary.LittleEndian.Uint64(t.buf[8:])
	t.buf, err = t.text.read(t.buf[:0], int64(from), int64(to))
	return t.buf, err
}

func (t *stringTable) close() error {
	if t == nil {
		return nil
	}
	return errors.Join(t.text.close(), t.ends.close())
}
