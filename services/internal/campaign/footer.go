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
	signature = regexp.MustCompile(`^(?:(?:制表|製表|填表)(?:人|时间|時間|日期)?|(?:审核|審核|导出|導出|匯出|打印|列印|生成)(?:人|时间|時間|日期)) *[:：]`)
	// A firm may be called so.
	bareTotal = regexp.MustCompile(`(?i)^totale?$`)
	// So begin a report's count and its origin, and also a few firms' names.
	reportFigure = regexp.MustCompile(`(?i)^(?:total +(?:record|row|count|contact|customer|recipient|amount|refund)s?(?:$|[ :\d])|` +
		`(?:report +)?(?:generated|exported|printed|prepared|downloaded)(?: +(?:on|at|by)\b| *:)|` +
		`本页[合小]计|[合总小共]计(?:人数|金额|数量| *\d)|(?:制表|製表|填表|导出|打印)(?:人|时间|日期)$)`)
	// So begin the other lines below a report, and also remarks on recipients.
	reportLine = regexp.MustCompile(`(?i)^[#*(\[（ -]*(?:(?:(?:grand +)?totals?|count)[ :(]+\d|` +
		`\d+ +(?:row|record|contact|result)s?\b|page +\d+ *(?:of|/) *\d|end +of +(?:the +)?(?:report|list|file)|` +
		`(?:generated|exported|downloaded|report +run)(?: +(?:on|at|by|from)\b| +\d| *:)|` +
		`confidential(?:$| +information| *[-–—:])|copyright +(?:\(c\)|©|\d)|©|第 *\d+ *页|以下空白|` +
		`(?:notes?|source|(?:applied +)?filters?|(?:run|created) +by|备注|注|说明|数据来源|` +
		`(?:制表|製表|填表|审核|審核|导出|導出|匯出|打印|列印|生成|统计|经办|操作)(?:人|员|单位|时间|時間|日期)?) *[:：])`)
)

// footerColumn returns the cell that makes a row a total or a line below a report, or -1.
func (l *Layout) footerColumn(row sheet.Row) int {
	const longestLabel, longestCount = 40, 6
	first := slices.IndexFunc(row.Cells, func(cell string) bool { // a count may come before the label
		return len(cell) > longestCount || strings.Trim(cell, "0123456789 ") != ""
	})
	label := strings.ReplaceAll(row.Text(first), "\u3000", " ")
	short := len(label) <= longestLabel
	if short && totalLabel.MatchString(label) {
		return first
	}
	likely := short && bareTotal.MatchString(label) || signature.MatchString(label) ||
		reportFigure.MatchString(label) && !l.hasID(row, first) || filled(row) == 1 && reportLine.MatchString(label)
	if likely && !hasAddress(row) {
		return first
	}
	return -1
}

// hasAddress reports whether a row has a way to reach somebody that no sum could give.
func hasAddress(row sheet.Row) bool {
	for i := range row.Cells {
		s, text := shapeOf(row, i), row.Value(i)
		if s == emailShape || s == urlShape || s == longNumberShape && (strings.ContainsAny(text[:1], "+0") || dashedPhone.MatchString(text)) {
			return true
		}
	}
	return false
}

var dashedPhone = regexp.MustCompile(`^\(\+?\d+\) ?\d|^\d+(?:-\d{3,}){2,}$`)

// hasID reports whether a row has a number or a code where recipients have theirs, besides its label.
func (l *Layout) hasID(row sheet.Row, label int) bool {
	return slices.ContainsFunc(l.IDs, func(i int) bool {
		s := shapeOf(row, i)
		return i != label && (s == codeShape || s == longNumberShape && !sumWithCents.MatchString(row.Value(i)))
	})
}

var sumWithCents = regexp.MustCompile(`^[\d, ]+\.\d\d$`)
