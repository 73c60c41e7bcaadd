package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// headerDepth is how many filled rows may stand above a header that is to be
// found without help.
const headerDepth = 30

// detector finds the header and the columns in the top of a sheet.
type detector struct {
	purpose Purpose
	opt     Options
	rows    []sheet.Row // none of them empty
	layout  *Layout
}

func (d *detector) detect() error {
	if err := d.placeHeader(); err != nil {
		return err
	}
	if err := d.applyChoices(); err != nil {
		return err
	}
	// The URL goes first, but the others are still worth showing in a preview.
	var undecided error
	if d.layout.Column(URL) < 0 && d.opt.Template == "" {
		undecided = d.findURL()
	}
	for _, f := range d.purpose.Fields()[1:] {
		if err := d.findByName(f); undecided == nil {
			undecided = err
		}
	}
	return undecided
}

func (d *detector) placeHeader() error {
	header, first := -1, 0
	switch n := d.opt.HeaderRow; {
	case n > 0:
		if header = slices.IndexFunc(d.rows, func(r sheet.Row) bool { return r.Number == n }); header < 0 {
			return problem.Field("header_row", "invalid_header_row:empty", "row {row} is empty, or too far down to be the header", n)
		}
	case n == 0:
		if header = d.namedHeader(); header < 0 {
			header, first = d.guessHeader()
		}
	}
	if header >= 0 {
		d.layout.HeaderRow, d.layout.Header = d.rows[header].Number, d.rows[header].Cells
		first = header + 1
	}
	if d.rows = d.rows[first:]; len(d.rows) == 0 {
		return problem.New(problem.Invalid, "no_rows", "the file has a header but no rows below it")
	}
	d.layout.FirstRow = d.rows[0].Number
	return nil
}

// namedHeader finds the widest row above the URLs that names a column we want.
func (d *detector) namedHeader() int {
	best := -1
	for i, row := range d.rows[:min(len(d.rows), headerDepth)] {
		switch {
		case hasURL(row) && best >= 0 && filled(row) >= filled(d.rows[best]):
			if filled(d.rows[best]) == 1 && filled(row) > 1 && (i > best+1 || !overURL(d.rows[best], row)) {
				return -1 // a title such as "Links"
			}
			return best
		case !hasFullURL(row) && d.namesColumn(row) && (best < 0 || filled(row) > filled(d.rows[best]) || filled(row) == 1 && filled(d.rows[best]) == 1):
			best = i
		}
	}
	return best
}

// overURL reports whether a row has a cell, other than the first, where titles
// stand, straight above a URL of another row.
func overURL(upper, lower sheet.Row) bool {
	for i := 1; i < len(upper.Cells); i++ {
		if upper.Value(i) != "" && isURLCell(lower, i) {
			return true
		}
	}
	return false
}

func (d *detector) namesColumn(row sheet.Row) bool {
	wanted := append(placeholders(d.opt.Template), d.opt.Columns[URL])
	for i := range row.Cells {
		name := fold(row.Text(i))
		// One character is more likely a column's letter or number.
		asked := len(name) > 1 && slices.ContainsFunc(wanted, func(w string) bool { return fold(w) == name })
		if asked || d.purpose.rank(URL, name) > 0 {
			return true
		}
	}
	return false
}

// guessHeader goes by shape: titles are narrower than the table, and a header
// has words where rows have URLs, numbers and addresses.
func (d *detector) guessHeader() (header, first int) {
	usual := usualWidth(d.rows)
	top := d.rows[:min(len(d.rows), headerDepth)]
	first = max(0, slices.IndexFunc(top, func(r sheet.Row) bool { return hasData(r) && (2*filled(r) > usual || filled(r) == 1 && hasURL(r)) }))
	header = -1
	for i, row := range top[:first] {
		// Of two rows as wide as the table, the second is a recipient with a bad URL.
		if !hasData(row) && 2*filled(row) > usual && (header < 0 || filled(row) > filled(top[header]) || usual == 1) {
			header = i
		}
	}
	// With no header, a row with few cells is still a recipient if it has its URL.
	for header < 0 && first > 0 && hasURL(top[first-1]) && overURL(top[first-1], top[first]) {
		first--
	}
	return header, first
}

