package campaign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

var (
	// No person or firm is called so.
	totalLabel = regexp.MustCompile(`(?i)^(?:(?:[合总總小共累] *[计計]|汇总|匯總|总数|總數|总人数|grand +total|sub-?total|totals|gesamt(?:summe)?|summe|итого|합계)` +
		`(?:$|[:：(（]| *\d+ *[条條人行位个個]?$)|共 *\d+ *[条條人行位个個]|total *[:：])`)
	// A firm may be.
	bareTotal = regexp.MustCompile(`(?i)^totale?$`)
)

// totalColumn returns the cell that makes a row the sum of the others, or -1.
func totalColumn(row sheet.Row) int {
	const longestLabel, longestCount = 40, 6
	first := slices.IndexFunc(row.Cells, func(cell string) bool { // a count may come before the label
		return len(cell) > longestCount || strings.Trim(cell, "0123456789 ") != ""
	})
	label := strings.ReplaceAll(row.Text(first), "\u3000", " ")
	if len(label) <= longestLabel && (totalLabel.MatchString(label) || bareTotal.MatchString(label) && !hasAddress(row)) {
		return first
	}
	return -1
}

// hasAddress reports whether a row has a way to reach somebody that no sum could give.
func hasAddress(row sheet.Row) bool {
	for i := range row.Cells {
		s := shapeOf(row, i)
		if s == emailShape || s == urlShape || s == longNumberShape && strings.ContainsAny(row.Value(i)[:1], "+0(") {
			return true
		}
	}
	return false
}
