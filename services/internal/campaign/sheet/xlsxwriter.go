package sheet

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	xmlHeader     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainSchema    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	officeSchema  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSchema = "http://schemas.openxmlformats.org/package/2006"
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// Styles 1 and 2 have the Text format, so that editing a cell does not turn
	// it into a number or a formula either. Style 2 is bold.
	textStyle, headerStyle = "1", "2"
	stylesPart             = `<styleSheet xmlns="` + mainSchema + `">` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// xlsxWriter streams rows straight into the archive. When a worksheet is full
// it goes on in another, under the same header. It is not excelize's stream writer
// because that holds the finished file in memory, and so takes a server past
// 256 MB on 500,000 rows of eight columns.
type xlsxWriter struct {
	archive   *zip.Writer
	sheet     *bufio.Writer // nil between worksheets
	sheets    int
	rows      int // in the current worksheet
	sheetRows int // the most a worksheet takes
	header    []string
	line      []byte
}

func newXLSXWriter(out io.Writer) *xlsxWriter {
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	return &xlsxWriter{archive: archive, sheetRows: maxSheetRows}
}

func (w *xlsxWriter) Header(cells []string) error {
	err := w.write(cells, headerStyle)
	w.header = slices.Clone(cells)
	return err
}

func (w *xlsxWriter) Row(cells []string) error { return w.write(cells, textStyle) }

func (w *xlsxWriter) write(cells []string, style string) error {
	if w.sheet == nil || w.rows == w.sheetRows {
		if err := w.startSheet(len(cells)); err != nil {
			return err
		}
	}
	w.rows++
	number := strconv.Itoa(w.rows)
	w.line = appendAll(w.line[:0], `<row r="`, number, `">`)
	for i, cell := range cells {
		switch {
		case cell == "":
		case isSafeNumber(cell):
			w.line = appendAll(w.line, `<c r="`, ColumnName(i), number, `"><v>`, cell, `</v></c>`)
		default:
			w.line = appendAll(w.line, `<c r="`, ColumnName(i), number, `" s="`, style, `" t="inlineStr"><is><t xml:space="preserve">`)
			w.line = appendAll(appendEscaped(w.line, cell), `</t></is></c>`)
		}
	}
	w.line = appendAll(w.line, `</row>`)
	_, err := w.sheet.Write(w.line)
	return err
}

func (w *xlsxWriter) startSheet(columns int) error {
	if err := w.endSheet(); err != nil {
		return err
	}
	w.sheets++
	part, err := w.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", w.sheets))
	if err != nil {
		return err
	}
	w.sheet, w.rows = bufio.NewWriterSize(part, 64<<10), 0
	_, err = fmt.Fprintf(w.sheet, `%s<worksheet xmlns="%s"><cols><col min="1" max="%d" width="28" customWidth="1"/></cols><sheetData>`,
		xmlHeader, mainSchema, max(columns, 1))
	if err != nil || w.header == nil {
		return err
	}
	return w.write(w.header, headerStyle)
}

func (w *xlsxWriter) endSheet() error {
	if w.sheet == nil {
		return nil
	}
	_, _ = w.sheet.WriteString(`</sheetData></worksheet>`) // Flush reports it
	return w.sheet.Flush()
}

func (w *xlsxWriter) Close() error {
	if w.sheet == nil {
		if err := w.startSheet(1); err != nil {
			return err
		}
	}
	if err := w.endSheet(); err != nil {
		return err
	}
	for _, part := range w.index() {
		out, err := w.archive.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, xmlHeader+part[1]); err != nil {
			return err
		}
	}
	return w.archive.Close()
}

// index returns the name and content of each part other than the worksheets.
func (w *xlsxWriter) index() [][2]string {
	perSheet := func(format string) string {
		var all strings.Builder
		for i := range w.sheets {
			fmt.Fprintf(&all, format, i+1)
		}
		return all.String()
	}
	const relationships = `<Relationships xmlns="` + packageSchema + `/relationships">`
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageSchema + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + partType + `styles+xml"/>` +
			perSheet(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="`+partType+`worksheet+xml"/>`) + `</Types>`},
		{"_rels/.rels", relationships +
			`<Relationship Id="book" Type="` + officeSchema + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSchema + `" xmlns:r="` + officeSchema + `"><sheets>` +
			perSheet(`<sheet name="Sheet%[1]d" sheetId="%[1]d" r:id="rId%[1]d"/>`) + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationships +
			perSheet(`<Relationship Id="rId%[1]d" Type="`+officeSchema+`/worksheet" Target="worksheets/sheet%[1]d.xml"/>`) +
			`<Relationship Id="styles" Type="` + officeSchema + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", stylesPart},
	}
}

// isSafeNumber reports whether the cell reads the same when stored as a
// number, which lets counts and amounts be summed. Longer ones are ids.
func isSafeNumber(cell string) bool {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	if len(cell) > 9 || !isDigits(whole) || whole[0] == '0' && len(whole) > 1 || cell == "-0" {
		return false
	}
	return !hasPoint || isDigits(fraction) && len(fraction) <= 4 && !strings.HasSuffix(fraction, "0")
}

func appendAll(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}

func appendEscaped(dst []byte, text string) []byte {
	for i, r := range text {
		switch {
		case r == '&':
			dst = append(dst, "&amp;"...)
		case r == '<':
			dst = append(dst, "&lt;"...)
		case r == '>':
			dst = append(dst, "&gt;"...)
		case r == '\r': // only Excel would read _x000D_
			dst = append(dst, "&#13;"...)
		case r < ' ' && r != '\t' && r != '\n', r == 0xfffe, r == 0xffff, r == '_' && readsAsEscape(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// readsAsEscape also covers "_x0041" before a character that is itself
// written as an escape, and so supplies the closing underscore.
func readsAsEscape(text string) bool {
	if len(text) < len("_x0000_") || text[1] != 'x' {
		return false
	}
	_, ok := escapedUnit(text[:6] + "_")
	return ok
}
