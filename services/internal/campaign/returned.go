package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// addedColumns are the headers that Hopline adds to the sheets that it returns.
var addedColumns = []string{"short_url", "error", "clicks", "bot_clicks", "first_click", "last_click", "link_state", "outcome"}

// sendColumns are those that a send has between its short links and "error".
var sendColumns = []string{"code", "variant", "message", "sms_length", "sms_parts"}

// staleByName finds each run of added columns, which starts with short links.
// Elsewhere, "error" and "clicks" are the sender's own.
func (l *Layout) staleByName() (stale []int) {
	for i := 0; i < l.Width; i++ {
		end := l.endOfAdded(i)
		for column := i; column < end; column++ {
			stale = append(stale, column)
		}
		i = max(i, end-1)
	}
	return stale
}

// endOfAdded returns the column after the added ones that begin at start, or start.
func (l *Layout) endOfAdded(start int) int {
	const named = "short_url_"
	end := start
	var codes, clicks []string
	for ; strings.HasPrefix(l.Name(end), named); end++ {
		name := l.Name(end)[len(named):]
		codes, clicks = append(codes, "code_"+name), append(clicks, "clicks_"+name, "opted_out")
	}
	if end == start && l.Name(start) != addedColumns[0] {
		return start
	}
	end = l.after(max(end, start+1), slices.Concat(sendColumns, codes))
	// Without "error" behind them, such names are more likely the sender's own.
	switch {
	case l.Name(end) == "error":
		return l.afterSales(l.after(end, slices.Concat(addedColumns, clicks)))
	case codes == nil:
		return l.after(start, addedColumns)
	}
	return start
}

// RevenueColumn is followed by a currency in the header of a returned sheet.
const RevenueColumn = "revenue_"

// afterSales returns the column after the conversions and revenue that begin at start, or start.
func (l *Layout) afterSales(start int) int {
	if l.Name(start) != "conversions" || l.Name(start-1) != "link_state" {
		return start
	}
	end := start + 1
	for strings.HasPrefix(l.Name(end), RevenueColumn) {
		end++
	}
	return end
}

// after returns the first column from start whose header is not among names.
func (l *Layout) after(start int, names []string) int {
	for slices.Contains(names, l.Name(start)) {
		start++
	}
	return start
}

// staleByContent finds the added columns of a sheet with no header: one that
// holds nothing but our short links, and beside it the reasons where it has none.
func (l *Layout) staleByContent(rows []sheet.Row, isShortLink func(string) bool) (stale []int) {
	for i := 1; i < l.Width; i++ {
		links, others, reasons, both := 0, 0, 0, 0
		for _, row := range rows {
			switch text, next := row.Text(i), row.Text(i+1); {
			case text == "" && next != "":
				reasons++
			case text == "":
			case !isShortLink(text):
				others++
			case next != "":
				links, both = links+1, both+1
			default:
				links++
			}
		}
		if links == 0 || others > 0 {
			continue
		}
		if stale = append(stale, i); both == 0 && (reasons > 0 || i+2 == l.Width) {
			stale = append(stale, i+1)
		}
	}
	return stale
}

// KeptWidth returns how many of the file's columns the returned sheet has.
func (l *Layout) KeptWidth() int { return l.Width - len(l.Stale) }

// Kept returns a row's cells for the returned sheet: at most KeptWidth, since the
// columns that Hopline added to an earlier sheet give way to the new ones.
func (l *Layout) Kept(cells []string) []string {
	cells = cells[:min(len(cells), l.Width)]
	if len(l.Stale) == 0 {
		return cells
	}
	kept := make([]string, 0, len(cells))
	for i, cell := range cells {
		if !slices.Contains(l.Stale, i) {
			kept = append(kept, cell)
		}
	}
	return kept
}