func usualWidth(rows []sheet.Row) int {
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		n := filled(row)
		if counts[n]++; counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

func filled(row sheet.Row) int {
	n := 0
	for i := range row.Cells {
		if row.Value(i) != "" {
			n++
		}
	}
	return n
}

func isURLCell(row sheet.Row, i int) bool { return looksLikeURL(row.Value(i)) }

func hasURL(row sheet.Row) bool {
	for i := range row.Cells {
		if isURLCell(row, i) {
			return true
		}
	}
	return false
}

// hasFullURL is not fooled by a header such as "customer.id".
func hasFullURL(row sheet.Row) bool {
	for i := range row.Cells {
		if isURLCell(row, i) && strings.Contains(row.Value(i), "/") {
			return true
		}
	}
	return false
}

// hasData reports whether the row has a URL, a phone number or long id, or an
// e-mail address.
func hasData(row sheet.Row) bool {
	return hasURL(row) || slices.ContainsFunc(row.Cells, func(cell string) bool {
		return len(cell) > 4 && strings.Trim(cell, "0123456789+-() ") == "" || strings.Contains(cell, "@") && !strings.Contains(cell, " ")
	})
}

func (d *detector) applyChoices() error {
	for _, f := range d.purpose.Fields() {
		name := d.opt.Columns[f]
		if name == "" || name == None {
			continue
		}
		i, err := d.layout.find(f.Param(), name)
		if err != nil {
			return err
		}
		d.layout.Columns[f] = i
	}
	return nil
}

// findURL takes the only column of URLs, or the only one of several whose
// header says that it is the destination.
func (d *detector) findURL() error {
	l := d.layout
	free := func(i int) bool { return !l.taken(i) && d.purpose.rank(ShortURL, l.Name(i)) < 2 }
	candidates := l.where(func(i int) bool {
		urls, cells := d.countURLs(i)
		return free(i) && urls > 0 && (2*urls >= cells || d.purpose.rank(URL, l.Name(i)) > 0)
	})
	named := d.bestNamed(URL, l.where(free))
	if both := d.bestNamed(URL, candidates); len(both) > 0 {
		candidates = both
	} else if len(named) > 0 {
		// Its cells are bad, but a column of home pages is no substitute.
		candidates = append(named, candidates...)
	}
	if len(candidates) == 0 {
		candidates = l.where(func(i int) bool { urls, _ := d.countURLs(i); return free(i) && urls > 0 })
	}
	switch len(candidates) {
	case 0:
		return problem.Field(URL.Param(), "no_url_column", "no column holds URLs; choose one, or give a template. The columns are {columns}", l.describeAll())
	case 1:
		l.Columns[URL] = candidates[0]
		return nil
	}
	return l.ambiguous(URL.Param(), candidates)
}

func (d *detector) countURLs(column int) (urls, cells int) {
	for _, row := range d.rows {
		if row.Value(column) != "" {
			cells++
		}
		if isURLCell(row, column) {
			urls++
		}
	}
	return urls, cells
}

// bestNamed returns those of the columns whose headers name the field best.
func (d *detector) bestNamed(f Field, columns []int) []int {
	var best []int
	top := 1
	for _, i := range columns {
		rank := d.purpose.rank(f, d.layout.Name(i))
		if rank > top {
			best, top = nil, rank
		}
		if rank == top {
			best = append(best, i)
		}
	}
	return best
}

func (d *detector) findByName(f Field) error {
	l := d.layout
	if d.opt.Columns[f] != "" {
		return nil
	}
	named := d.bestNamed(f, l.where(func(i int) bool { return !l.taken(i) }))
	if len(named) > 1 && f != ShortURL { // Short.io lists the http and the https form
		return l.ambiguous(f.Param(), named)
	}
	// In a template, {code} is a voucher on its way into the URL.
	if len(named) > 0 && (f != Code || !d.inTemplate(named[0])) {
		l.Columns[f] = named[0]
	}
	return nil
}

func (d *detector) inTemplate(column int) bool {
	return slices.ContainsFunc(placeholders(d.opt.Template), func(name string) bool {
		i, err := d.layout.find("template", name)
		return err == nil && i == column
	})
}
