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
	// A report says below its rows who made it, and when.
	signature = regexp.MustCompile(`(?i)^(?:(?:制表|製表|填表|审核|審核|导出|導出|匯出|打印|列印|生成)(?:人|时间|時間|日期)? *[:：]|` +
		`(?:report +)?(?:generated|exported|printed|prepared|downloaded)(?: +(?:on|at|by)\b| *:))`)
	// A firm may be called so.
	bareTotal = regexp.MustCompile(`(?i)^totale?$`)
)

// footerColumn returns the cell that makes a row a total or a report's signature, or -1.
func footerColumn(row sheet.Row) int {
	const longestLabel, longestCount = 40, 6
	first := slices.IndexFunc(row.Cells, func(cell string) bool { // a count may come before the label
		return len(cell) > longestCount || strings.Trim(cell, "0123456789 ") != ""
	})
	label := strings.ReplaceAll(row.Text(first), "\u3000", " ")
	short := len(label) <= longestLabel
	if short && totalLabel.MatchString(label) || (short && bareTotal.MatchString(label) || signature.MatchString(label)) && !hasAddress(row) {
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
