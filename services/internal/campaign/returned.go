package campaign

import (
	"slices"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// addedColumns are the headers that Hopline adds to the sheets that it returns.
var addedColumns = []string{"short_url", "error", "clicks", "bot_clicks", "first_click", "last_click", "link_state", "outcome"}

// staleByName finds each short_url and the added columns straight after it.
// Elsewhere, "error" and "clicks" are the sender's own.
func (l *Layout) staleByName() (stale []int) {
	for i := range l.Width {
		follows := len(stale) > 0 && stale[len(stale)-1] == i-1
		if name := l.Name(i); name == addedColumns[0] || follows && slices.Contains(addedColumns, name) {
			stale = append(stale, i)
		}
	}
	return stale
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
