package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// layoutVersion is the Version of new layouts.
const layoutVersion = 2

// Layout says how a file's rows become links. It is stored with a campaign,
// so that any node reads the rows alike.
type Layout struct {
	// Version is 0 for a file that the first release took. The rest of its rows
	// are read by that release's rules, so that one campaign's links are alike.
	Version int     `json:"version,omitempty"`
	Purpose Purpose `json:"purpose,omitempty"`
	// UploadedAt, in Unix milliseconds, is what a campaign's expiries must follow.
	UploadedAt int64 `json:"uploaded_at,omitempty"`

	Format sheet.Format `json:"format"`
	Sheet  string       `json:"sheet,omitempty"`
	// HeaderRow is 0 if there is no header. Rows before FirstRow get no link.
	HeaderRow int64    `json:"header_row"`
	FirstRow  int64    `json:"first_row"`
	Header    []string `json:"header,omitempty"`
	// Titles counts the filled rows before FirstRow, other than the header.
	Titles int `json:"titles,omitempty"`
	// Width is the number of columns in the widest row read so far.
	Width     int               `json:"width"`
	Columns   map[Field]int     `json:"columns"`
	Template  string            `json:"template,omitempty"`
	UTM       map[string]string `json:"utm,omitempty"`
	Zone      string            `json:"zone,omitempty"`
	DateOrder DateOrder         `json:"date_order,omitempty"`
	// Cells, in a text file without a header, is how many cells most rows have.
	Cells int `json:"cells,omitempty"`
	// Stale lists the columns that Hopline added when it returned this sheet before.
	Stale []int `json:"stale,omitempty"`
	// Rounded lists the columns whose long numbers have all lost their last digits.
	Rounded []int `json:"rounded,omitempty"`
	// IDs lists the columns of long numbers, codes or e-mail addresses.
	IDs []int `json:"ids,omitempty"`

	Send Send `json:"send,omitzero"`
}

// Column returns the index of the field's column, or -1.
func (l *Layout) Column(f Field) int {
	if i, ok := l.Columns[f]; ok {
		return i
	}
	return -1
}

// Name returns the header of column i, or "".
func (l *Layout) Name(i int) string { return sheet.Row{Cells: l.Header}.Text(i) }

// Label returns the header of column i, or else its letter.
func (l *Layout) Label(i int) string { return cmp.Or(l.Name(i), sheet.ColumnName(i)) }

// WantsLink reports whether the row is neither a title, the header nor empty.
func (l *Layout) WantsLink(row sheet.Row) bool { return row.Number >= l.FirstRow && !row.Empty() }

// needsURLColumn reports whether nothing else says where the links lead.
func (l *Layout) needsURLColumn() bool {
	return l.Purpose != ForOrders && l.Template == "" && len(l.Send.Links) == 0 && !l.Send.variantsLead()
}

// find resolves a header, a column letter or a number from 1, in that order.
func (l *Layout) find(param, name string) (int, error) {
	for _, same := range []func(header string) bool{
		func(header string) bool { return header == name && name != "" },
		func(header string) bool { return fold(header) == fold(name) && fold(name) != "" },
	} {
		matches := l.where(func(i int) bool { return same(l.Name(i)) })
		if len(matches) > 1 {
			return 0, l.ambiguous(param, matches)
		}
		if len(matches) == 1 {
			return matches[0], nil
		}
	}
	if i, ok := sheet.ColumnIndex(strings.ToUpper(name)); ok && i < l.Width {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= l.Width {
		return n - 1, nil
	}
	return 0, problem.Field(param, "unknown_column", "there is no column {name:.60q}; the columns are {columns}", name, l.describeAll())
}

func (l *Layout) hasHeader(name string) bool {
	name = fold(name)
	return name != "" && slices.ContainsFunc(l.Header, func(header string) bool { return fold(header) == name })
}

func (l *Layout) where(match func(column int) bool) []int {
	var columns []int
	for i := range l.Width {
		if match(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (l *Layout) taken(column int) bool {
	for _, i := range l.Columns {
		if i == column {
			return true
		}
	}
	return false
}

func (l *Layout) ambiguous(param string, candidates []int) error {
	return problem.Field(param, "ambiguous_column", "it could be any of the columns {columns}; choose one by its header or letter", l.describe(candidates))
}

func (l *Layout) describeAll() string { return l.describe(l.where(func(int) bool { return true })) }

func (l *Layout) describe(columns []int) string {
	const most = 20
	var names []string
	for _, i := range columns[:min(len(columns), most)] {
		if name := l.Name(i); name != "" {
			names = append(names, fmt.Sprintf("%.40q (%s)", name, sheet.ColumnName(i)))
		} else {
			names = append(names, sheet.ColumnName(i))
		}
	}
	if len(columns) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
