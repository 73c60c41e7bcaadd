package campaign

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// The top of a sheet, from which its layout is worked out, is held in memory.
const (
	sampleRows  = 200
	sampleBytes = 4 << 20
	// sheetsTried bounds the search for the worksheet that has the URLs.
	sheetsTried = 20
)

// Source is an uploaded file.
type Source struct {
	File    io.ReaderAt
	Size    int64
	Limits  sheet.Limits
	TempDir string
}

// Table is an open sheet whose layout has been looked for.
type Table struct {
	Layout Layout
	// Undecided, if not nil, says which choice the user has yet to make. The
	// table can then be shown but not read.
	Undecided error
	// Sample holds the first rows that want a link.
	Sample []sheet.Row

	book   sheet.Book
	limits sheet.Limits
	rows   sheet.Rows
	top    []sheet.Row // read already, and yet to be returned
	count  int64
	text   int64        // bytes in all cells so far
	survey *orderSurvey // nil if the user gave the order
}

// Open opens a file and finds its layout. Of several worksheets it takes the
// first that has the columns.
func Open(src Source, purpose Purpose, opt Options) (*Table, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	book, err := sheet.Open(src.File, src.Size, sheet.Options{
		Limits: src.Limits, TempDir: src.TempDir, Encoding: opt.Encoding, Delimiter: opt.Delimiter,
	})
	if err != nil {
		return nil, err
	}
	t := &Table{book: book, limits: src.Limits}
	if err := t.chooseSheet(purpose, opt); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return t, nil
}

// Sheets names the file's worksheets; it is empty for CSV.
func (t *Table) Sheets() []string {
	if t.book.Format() == sheet.CSV {
		return nil
	}
	return t.book.Sheets()
}

// Close releases the file's temporary storage.
func (t *Table) Close() error { return t.book.Close() }

func (t *Table) chooseSheet(purpose Purpose, opt Options) error {
	names := t.book.Sheets()
	if opt.Sheet != "" && t.book.Format() != sheet.CSV {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), opt.Sheet) })
		if i < 0 {
			return problem.Field("sheet", "unknown_sheet", "there is no worksheet {name:.60q}; the workbook has {sheets:.60q}", opt.Sheet, names[:min(len(names), sheetsTried)])
		}
		names = names[i : i+1]
	}
	best, bestFit := "", -1
	for _, name := range names[:min(len(names), sheetsTried)] {
		if err := t.start(name, purpose, opt); err != nil {
			return err
		}
		if fit := t.fit(); fit > bestFit {
			best, bestFit = name, fit
		}
		if bestFit == perfectFit {
			break
		}
	}
	if best != t.Layout.Sheet {
		if err := t.start(best, purpose, opt); err != nil {
			return err
		}
	}
	if len(t.Sample) == 0 {
		return t.Undecided
	}
	return nil
}

const perfectFit = 3

// fit ranks a worksheet, so that a cover page with a URL on it does not win
// over the list behind it.
func (t *Table) fit() int {
	switch {
	case len(t.Sample) == 0:
		return 0
	case t.Undecided != nil && problem.From(t.Undecided).Code != "ambiguous_column":
		return 1
	case len(t.Sample) < 10 && t.Layout.Template == "" && t.Undecided == nil && ForCampaign.rank(URL, t.Layout.Name(t.Layout.Column(URL))) == 0:
		return 2
	}
	return perfectFit
}

func (t *Table) start(name string, purpose Purpose, opt Options) (err error) {
	*t = Table{book: t.book, limits: t.limits, Layout: Layout{
		Format: t.book.Format(), Sheet: name, Columns: map[Field]int{},
		Template: opt.Template, UTM: opt.UTM, Zone: opt.Zone, DateOrder: opt.DateOrder,
	}}
	if opt.DateOrder == "" {
		t.survey = &orderSurvey{seen: map[DateOrder]bool{}}
	}
	if t.rows, err = t.book.Rows(name); err != nil {
		return err
	}
	if err := t.readTop(); err != nil {
		return err
	}
	if len(t.top) == 0 {
		t.Undecided = problem.New(problem.Invalid, "empty_file", "the file has no rows")
		return nil
	}
	d := detector{purpose: purpose, opt: opt, rows: t.top, layout: &t.Layout}
	if t.Undecided = d.detect(); t.Undecided == nil {
		_, t.Undecided = t.Layout.Mapper()
	}
	t.Sample = d.rows
	return nil
}

func (t *Table) readTop() error {
	for size := 0; len(t.top) < sampleRows && size < sampleBytes; {
		row, err := t.read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		t.top = append(t.top, row)
		size += RowSize(row)
	}
	return nil
}

// RowSize estimates the memory that a row takes.
func RowSize(row sheet.Row) int { return textSize(row) + 16*(len(row.Cells)+len(row.Behind)) }

func textSize(row sheet.Row) (size int) {
	for _, cells := range [][]string{row.Cells, row.Behind} {
		for _, cell := range cells {
			size += len(cell)
		}
	}
	return size
}

// read returns the next row that is not empty.
func (t *Table) read() (sheet.Row, error) {
	for {
		row, err := t.rows.Next()
		if err != nil {
			return sheet.Row{}, err
		}
		// Empty rows cost time too, but Excel may save a full worksheet of them.
		if err := t.limits.CheckRows((row.Number - 1<<20) / 2); err != nil {
			return sheet.Row{}, err
		}
		if width := row.Width(); width > 0 {
			t.Layout.Width = max(t.Layout.Width, width)
			t.text += int64(textSize(row))
			return row, t.limits.CheckText(t.text)
		}
	}
}

// Next returns the next row that is not empty, titles and header included, or
// io.EOF. Only then is Layout complete: its width and the order of its dates
// depend on every row.
func (t *Table) Next() (row sheet.Row, err error) {
	switch {
	case t.Undecided != nil:
		return sheet.Row{}, t.Undecided
	case len(t.top) > 0:
		row, t.top = t.top[0], t.top[1:]
	default:
		if row, err = t.read(); errors.Is(err, io.EOF) {
			return sheet.Row{}, t.finish()
		} else if err != nil {
			return sheet.Row{}, err
		}
	}
	if row.Number >= t.Layout.FirstRow {
		t.count++
		t.observeDates(row)
	}
	return row, t.limits.CheckRows(t.count)
}

// Count returns how many of the rows returned so far want a link.
func (t *Table) Count() int64 { return t.count }

func (t *Table) observeDates(row sheet.Row) {
	for _, f := range [...]Field{Expires, Created} {
		if i := t.Layout.Column(f); i >= 0 && t.survey != nil {
			t.survey.observe(row.Number, row.Value(i))
		}
	}
}

func (t *Table) finish() (err error) {
	if t.survey != nil {
		if t.Layout.DateOrder, err = t.survey.verdict(); err != nil {
			return err
		}
	}
	return io.EOF
}
