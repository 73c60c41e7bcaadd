package campaign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// Question is a column whose header may name a field or may be the sender's own
// data. The field's option settles it, with the column or with None.
type Question struct {
	Field  Field
	Column int
}

// detector finds the header and the columns in the top of a sheet.
type detector struct {
	purpose     Purpose
	opt         Options
	isShortLink func(string) bool
	top         []sheet.Row // none of them empty
	layout      *Layout

	placement
	titles    []sheet.Row
	rows      []sheet.Row // those of top that want a link
	questions []Question
}

// detect fills in the layout as far as it can, and returns the first choice that
// is left to the user.
func (d *detector) detect() error {
	if err := d.placeHeader(); err != nil {
		return err
	}
	if d.misplaced >= 0 {
		return d.unclearHeader(d.misplaced)
	}
	d.findStale()
	d.layout.Cells = usualCells(d.layout, d.rows)
	d.layout.Rounded, d.layout.IDs = roundedColumns(d.layout, d.rows), idColumns(d.layout, d.rows)
	if err := d.applyChoices(); err != nil {
		return err
	}
	if d.purpose == ForOrders {
		return d.findOrderColumns()
	}
	// The URL goes first, but the others are still worth showing in a preview.
	var undecided error
	if d.layout.Column(URL) < 0 && d.layout.needsURLColumn() {
		undecided = d.findURL()
	}
	for _, f := range d.purpose.Fields()[1:] {
		undecided = cmp.Or(undecided, d.findByName(f))
	}
	d.withholdDoubtful()
	d.layout.Stale = slices.DeleteFunc(d.layout.Stale, func(i int) bool { return d.layout.taken(i) || d.inTemplates(i) })
	return cmp.Or(undecided, d.checkTemplates(), d.ask())
}

func (d *detector) placeHeader() error {
	d.placement = placement{header: -1, misplaced: -1}
	switch n := d.opt.HeaderRow; {
	case n > 0:
		if d.header = slices.IndexFunc(d.top, func(r sheet.Row) bool { return r.Number == n }); d.header < 0 {
			d.rows = d.top
			return problem.Field("header_row", "invalid_header_row:empty", "row {row} is empty, or too far down to be the header", n)
		}
		d.first = d.header + 1
	case n == 0:
		d.placement = findHeader(d.top, d.layout.Width, d.purpose, d.opt)
	}
	d.titles, d.rows = d.top[:d.first], d.top[d.first:]
	if d.header >= 0 {
		d.layout.HeaderRow, d.layout.Header, d.titles = d.top[d.header].Number, d.top[d.header].Cells, d.top[:d.header]
	}
	if len(d.rows) == 0 {
		return problem.New(problem.Invalid, "no_rows", "the file has a header but no rows below it")
	}
	d.layout.FirstRow, d.layout.Titles = d.rows[0].Number, len(d.titles)
	return nil
}

func (d *detector) unclearHeader(i int) error {
	row := d.top[i]
	return problem.Field("header_row", "ambiguous_header",
		"row {row} ({cells:.60q}) could be the header, a title or a recipient; give the number of the header's row, or none",
		row.Number, strings.Join(row.Cells[:row.Width()], ", "))
}

func (d *detector) findStale() {
	switch l := d.layout; {
	case l.HeaderRow > 0:
		l.Stale = l.staleByName()
		if d.purpose == ForImport && len(l.Stale) == 1 {
			l.Stale = nil // another shortener's export
		}
	case d.purpose == ForCampaign && d.isShortLink != nil:
		l.Stale = l.staleByContent(d.rows, d.isShortLink)
	}
}

// checkTemplates also sees that no row which may be a title or the header gets a link.
func (d *detector) checkTemplates() error {
	m, err := d.layout.checkedMapper()
	if err != nil || d.layout.needsURLColumn() {
		return err
	}
	for _, i := range d.doubtful {
		if _, err := m.Draft(d.top[i]); err == nil {
			return d.unclearHeader(i)
		}
	}
	return nil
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
	free := func(i int) bool {
		return !l.taken(i) && !slices.Contains(l.Stale, i) && d.purpose.rank(ShortURL, l.Name(i)) < 2
	}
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
		return d.takeURL(candidates[0])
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
	// Another program's metadata need not be JSON.
	if d.opt.Columns[f] != "" || f == Metadata && l.exportedColumns() == nil {
		return nil
	}
	named := d.bestNamed(f, l.where(func(i int) bool { return !l.taken(i) && (d.purpose == ForImport || !slices.Contains(l.Stale, i)) }))
	if len(named) > 1 && f != ShortURL { // Short.io lists the http and the https form
		return l.ambiguous(f.Param(), named)
	}
	// In a template, {code} is a voucher on its way into the URL.
	if len(named) > 0 && (f != Code || !d.inTemplates(named[0])) {
		l.Columns[f] = named[0]
	}
	return nil
}

func (d *detector) inTemplates(column int) bool {
	return slices.ContainsFunc(d.layout.placeholders(), func(name string) bool {
		i, err := d.layout.find("", name)
		return err == nil && i == column
	})
}

// withholdDoubtful turns each column that was taken by a header with another
// meaning in a list of customers into a question.
func (d *detector) withholdDoubtful() {
	l := d.layout
	if d.purpose == ForImport || l.exportedColumns() != nil {
		return
	}
	onlyLinks := len(l.where(func(i int) bool { return !l.taken(i) && !slices.Contains(l.Stale, i) })) == 0
	for _, f := range d.purpose.Fields()[1:] {
		i := l.Column(f)
		name := fold(l.Name(i))
		if i < 0 || d.opt.Columns[f] != "" || slices.Contains(linkHeaders, name) || onlyLinks && slices.Contains(plainHeaders, name) {
			continue
		}
		delete(l.Columns, f)
		d.questions = append(d.questions, Question{f, i})
	}
}

// ask words the first question, and names the options of the others.
func (d *detector) ask() error {
	if len(d.questions) == 0 {
		return nil
	}
	first := d.questions[0]
	column := d.layout.describe([]int{first.Column})
	if len(d.questions) == 1 {
		return problem.Field(first.Field.Param(), "ambiguous_column:meaning",
			"the column {column} may be a setting of the links or just your data; give its header to use it, or none to leave it", column)
	}
	var others []string
	for _, q := range d.questions[1:] {
		others = append(others, q.Field.Param()+" for "+d.layout.describe([]int{q.Column}))
	}
	return problem.Field(first.Field.Param(), "ambiguous_column:meanings",
		"the column {column} may be a setting of the links or just your data; give its header to use it, or none to leave it. Likewise {others}", column, strings.Join(others, ", "))
}
