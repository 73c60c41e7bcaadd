package campaign

import (
	"errors"
	"io"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// The top of a sheet, from which its layout is worked out, is held in memory.
const (
	sampleRows  = 200
	sampleBytes = 4 << 20
)

// Source is an uploaded file.
type Source struct {
	File    io.ReaderAt
	Size    int64
	Limits  sheet.Limits
	TempDir string
	// IsShortLink, if not nil, recognises the installation's own links.
	IsShortLink func(url string) bool
}

// Table is an open sheet whose layout has been looked for.
type Table struct {
	Layout Layout
	// Undecided, if not nil, says which choice the user has yet to make. The
	// table can then be shown but not read.
	Undecided error
	// Sample holds the first rows that want a link.
	Sample []sheet.Row
	// Titles holds the rows above those, other than the header.
	Titles []sheet.Row
	// Questions lists the columns that were neither taken nor left.
	Questions []Question

	book    sheet.Book
	src     Source
	rows    sheet.Rows
	top     []sheet.Row // read already, and yet to be returned
	count   int64
	text    int64        // bytes in all cells so far
	survey  *orderSurvey // nil if the user gave the order
	repeats *RepeatFinder
	chosen  map[Field]string // the user's columns
}

// Open opens a file and finds its layout. Of several worksheets it takes the
// first that has the columns, unless another has the same ones.
func Open(src Source, purpose Purpose, opt Options) (*Table, error) {
	if err := opt.complete(); err != nil {
		return nil, err
	}
	book, err := sheet.Open(src.File, src.Size, sheet.Options{
		Limits: src.Limits, TempDir: src.TempDir, Encoding: opt.Encoding, Delimiter: opt.Delimiter, Numbers: purpose == ForOrders,
	})
	if err != nil {
		return nil, err
	}
	t := &Table{book: book, src: src}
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

func (t *Table) start(name string, purpose Purpose, opt Options) (err error) {
	*t = Table{book: t.book, src: t.src, chosen: opt.Columns, Layout: Layout{
		Version: layoutVersion, Purpose: purpose, UploadedAt: millis(opt.Now),
		Format: t.book.Format(), Sheet: name, Columns: map[Field]int{},
		Template: opt.Template, UTM: opt.UTM, Zone: opt.Zone, DateOrder: opt.DateOrder, Send: opt.Send,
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
	d := detector{purpose: purpose, opt: opt, isShortLink: t.src.IsShortLink, top: t.top, layout: &t.Layout}
	if t.Undecided = d.detect(); t.Undecided == nil {
		t.repeats, t.Undecided = t.Layout.Repeats()
	}
	t.Sample, t.Titles, t.Questions = d.rows, d.titles, d.questions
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
func RowSize(row sheet.Row) int {
	return textSize(row) + 16*(len(row.Cells)+len(row.Behind)+len(row.Numbers))
}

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
		if err := t.src.Limits.CheckRows((row.Number - 1<<20) / 2); err != nil {
			return sheet.Row{}, err
		}
		if t.text += int64(textSize(row) + len(row.Cells)); t.Layout.Format == sheet.XLSX {
			if err := t.src.Limits.CheckText(t.text); err != nil {
				return sheet.Row{}, err
			}
		}
		if width := row.Width(); width > 0 {
			t.Layout.Width = max(t.Layout.Width, width)
			return row, nil
		}
	}
}

// Next returns the next row that is not empty, titles and header included, or
// io.EOF. Only then is Layout complete: its width and the order of its dates
// depend on every row.
func (t *Table) Next() (sheet.Row, error) {
	if t.Undecided != nil {
		return sheet.Row{}, t.Undecided
	}
	row, err := t.next()
	t.repeats.Mark(&row)
	return row, err
}

func (t *Table) next() (row sheet.Row, err error) {
	if len(t.top) > 0 {
		row, t.top = t.top[0], t.top[1:]
	} else if row, err = t.read(); errors.Is(err, io.EOF) {
		return sheet.Row{}, t.finish()
	} else if err != nil {
		return sheet.Row{}, err
	}
	if row.Number >= t.Layout.FirstRow {
		t.count++
		t.observeDates(row)
	}
	return row, t.src.Limits.CheckRows(t.count)
}

// Count returns how many of the rows returned so far want a link.
func (t *Table) Count() int64 { return t.count }

func (t *Table) observeDates(row sheet.Row) {
	for _, f := range [...]Field{Expires, Created, Ordered} {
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
