package sheet

import (
	"bufio"
	"io"
	"strings"
	"unicode"
)

// Writer writes a sheet in which no cell is a formula.
type Writer interface {
	// Header writes the row that names the columns.
	Header(cells []string) error
	Row(cells []string) error
	// Close finishes the file. It does not close the underlying writer.
	Close() error
}

// NewWriter returns a writer of the given format.
func NewWriter(out io.Writer, format Format) Writer {
	if format == XLSX {
		return newXLSXWriter(out)
	}
	w := &csvWriter{out: bufio.NewWriterSize(out, 64<<10)}
	_, _ = w.out.WriteString(byteOrderMark) // without it Excel reads the local code page
	return w
}

type csvWriter struct {
	out  *bufio.Writer
	line []byte
}

func (w *csvWriter) Header(cells []string) error { return w.Row(cells) }
func (w *csvWriter) Close() error                { return w.out.Flush() }

func (w *csvWriter) Row(cells []string) error {
	w.line = w.line[:0]
	for i, cell := range cells {
		if i > 0 {
			w.line = append(w.line, ',')
		}
		w.line = appendCSVCell(w.line, cell)
	}
	w.line = append(w.line, "\r\n"...)
	_, err := w.out.Write(w.line)
	return err
}

func appendCSVCell(line []byte, cell string) []byte {
	if couldRun(cell) {
		cell = "'" + cell
	}
	// Semicolons and tabs are quoted too: a program that splits on them could
	// otherwise find a formula in the middle of a cell.
	if !strings.ContainsAny(cell, "\",;\t\r\n") && !isFragileNumber(cell) {
		return append(line, cell...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(cell, `"`, `""`)...)
	return append(line, '"')
}

// Unguarded returns a cell of a CSV file of ours without the apostrophe that
// keeps it from being run.
func Unguarded(cell string) string {
	if plain, guarded := strings.CutPrefix(cell, "'"); guarded && couldRun(plain) {
		return plain
	}
	return cell
}

// couldRun reports whether a spreadsheet program could take a CSV cell for a
// formula. Signed amounts are numbers there. Phone numbers are exempt too,
// although Excel does the sum in +86-138-0013-8000: they cannot name a function
// or a cell, and whatever stopped Excel would reach an SMS gateway as well.
func couldRun(cell string) bool {
	cell = strings.TrimLeftFunc(cell, func(r rune) bool { return r < ' ' || unicode.IsSpace(r) })
	if cell == "" {
		return false
	}
	switch cell[0] {
	case '=', '@':
		return true
	case '+', '-':
		isAmount, isDashes := strings.Trim(cell[1:], "0123456789 \u00a0.,%") == "", strings.Trim(cell, "-") == ""
		return !isAmount && !isDashes && !isPhoneNumber(cell)
	}
	return false
}

// isPhoneNumber reports whether the cell is a number in international form,
// however its digits are grouped.
func isPhoneNumber(cell string) bool {
	const fewestDigits = 7
	rest, signed := strings.CutPrefix(cell, "+")
	if !signed || strings.Trim(rest, "0123456789 \u00a0().,-") != "" {
		return false
	}
	digits := 0
	for i := range len(rest) {
		if isDigit(rest[i]) {
			digits++
		}
	}
	return digits >= fewestDigits
}

// isFragileNumber reports whether the cell would change if read as a number.
// Quoting it lets an import that takes quoted cells as text keep it.
func isFragileNumber(cell string) bool {
	digits := strings.TrimPrefix(cell, "+")
	return isPhoneNumber(cell) || isDigits(digits) && (len(digits) < len(cell) || len(cell) > 11 || len(cell) > 1 && cell[0] == '0')
}
