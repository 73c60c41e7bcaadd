// Package sheet reads and writes CSV and XLSX files a row at a time, in memory
// that does not grow with the file.
//
// Cells are text, as the person who saved the file saw it. Every fault of the
// file is reported as a *problem.Error that names the cause.
package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/docker/go-units"

	"github.com/hopline/hopline/services/internal/problem"
)

// Format is a file format, named by its usual extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// The limits that are not settings.
const (
	MaxColumns  = 1024
	MaxRowBytes = 1 << 20
)

// Limits bound what a file may cost. A zero field takes its default.
type Limits struct {
	Rows     int64 // rows below the header
	Bytes    int64 // size of the file
	Unpacked int64 // what an XLSX unpacks to
}

// DefaultLimits returns the limits of an installation that sets none.
func DefaultLimits() Limits {
	return Limits{Rows: 5_000_000, Bytes: 1 << 30, Unpacked: 4 << 30}
}

// OrDefault returns l with its zero fields filled in.
func (l Limits) OrDefault() Limits {
	d := DefaultLimits()
	return Limits{Rows: cmp.Or(l.Rows, d.Rows), Bytes: cmp.Or(l.Bytes, d.Bytes), Unpacked: cmp.Or(l.Unpacked, d.Unpacked)}
}

// CheckSize refuses a file of the given size if it is over the limit.
func (l Limits) CheckSize(size int64) error {
	if most := l.OrDefault().Bytes; size > most {
		return problem.New(problem.TooLarge, "file_too_large", "the file is larger than the limit of {limit}; split it", sizeText(most))
	}
	return nil
}

// CheckRows refuses a file with the given number of rows if that is too many.
// Counting is the caller's job, because only it knows where the header is.
func (l Limits) CheckRows(rows int64) error {
	if most := l.OrDefault().Rows; rows > most {
		return problem.New(problem.TooLarge, "too_many_rows", "the file has more than the limit of {limit} rows; split it", most)
	}
	return nil
}

// CheckText refuses a workbook whose cells so far hold too many bytes. A small
// one can repeat one long string on every row.
func (l Limits) CheckText(bytes int64) error {
	if l = l.OrDefault(); bytes > l.Unpacked {
		return unpacksTooLarge(l.Unpacked)
	}
	return nil
}

func unpacksTooLarge(limit int64) error {
	return problem.New(problem.TooLarge, "unpacks_too_large", "the workbook unpacks to more than the limit of {limit}; split it or save it as CSV", sizeText(limit))
}

// Options say how to open a file. A delimiter that is left empty is detected.
type Options struct {
	Limits Limits
	// TempDir holds the strings of a large XLSX while it is open.
	TempDir string
	// Encoding is a WHATWG label, such as "gb18030"; UTF-8 if empty. A
	// byte-order mark overrules it.
	Encoding string
	// Delimiter is one ASCII character, "tab", or "none" for a single column.
	Delimiter string
	// Numbers asks for Row.Numbers.
	Numbers bool
}

// Row is one row of a sheet. The caller owns it.
type Row struct {
	// Number is the row's number in a spreadsheet program, from 1.
	Number int64
	Cells  []string
	// Behind is nil, or holds for some cells what their text stands for: the
	// target of a hyperlink, a date as "2006-01-02 15:04:05", a number that has
	// lost digits as "1.10101199003071E+17", or Uncalculated.
	Behind []string
	// Numbers is nil unless Options.Numbers is set. It holds for a workbook's cells
	// of numbers the plain decimal that their format may round, group or unsign.
	Numbers []string
	// Repeats is the number of an earlier row for the same recipient, in a
	// campaign that looks for them, or zero.
	Repeats int64
}

// Uncalculated stands behind a formula that was saved without its result.
const Uncalculated = "#UNCALCULATED"

// Text returns the text of column i without surrounding blanks, or "" if the
// row has no such column.
func (r Row) Text(i int) string { return trimmed(r.Cells, i) }

// Hidden returns what stands behind column i, or "".
func (r Row) Hidden(i int) string { return trimmed(r.Behind, i) }

// Stored returns the entry of Numbers for column i, or "".
func (r Row) Stored(i int) string { return trimmed(r.Numbers, i) }

// Value returns what stands behind column i if anything does, else its text.
func (r Row) Value(i int) string { return cmp.Or(r.Hidden(i), r.Text(i)) }

// Empty reports whether the row shows nothing.
func (r Row) Empty() bool { return r.Width() == 0 }

// Width returns the number of columns up to the last one that is filled.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Value(n-1) == "" {
		n--
	}
	return n
}

