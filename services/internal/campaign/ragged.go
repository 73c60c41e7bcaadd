package campaign

import (
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// usualCells returns how many cells most rows of a text file without a header
// have, or 0 where that says nothing about the others.
func usualCells(l *Layout, rows []sheet.Row) int {
	if l.Format != sheet.CSV || l.HeaderRow > 0 {
		return 0
	}
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.Cells)
		// In a plain list of numbers, a second cell is a remark and shifts nothing.
		if counts[n]++; 2*counts[n] > len(rows) && (n > 1 || l.needsURLColumn()) {
			return n
		}
	}
	return 0
}

// checkRagged does for a file without a header what checkWidth does for others.
func (m *Mapper) checkRagged(row sheet.Row) error {
	usual := m.layout.Cells
	if usual == 0 || len(row.Cells) <= usual || row.Width() <= usual {
		return nil
	}
	return m.blameCell(row, row.Width()-1, problem.New(problem.Invalid, "extra_cells:no_header",
		"the row has {cells} cells but most have {columns}; put quotation marks around a value that contains the delimiter, or add a header", row.Width(), usual))
}
