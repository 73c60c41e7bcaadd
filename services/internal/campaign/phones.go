package campaign

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// oddCellsShown is how many of a column's odd cells are kept to show.
const oddCellsShown = 5

// OddCells are the cells of a column of phone numbers that are unlike the rest:
// empty, no number, or of another length than nearly all.
type OddCells struct {
	Column int
	Count  int64
	// First holds the first few.
	First []Cell
}

// Cell is the start of a cell's text, and the number of its row.
type Cell struct {
	Row  int64
	Text string
}

// phoneForm is the number of a phone number's digits, which is comparable only
// among those that have a country's prefix or those that do not.
type phoneForm struct {
	digits        int
	international bool
}

// phoneFormOf returns false for what is no phone number.
func phoneFormOf(text string) (form phoneForm, ok bool) {
	text = unmarked(visible(text))
	digits, plus, ok := phoneDigits(strings.Replace(text, " (0)", "", 1)) // as in +44 (0)20
	number, zeros := strings.CutPrefix(digits, "00")
	form = phoneForm{digits: len(number), international: plus || zeros || isChineseWithoutPlus(number)}
	return form, ok && fewestDigits <= form.digits && form.digits <= 15 && !decimalID.MatchString(width.Fold.String(text))
}

// phoneDigits returns false for text that has more than digits and what people
// write between them.
func phoneDigits(text string) (digits string, plus, ok bool) {
	found := make([]byte, 0, 16)
	for i, r := range width.Fold.String(text) {
		switch {
		case '0' <= r && r <= '9':
			found = append(found, byte(r))
		case r == '+' && i <= 1:
			plus = true
		case !strings.ContainsRune(" \u00a0\u202f-\u2010\u2011–().", r):
			return "", false, false
		}
	}
	return string(found), plus, true
}

// isChineseWithoutPlus recognises a mobile number as Chinese lists often have it.
func isChineseWithoutPlus(digits string) bool {
	return len(digits) == 13 && strings.HasPrefix(digits, "861")
}

// phoneColumn knows what is usual in one column.
type phoneColumn struct {
	OddCells
	// digits holds the usual length by whether a number is international, where there is one.
	digits map[bool]int
}

func phoneColumnOf(l *Layout, column int, sample []sheet.Row) (c phoneColumn, ok bool) {
	forms, kinds := map[phoneForm]int{}, map[bool]int{}
	cells := 0
	for _, row := range sample {
		text := row.Text(column)
		if text != "" {
			cells++
		}
		if form, ok := phoneFormOf(text); ok && !isDate(text) {
			forms[form]++
			kinds[form.international]++
		}
	}
	c = phoneColumn{OddCells{Column: column}, map[bool]int{}}
	for form, n := range forms {
		if 3*n >= 2*kinds[form.international] {
			c.digits[form.international] = form.digits
		}
	}
	if slices.Contains(phoneHeaders, commonName(l.Name(column))) {
		return c, true
	}
	return c, 2*(kinds[true]+kinds[false]) > cells && !isCommonHeader(l.Name(column))
}

func (c *phoneColumn) observe(row sheet.Row) {
	form, ok := phoneFormOf(row.Text(c.Column))
	if usual := c.digits[form.international]; ok && (usual == 0 || usual == form.digits) {
		return
	}
	if c.Count++; len(c.First) < oddCellsShown {
		c.First = append(c.First, Cell{row.Number, strings.Clone(shortened(row.Text(c.Column)))})
	}
}

// OddPhones returns the columns of phone numbers that have odd cells. If there
// are phone numbers, or if visit is not nil, it reads the table to its end in place
// of Next, and shows visit each row that wants a link.
func (t *Table) OddPhones(ctx context.Context, visit func(sheet.Row)) ([]OddCells, error) {
	var columns []phoneColumn
	for i := range t.Layout.Width {
		if c, ok := phoneColumnOf(&t.Layout, i, t.Sample); ok {
			columns = append(columns, c)
		}
	}
	for len(columns) > 0 || visit != nil {
		if err := ctx.Err(); err != nil {
			return nil, problem.Outage("the reader of files", err)
		}
		row, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(columns) && row.Number >= t.Layout.FirstRow; i++ {
			columns[i].observe(row)
		}
		if visit != nil && t.Layout.WantsLink(row) {
			t.repeats.Mark(&row)
			visit(row)
		}
	}
	var odd []OddCells
	for _, c := range columns {
		if c.Count > 0 {
			odd = append(odd, c.OddCells)
		}
	}
	return odd, nil
}