// Set replaces the text of column i and what stands behind it.
func (r *Row) Set(i int, text, behind string) {
	r.Cells = grown(r.Cells, i+1)
	r.Cells[i] = text
	r.setBehind(i, behind)
}

func (r *Row) setBehind(i int, value string) {
	r.Behind = grown(r.Behind, i+1)
	r.Behind[i] = strings.ToValidUTF8(value, "\ufffd")
}

func grown(cells []string, n int) []string {
	if n <= len(cells) {
		return cells
	}
	return append(cells, make([]string, n-len(cells))...)
}

func trimmed(cells []string, i int) string {
	if i < 0 || i >= len(cells) {
		return ""
	}
	s := strings.TrimSpace(cells[i])
	if s != "" && (s[0] >= 0x80 || s[len(s)-1] >= 0x80) {
		// Text pasted from web pages and chats brings invisible characters. Those from
		// U+E0000 end the emoji of some flags.
		s = strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r < 0xe0000 && unicode.Is(unicode.Cf, r) })
	}
	return s
}

// Rows yields the rows of one sheet in order, empty ones included.
type Rows interface {
	// Next returns io.EOF after the last row.
	Next() (Row, error)
}

// Book is an open file. It is not safe for concurrent use.
type Book interface {
	Format() Format
	// Sheets names the visible sheets. A CSV file has one, named "".
	Sheets() []string
	// Rows starts reading a sheet from its top, and ends any earlier reading.
	Rows(sheet string) (Rows, error)
	Close() error
}

// Open tells the file's format from its content and opens it.
func Open(file io.ReaderAt, size int64, opt Options) (Book, error) {
	if err := opt.Limits.CheckSize(size); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, problem.New(problem.Invalid, "empty_file", "the file is empty")
	}
	head := make([]byte, min(size, 512))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06")) {
		return openXLSX(file, size, opt)
	}
	if kind := foreignKind(head); kind != "" {
		return nil, unsupported(kind)
	}
	return openCSV(file, size, opt)
}

// foreignKind names the kinds of file that people mistake for a sheet.
func foreignKind(head []byte) string {
	kinds := []struct{ prefix, name string }{
		{"\xd0\xcf\x11\xe0", "an old .xls workbook, or a workbook protected by a password"},
		{"%pdf-", "a PDF"}, {"\x89png", "a picture"}, {"\xff\xd8\xff", "a picture"}, {"gif8", "a picture"},
		{"\x1f\x8b", "a gzip archive"}, {"rar!", "a RAR archive"}, {"7z\xbc\xaf", "a 7z archive"},
		{"<!doctype", "a web page"}, {"<html", "a web page"}, {"<table", "a web page"}, {"<?xml", "an XML document"},
		{`{\rtf`, "an RTF document"}, {`{"`, "JSON"}, {`[{`, "JSON"}, {"{\n", "JSON"}, {"[\n", "JSON"},
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	lower := make([]byte, len(head))
	for i, c := range head {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	for _, k := range kinds {
		if bytes.HasPrefix(lower, []byte(k.prefix)) {
			return k.name
		}
	}
	return ""
}

// ColumnName returns the letters of column i: "A" for 0, "AA" for 26.
func ColumnName(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return ColumnName(i/26-1) + ColumnName(i%26)
}

// ColumnIndex is the inverse of ColumnName.
func ColumnIndex(name string) (int, bool) {
	column, rest := cutColumn([]byte(name))
	return column, column >= 0 && len(rest) == 0
}

// cutColumn takes up to three capitals from the start of ref. The column is
// -1 if there are none.
func cutColumn(ref []byte) (column int, rest []byte) {
	n := 0
	for ; n < len(ref) && n < 3 && 'A' <= ref[n] && ref[n] <= 'Z'; n++ {
		column = column*26 + int(ref[n]-'A') + 1
	}
	return column - 1, ref[n:]
}

func unsupported(kind string) error {
	return problem.New(problem.Invalid, "unsupported_file", "the file is {kind}; save it as XLSX or CSV, without a password", kind)
}

func tooWide(row int64) error {
	return problem.New(problem.TooLarge, "too_many_columns", "row {row} has more than the limit of {limit} columns", row, MaxColumns)
}

func rowTooLarge(row int64) error {
	return problem.New(problem.TooLarge, "row_too_large", "row {row} holds more than the limit of {limit}", row, sizeText(MaxRowBytes))
}

func sizeText(n int64) string {
	return units.CustomSize("%.4g %s", float64(n), 1024, []string{"bytes", "KiB", "MiB", "GiB", "TiB"})
}
