package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/hopline/hopline/services/internal/problem"
)

type csvBook struct {
	file      io.ReaderAt
	size      int64
	encoding  encoding.Encoding
	delimiter byte
	skip      int // bytes of decoded text before the first row
}

func openCSV(file io.ReaderAt, size int64, opt Options) (Book, error) {
	enc, err := chooseEncoding(file, size, opt.Encoding)
	if err != nil {
		return nil, err
	}
	b := &csvBook{file: file, size: size, encoding: enc}
	sample, err := io.ReadAll(io.LimitReader(b.text(), 256<<10))
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	b.skip = len(sample) - len(bytes.TrimLeft(sample, byteOrderMark))
	declared, length := declaredDelimiter(sample[b.skip:])
	b.skip += length
	switch {
	case opt.Delimiter != "":
		if b.delimiter, err = parseDelimiter(opt.Delimiter); err != nil {
			return nil, err
		}
	case length > 0:
		b.delimiter = declared
	default:
		b.delimiter = guessDelimiter(sample[b.skip:])
	}
	return b, nil
}

func (b *csvBook) text() io.Reader {
	return b.encoding.NewDecoder().Reader(bufio.NewReaderSize(io.NewSectionReader(b.file, 0, b.size), 64<<10))
}

func (b *csvBook) Format() Format   { return CSV }
func (b *csvBook) Sheets() []string { return []string{""} }
func (b *csvBook) Close() error     { return nil }

func (b *csvBook) Rows(string) (Rows, error) {
	rows := newCSVRows(b.text(), b.delimiter)
	if _, err := rows.in.Discard(b.skip); err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	return rows, nil
}

// csvRows parses CSV as spreadsheet programs do. Unlike encoding/csv it keeps
// empty rows, takes a lone CR as a line end, and bounds the size of a row.
type csvRows struct {
	in        *bufio.Reader
	delimiter byte
	columns   int // the most that a row may fill
	number    int64
	text      []byte // the current row's cells, back to back
	ends      []int  // where each of them ends in text
}

func newCSVRows(text io.Reader, delimiter byte) *csvRows {
	return &csvRows{in: bufio.NewReaderSize(text, 64<<10), delimiter: delimiter, columns: MaxColumns}
}

func (r *csvRows) Next() (Row, error) {
	if _, err := r.in.Peek(1); err != nil {
		return Row{}, err
	}
	r.number++
	r.text, r.ends = r.text[:0], r.ends[:0]
	for more := true; more; {
		var err error
		if more, err = r.cell(); err != nil {
			return Row{}, err
		}
		// Excel pads rows with empty cells as far as any formatting reaches.
		if len(r.ends) < r.columns {
			r.ends = append(r.ends, len(r.text))
		} else if len(r.text) > r.ends[r.columns-1] {
			return Row{}, tooWide(r.number)
		}
	}
	return r.row(), nil
}

func (r *csvRows) row() Row {
	row := Row{Number: r.number, Cells: make([]string, len(r.ends))}
	text, start := string(r.text), 0
	for i, end := range r.ends {
		row.Cells[i], start = text[start:end], end
		if strings.HasPrefix(row.Cells[i], "=") {
			resolveTextFormula(&row, i)
		}
	}
	return row
}

// cell appends one cell to r.text and reports whether the row has another.
func (r *csvRows) cell() (more bool, err error) {
	start := len(r.text)
	for {
		c, err := r.plain()
		switch {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case c == r.delimiter:
			return true, nil
		case c == '\r':
			r.skip('\n')
			return false, nil
		case c == '\n':
			return false, nil
		case len(bytes.TrimLeft(r.text[start:], " \t")) > 0:
			r.text = append(r.text, c) // a quote inside a cell is a character
		default:
			r.text = r.text[:start]
			if err := r.quoted(); err != nil {
				return false, err
			}
		}
	}
}

// plain appends text up to the next delimiter, quote or line end, which it
// consumes and returns.
func (r *csvRows) plain() (byte, error) {
	for {
		if len(r.text) > MaxRowBytes {
			return 0, rowTooLarge(r.number)
		}
		if _, err := r.in.Peek(1); err != nil {
			return 0, err
		}
		buf, _ := r.in.Peek(r.in.Buffered())
		for i, c := range buf {
			if c == r.delimiter || c == '"' || c == '\n' || c == '\r' {
				r.text = append(r.text, buf[:i]...)
				_, _ = r.in.Discard(i + 1) // cannot fail: the bytes are buffered
				return c, nil
			}
		}
		r.text = append(r.text, buf...)
		_, _ = r.in.Discard(len(buf))
	}
}

// quoted appends the rest of a quoted cell. A stray quote would swallow the
// rows after it, so anything that looks like that is an error.
func (r *csvRows) quoted() error {
	start := len(r.text)
	for {
		part, err := r.in.ReadSlice('"')
		r.text = append(r.text, part...)
		switch {
		case errors.Is(err, io.EOF), len(r.text) > MaxRowBytes && bytes.ContainsAny(r.text[start:], "\r\n"):
			return r.unclosed()
		case len(r.text) > MaxRowBytes:
			return rowTooLarge(r.number)
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return err
		case !r.skip('"'):
			r.text = r.text[:len(r.text)-1]
			if !r.atCellEnd() && bytes.ContainsAny(r.text[start:], "\r\n") {
				return r.unclosed()
			}
			return nil
		}
	}
}

func (r *csvRows) unclosed() error {
	return problem.New(problem.Invalid, "unreadable_file:open_quote", "row {row} opens a quotation mark (\") that is not closed; close or remove it", r.number)
}

func (r *csvRows) atCellEnd() bool {
	next, err := r.in.Peek(1)
	return err != nil || next[0] == r.delimiter || next[0] == '\n' || next[0] == '\r' || next[0] == ' '
}

func (r *csvRows) skip(c byte) bool {
	if next, err := r.in.Peek(1); err != nil || next[0] != c {
		return false
	}
	_, _ = r.in.Discard(1)
	return true
}
