package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// ContactColumns returns the columns of phone numbers or e-mail addresses that tell
// a list's recipients apart, to judge by some rows. A shop's number or a
// salesperson's address, which many rows share, is not among them.
func (l *Layout) ContactColumns(sample []sheet.Row) (columns []int) {
	sample = slices.DeleteFunc(slices.Clone(sample), func(row sheet.Row) bool { return row.Number < l.FirstRow })
	for column := range l.Width {
		values, cells, addresses := map[Value]bool{}, 0, 0
		for _, row := range sample {
			if v := Comparable(row.Text(column)); v != (Value{}) {
				values[v], cells = true, cells+1
				addresses += strings.Count(v.text, "@")
			}
		}
		// A person may have a few rows, one for each order. Under a header such
		// as "phone", that is likelier than a number that several people share.
		mostRowsEach := 1.25
		if isCommonHeader(l.Name(column)) {
			mostRowsEach = 5
		}
		_, phones := phoneColumnOf(l, column, sample)
		if (phones || 2*addresses > cells) && float64(cells) <= mostRowsEach*float64(len(values)) {
			columns = append(columns, column)
		}
	}
	return columns
}

// People are recipients known by the number or address in a column. The zero value is nobody.
type People struct {
	// byColumn holds each column's values by their Key.
	byColumn map[int]map[string][]Value
}

// Add takes a row's recipient, by the cells of some ContactColumns.
func (p *People) Add(row sheet.Row, columns []int) {
	for _, column := range columns {
		v := Comparable(row.Text(column))
		if !v.phone && !strings.Contains(v.text, "@") {
			continue
		}
		if p.byColumn == nil {
			p.byColumn = map[int]map[string][]Value{}
		}
		if p.byColumn[column] == nil {
			p.byColumn[column] = map[string][]Value{}
		}
		p.byColumn[column][v.Key()] = append(p.byColumn[column][v.Key()], v)
	}
}

// Any reports whether anybody has been added.
func (p *People) Any() bool { return p.byColumn != nil }

// Have reports whether a row is one of theirs.
func (p *People) Have(row sheet.Row) bool {
	for column, values := range p.byColumn {
		if v := Comparable(row.Text(column)); slices.ContainsFunc(values[v.Key()], v.Matches) {
			return true
		}
	}
	return false
}
