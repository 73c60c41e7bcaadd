package campaign

import "slices"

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
