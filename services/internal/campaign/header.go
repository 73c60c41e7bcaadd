package campaign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// headerDepth is how many filled rows may stand above a header that is to be
// found without help.
const headerDepth = 30

// placement divides the top of a sheet into titles, a header and recipients.
// Its numbers are indexes of rows.
type placement struct {
	header int // -1 if there is none
	first  int // the first recipient
	// misplaced is a row that looks like a recipient above the header, or like the
	// header below a recipient, or -1.
	misplaced int
	// doubtful rows are taken for recipients, but may be titles or the header. That
	// is safe if they fail, and not if they get a link.
	doubtful []int
}

// headerSearch finds a header by its names, or else by having words where the
// rows below have URLs, numbers and addresses.
type headerSearch struct {
	purpose Purpose
	asked   []string    // the folded names of columns in the options
	rows    []sheet.Row // none of them empty
	width   int         // how many cells most rows fill
	usual   []shape
	hasData bool // whether any column is more than words
}

func findHeader(rows []sheet.Row, columns int, purpose Purpose, opt Options) placement {
	h := &headerSearch{purpose: purpose, rows: rows, width: usualWidth(rows)}
	for _, name := range opt.columnNames() {
		// A short one is more likely a column's letter or number.
		if name = fold(name); len(name) > 2 || len(name) == 2 && name[0] > '9' {
			h.asked = append(h.asked, name)
		}
	}
	h.usual = usualShapes(slices.DeleteFunc(slices.Clone(rows), func(row sheet.Row) bool { return !h.wide(row) }), columns)
	h.hasData = slices.ContainsFunc(h.usual, func(s shape) bool { return s != wordShape })

	top := rows[:min(len(rows), headerDepth+1)]
	end := slices.IndexFunc(top, h.isRecipient)
	if end < 0 {
		end = len(top)
	}
	if header := h.bestNamed(end); header >= 0 {
		return placement{header: header, first: header + 1, misplaced: h.recipientAbove(header)}
	}
	p := h.byShape(end)
	if late := slices.IndexFunc(top[end:], h.isLateHeader); late >= 0 && p.header < 0 {
		p.misplaced = end + late
	}
	return p
}

// wide is false for a title, which is narrower than its table.
func (h *headerSearch) wide(row sheet.Row) bool { return 2*filled(row) > h.width }

// isCaption recognises a title such as "Source:", beside which anything may stand.
func isCaption(row sheet.Row) bool {
	return strings.HasSuffix(row.Text(0), ":") || strings.HasSuffix(row.Text(0), "：")
}

// gapBelow reports whether an empty row follows row i.
func (h *headerSearch) gapBelow(i int) bool {
	return i+1 < len(h.rows) && h.rows[i+1].Number > h.rows[i].Number+1
}

// anyCell reports whether test holds for a cell of a column that is more than words.
func (h *headerSearch) anyCell(row sheet.Row, test func(column int, cell, usual shape) bool) bool {
	for i, usual := range h.usual {
		if usual != wordShape && test(i, shapeOf(row, i), usual) {
			return true
		}
	}
	return false
}

// isRecipient reports whether the row can be nothing else.
func (h *headerSearch) isRecipient(row sheet.Row) bool {
	return !isCaption(row) && !h.isPreamble(row) && h.anyCell(row, func(_ int, cell, usual shape) bool { return cell == usual && usual >= longNumberShape })
}

// resemblesRecipient also counts a short number, a date, a code and N/A.
func (h *headerSearch) resemblesRecipient(row sheet.Row) bool {
	return h.anyCell(row, func(_ int, cell, usual shape) bool { return cell == usual || cell == missingShape })
}

// hasLabel reports whether the row has a word over a column of something else.
func (h *headerSearch) hasLabel(row sheet.Row) bool {
	last := h.rows[len(h.rows)-1]
	return h.anyCell(row, func(i int, cell, usual shape) bool {
		switch {
		case usual == codeShape: // some codes happen to have no digit
			return cell == wordShape && (len(row.Text(i)) != len(last.Text(i)) || isCommonHeader(row.Text(i)))
		case cell == urlShape: // such as "customer.id"
			return usual != urlShape && !strings.Contains(row.Value(i), "/")
		}
		return cell == wordShape || cell == codeShape
	})
}

// naming is how well a row's cells name columns.
type naming struct {
	asked  bool // it has a column that the options name
	needed bool // it has one of those, or the URL's
	known  int  // how many of its cells are headers that lists often have
}

