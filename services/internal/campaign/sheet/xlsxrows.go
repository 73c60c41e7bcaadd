package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
)

type xlsxRows struct {
	book *xlsxBook
	xml  *xmlTags

	number int64 // of the row returned last
	ahead  Row   // read already, and due once the empty rows before it are out
	width  int   // of the row before, to size the next

	value       []byte
	formulas    []placedFormula       // of the current row
	sharedLinks map[int64]linkFormula // formulas filled down a column, by their id
}

type placedFormula struct {
	column  int
	formula linkFormula
}

func (r *xlsxRows) Next() (Row, error) {
	if r.ahead.Number <= r.number {
		if err := r.readAhead(); err != nil {
			return Row{}, err
		}
	}
	if r.number++; r.number < r.ahead.Number {
		return Row{Number: r.number}, nil
	}
	return r.ahead, nil
}

func (r *xlsxRows) readAhead() error {
	for r.xml.next() {
		if r.xml.opens("row") {
			return r.readRow()
		}
	}
	if r.xml.err != nil {
		return damaged(r.xml.err)
	}
	return io.EOF
}

func (r *xlsxRows) readRow() error {
	row := Row{Number: r.xml.number("r"), Cells: make([]string, 0, r.width)}
	if row.Number < 0 {
		row.Number = r.number + 1
	}
	if row.Number <= r.number || row.Number > 16*maxSheetRows {
		return damaged(errors.New("its rows are out of order"))
	}
	r.formulas = r.formulas[:0]
	size := 0
	for column := -1; !r.xml.closes("row"); {
		if !r.xml.next() {
			return damaged(cmp.Or(r.xml.err, io.ErrUnexpectedEOF))
		}
		if !r.xml.opens("c") {
			continue
		}
		c := r.cellStart(column + 1)
		column = c.column
		n, err := r.readCell(&row, c)
		if err != nil {
			return err
		}
		if size += n; size > MaxRowBytes {
			return rowTooLarge(row.Number)
		}
	}
	err := r.addLinks(&row, size)
	r.ahead, r.width = row, len(row.Cells)
	return err
}

func (r *xlsxRows) addLinks(row *Row, size int) error {
	for _, f := range r.formulas {
		row.Cells = grown(row.Cells, f.column+1)
		row.setBehind(f.column, f.formula.target(row.Cells))
		if size += len(row.Behind[f.column]); size > MaxRowBytes {
			return rowTooLarge(row.Number)
		}
	}
	return r.book.links.apply(row, MaxRowBytes-size)
}

type cellKind uint8

const (
	numberCell cellKind = iota
	sharedCell
	booleanCell
	isoDateCell
	textCell
)

type cellStart struct {
	column int
	style  int64
	kind   cellKind
}

func (r *xlsxRows) cellStart(nextColumn int) cellStart {
	c := cellStart{column: nextColumn, style: max(r.xml.number("s"), 0), kind: kindOf(r.xml.attr("t"))}
	if column, _ := cutColumn([]byte(r.xml.attr("r"))); column >= 0 {
		c.column = column
	}
	return c
}

func kindOf(t string) cellKind {
	switch t {
	case "n", "":
		return numberCell
	case "s":
		return sharedCell
	case "b":
		return booleanCell
	case "d":
		return isoDateCell
	}
	return textCell
}

// readCell puts the cell that has just opened into row, and returns its size.
func (r *xlsxRows) readCell(row *Row, c cellStart) (int, error) {
	formula, result, err := r.readValue(row.Number, c.column)
	if err != nil {
		return 0, err
	}
	if len(r.value) == 0 {
		// Only a formula that gives text can have an empty result.
		if formula && (!result || c.kind != textCell) && c.column < MaxColumns {
			row.Cells = grown(row.Cells, c.column+1)
			row.setBehind(c.column, Uncalculated)
		}
		return 0, nil
	}
	text, behind, err := r.display(c)
	if err != nil || text == "" {
		return 0, err
	}
	if c.column >= MaxColumns {
		return 0, tooWide(row.Number)
	}
	row.Cells = grown(row.Cells, c.column+1)
	row.Cells[c.column] = text
	if r.book.numbers && c.kind == numberCell && behind == "" {
		row.Numbers = grown(row.Numbers, c.column+1)
		row.Numbers[c.column] = plainNumber(string(r.value))
	}
	if formula && r.book.uncalculated && string(r.value) == "0" {
		behind = Uncalculated
	}
	if behind != "" {
		row.setBehind(c.column, behind)
	}
	return len(text), nil
}

// readValue reports whether the cell has a formula, and whether it has a result.
func (r *xlsxRows) readValue(row int64, column int) (formula, result bool, err error) {
	r.value = r.value[:0]
	for s := r.xml; !s.closes("c") && s.next(); {
		switch {
		case s.closes("v"):
			r.value, result = append(r.value[:0], s.text...), true
		case s.opens("is"):
			if r.value, err = richText(s, "is", r.value[:0]); err != nil {
				return false, false, err
			}
		case s.opens("f"):
			formula = true
			r.readFormula(row, column)
		}
	}
	return formula, result, nil
}

func (r *xlsxRows) readFormula(row int64, column int) {
	id := r.xml.number("si")
	formula := r.sharedLinks[id]
	if r.xml.next() && len(r.xml.text) > 0 && len(r.xml.text) <= 16<<10 {
		formula = parseLinkFormula(r.xml.text, row)
		if len(r.sharedLinks) >= MaxColumns {
			clear(r.sharedLinks) // Excel starts a new id every few dozen rows
		}
		if id >= 0 && formula != nil {
			r.sharedLinks[id] = formula
		}
	}
	if formula != nil && column < MaxColumns && len(r.formulas) < MaxColumns {
		r.formulas = append(r.formulas, placedFormula{column, formula})
	}
}

// display returns what the current cell shows, and what stands behind it.
func (r *xlsxRows) display(c cellStart) (text, behind string, err error) {
	switch c.kind {
	case sharedCell:
		i, _ := cutNumber(bytes.TrimSpace(r.value))
		if i < 0 || i >= r.book.shared.count {
			return "", "", damaged(errors.New("a cell refers to text that is missing"))
		}
		b, err := r.book.shared.get(i)
		return cellText(b), "", err
	case numberCell:
		text, behind = r.book.formats.display(strings.TrimSpace(cellText(r.value)), c.style)
		return text, behind, nil
	case booleanCell:
		if v := string(r.value); v == "1" || v == "true" {
			return "TRUE", "", nil
		}
		return "FALSE", "", nil
	case isoDateCell:
		text = strings.Replace(strings.TrimSuffix(cellText(r.value), "Z"), "T", " ", 1)
		return strings.TrimSuffix(text, " 00:00:00"), "", nil
	default:
		return cellText(r.value), "", nil
	}
}
