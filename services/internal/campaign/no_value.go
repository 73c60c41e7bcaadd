package campaign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// voidMarks are what exports write where there is no value. Case counts, since Null
// and Nan are names, and "none" may be somebody's plan.
var voidMarks = append(strings.Fields(`NULL null (null) (NULL) [NULL] <null> <nil> \N None NaN nan NaT <NA> undefined
	N/A n/a N.A. n.a. - -- --- – — —— / (blank) (空) (空白) （空） 无 無 暂无 暫無`), "[object Object]")

// masked matches a number or an address of which an export has hidden the middle.
var masked = regexp.MustCompile(`\d[ -]?[*＊]{2,}[ -]?\d|^\+?\d{3,}[ -]?[xX]{4}[ -]?\d{3,4}$|[*＊]{2,}[^@ ]*@`)

// idColumns finds those of numbers, codes or addresses, in which no word for a
// missing value can be a true one.
func idColumns(l *Layout, rows []sheet.Row) []int {
	return l.where(func(column int) bool {
		ids, words := 0, 0
		for _, row := range rows {
			switch shapeOf(row, column) {
			case longNumberShape, codeShape, emailShape:
				ids++
			case emptyShape, missingShape:
			default:
				words++
			}
		}
		return ids > words
	})
}

// fillValue returns what a cell puts in a placeholder, which is nothing if it only
// says that it has no value.
func (m *Mapper) fillValue(row sheet.Row, column int) string {
	value := m.plainValue(row, column)
	if slices.Contains(voidMarks, value) || slices.Contains(m.layout.IDs, column) && (isMissing(value) || strings.EqualFold(value, "na")) {
		return ""
	}
	return value
}

// noValue is the error for a cell that gives nothing to a placeholder with no default.
func noValue(name, cell string) *problem.Error {
	if cell == "" {
		return problem.New(problem.Invalid, "missing_value", "the cell for {{column}} is empty; fill it in, or give a default", name)
	}
	return problem.New(problem.Invalid, "missing_value:mark", "the cell says that there is no value; fill it in, or give a default, as in {example}", "{"+name+"|…}")
}

// checkMasked is for URLs alone: a message may well greet 138****8002.
func checkMasked(value string) *problem.Error {
	suspect := slices.ContainsFunc([]string{"**", "＊＊", "xxxx", "XXXX"}, func(mask string) bool { return strings.Contains(value, mask) })
	if suspect && masked.MatchString(value) {
		return hiddenValue()
	}
	return nil
}

func hiddenValue() *problem.Error {
	return problem.New(problem.Invalid, "missing_value:masked", "part of the value is hidden, so the page could not tell who came; export it in full")
}
