package backupfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/golang/snappy"
)

// Reader reads a backup.
type Reader struct {
	Header Header

	in  *snappy.Reader
	sum hash.Hash
}

// NewReader reads the header. It refuses a format that is newer than its own.
func NewReader(r io.Reader) (*Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if err := readVersion(buffered); err != nil {
		return nil, err
	}
	reader := &Reader{in: snappy.NewReader(buffered), sum: sha256.New()}
	kind, body, err := reader.record()
	if err != nil {
		return nil, err
	}
	if kind != kindHeader || json.Unmarshal(body, &reader.Header) != nil {
		return nil, damaged("it has no header")
	}
	return reader, nil
}

func readVersion(r *bufio.Reader) error {
	start, err := r.Peek(len(magic) + 8)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	number, ours := strings.CutPrefix(line, magic)
	version, err := strconv.Atoi(number)
	switch {
	case len(start) == 0:
		return damaged("it is empty")
	case strings.HasPrefix(line, "\x1f\x8b"), strings.HasPrefix(line, "PK\x03\x04"):
		return errors.New("this is a gzip or zip file: unpack it first")
	case !ours && (whole || !strings.HasPrefix(magic, line)):
		return errors.New(`this is not a file that "hopline backup" wrote, or its start is damaged`)
	case !whole || err != nil || version < 1:
		return damaged("its first line is cut short or changed")
	case version > formatVersion:
		return fmt.Errorf("the backup was written by a newer Hopline (format %d; this program knows %d): upgrade this program", version, formatVersion)
	}
	_, err = r.Discard(len(line) + 1)
	return err
}

// Each calls visit for every row, which visit may keep. Only when it returns
// nil is the backup known to be whole, so read a backup once before acting on it.
func (r *Reader) Each(visit func(*Table, Row) error) error {
	var table *Table
	for {
		kind, body, err := r.record()
		switch {
		case err != nil:
		case kind == kindEnd:
			return r.finish(body)
		case kind == kindTable:
			if table = new(Table); json.Unmarshal(body, table) != nil {
				err = damaged("a table cannot be read")
			}
		case kind == kindRow && table != nil:
			var row Row
			if row, err = parseRow(body, len(table.Columns)); err == nil {
				err = visit(table, row)
			}
		default:
			err = damaged("a record is out of place")
		}
		if err != nil {
			return err
		}
	}
}

func (r *Reader) record() (kind byte, body []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(r.in, head[:]); err != nil {
		return 0, nil, readError(err)
	}
	size := binary.LittleEndian.Uint32(head[1:])
	if size > maxRecord {
		return 0, nil, damaged("a record is too large")
	}
	body = make([]byte, size)
	if _, err := io.ReadFull(r.in, body); err != nil {
		return 0, nil, readError(err)
	}
	if head[0] != kindEnd {
		r.sum.Write(head[:])
		r.sum.Write(body)
	}
	return head[0], body, nil
}

func (r *Reader) finish(sum []byte) error {
	if !bytes.Equal(sum, r.sum.Sum(nil)) {
		return damaged("its checksum does not match")
	}
	if _, err := r.in.ReadByte(); !errors.Is(err, io.EOF) {
		return damaged("something follows its end")
	}
	return nil
}

func parseRow(b []byte, columns int) (Row, error) {
	row := make(Row, 0, columns)
	for len(b) > 0 && len(row) < columns {
		value, n := parseValue(b[0], b[1:])
		if n < 0 {
			break
		}
		row, b = append(row, value), b[1+n:]
	}
	if len(b) > 0 || len(row) < columns {
		return nil, damaged("a row does not match its table")
	}
	return row, nil
}

// parseValue returns a negative size if b does not start with such a value.
func parseValue(kind byte, b []byte) (value any, size int) {
	switch kind {
	case typeNull:
		return nil, 0
	case typeInteger:
		if v, n := binary.Varint(b); n > 0 {
			return v, n
		}
	case typeFloat:
		if len(b) >= 8 {
			return math.Float64frombits(binary.LittleEndian.Uint64(b)), 8
		}
	case typeBytes:
		if length, n := binary.Uvarint(b); n > 0 && length <= uint64(len(b)-n) {
			end := n + int(length)
			return b[n:end:end], end
		}
	}
	return nil, -1
}

func readError(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return damaged("it is truncated")
	case errors.Is(err, snappy.ErrCorrupt), errors.Is(err, snappy.ErrUnsupported), errors.Is(err, snappy.ErrTooLarge):
		return damaged("a block is truncated or fails its checksum")
	}
	return err
}

func damaged(how string) error { return fmt.Errorf("%w: %s", ErrDamaged, how) }