func (h *headerSearch) naming(row sheet.Row) (n naming) {
	for i := range row.Cells {
		text := row.Text(i)
		asked := slices.Contains(h.asked, fold(text))
		needed := asked || h.purpose.rank(URL, text) > 0 || text == addedColumns[0]
		if n.asked, n.needed = n.asked || asked, n.needed || needed; needed || h.isName(row, i) {
			n.known++
		}
	}
	return n
}

// isNamedHeader reports whether the row's names make it a candidate.
func (h *headerSearch) isNamedHeader(row sheet.Row, n naming) bool {
	switch {
	case n.needed: // in the first column, alone, it may be a title such as "Links"
		return n.asked || h.wide(row) || row.Text(0) == ""
	case !h.wide(row) || isCaption(row):
		return false
	}
	return 2*n.known > filled(row) || h.isName(row, 0) ||
		h.anyCell(row, func(i int, _, _ shape) bool { return isCommonHeader(row.Text(i)) })
}

// bestNamed returns the row before end whose names say most, or -1.
func (h *headerSearch) bestNamed(end int) int {
	best, bestScore := -1, []int(nil)
	for i, row := range h.rows[:end] {
		n := h.naming(row)
		if !h.isNamedHeader(row, n) {
			continue
		}
		score := []int{0, filled(row), n.known}
		if n.needed {
			score[0] = 1
		}
		// Of two equals the first is a title, unless recipients are mere words too.
		if order := slices.Compare(score, bestScore); order > 0 || order == 0 && h.hasData {
			best, bestScore = i, score
		}
	}
	return best
}

// recipientAbove returns a row straight above the header that is too like those
// below it to be passed over as a title, or -1.
func (h *headerSearch) recipientAbove(header int) int {
	names := h.rows[header]
	for i := header - 1; i >= 0 && !h.gapBelow(i); i-- {
		row := h.rows[i]
		if filled(row) < filled(names) || isCaption(row) || h.width == 1 && h.naming(names).needed {
			continue
		}
		if !h.hasData || h.resemblesRecipient(row) {
			return i
		}
	}
	return -1
}

func (h *headerSearch) isLateHeader(row sheet.Row) bool {
	n := h.naming(row)
	return !h.isRecipient(row) && h.isNamedHeader(row, n) && (n.needed || 2*n.known > filled(row))
}

// byShape places a header with no name that is known, among the rows before end.
func (h *headerSearch) byShape(end int) placement {
	p := placement{header: -1, misplaced: -1}
	var candidates []int
	for i, row := range h.rows[:end] {
		if !h.wide(row) || isCaption(row) {
			continue
		}
		if !h.couldBeHeader(i) {
			end = i
			break
		}
		if len(candidates) > 0 && h.gapBelow(i-1) && h.hasData {
			candidates = nil // what stands apart above is a title
		}
		candidates = append(candidates, i)
	}
	if len(candidates) > 0 && h.hasData {
		// Of two as wide, the second may be a recipient with a bad cell.
		p.header = slices.MaxFunc(candidates, func(a, b int) int { return cmp.Compare(filled(h.rows[a]), filled(h.rows[b])) })
		if !h.readsAsHeader(h.rows[p.header]) {
			return placement{header: -1, misplaced: p.header}
		}
		p.first = p.header + 1
		p.doubtful = candidates[slices.Index(candidates, p.header)+1:]
		return p
	}
	if len(candidates) > 0 {
		end = candidates[0]
	}
	for i, row := range h.rows[:min(end, len(h.rows)-1)] {
		if h.gapBelow(i) || isCaption(row) || h.naming(row).known > 0 {
			p.first = i + 1
		}
	}
	for i := p.first; i < end; i++ {
		p.doubtful = append(p.doubtful, i)
	}
	p.doubtful = append(p.doubtful, candidates...)
	return p
}

// couldBeHeader is false for a row that shares a value with those below it.
func (h *headerSearch) couldBeHeader(i int) bool {
	row := h.rows[i]
	if h.hasData && (!h.hasLabel(row) || h.resemblesRecipient(row)) {
		return false
	}
	return !slices.ContainsFunc(h.rows[i+1:], func(below sheet.Row) bool {
		for column := range row.Cells {
			if text := row.Text(column); text != "" && text == below.Text(column) {
				return !sameCells(row, below)
			}
		}
		return false
	})
}

func sameCells(a, b sheet.Row) bool {
	for i := range max(len(a.Cells), len(b.Cells)) {
		if a.Text(i) != b.Text(i) {
			return false
		}
	}
	return true
}
