package campaign

import (
	"slices"
	"strconv"
	"sync"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// Erasure says what to erase. It names places and never a value, because it is stored.
type Erasure struct {
	Targets []ErasureTarget `json:"targets"`
	// Keep lists the columns that stay, in the rows and in their links.
	Keep []int `json:"keep,omitempty"`
	// KeepLinks leaves destinations as they are.
	KeepLinks bool `json:"keep_links,omitempty"`
}

// ErasureTarget is a whole campaign, or one person's rows in a chunk of it.
type ErasureTarget struct {
	GroupID int64 `json:"group"`
	JobID   int64 `json:"job"`
	// It covers Chunks chunks, from the one numbered First.
	First  int64 `json:"first"`
	Chunks int64 `json:"chunks"`
	// Rows holds the places of a person's rows in the chunk.
	Rows []int `json:"rows,omitempty"`
}

// Whole reports whether the target is a campaign and not a person.
func (t ErasureTarget) Whole() bool { return len(t.Rows) == 0 }

// Chunks counts the chunks of all targets.
func (e *Erasure) Chunks() (n int64) {
	for _, t := range e.Targets {
		n += t.Chunks
	}
	return n
}

// Chunk returns the target and the number of the nth of Chunks.
func (e *Erasure) Chunk(n int64) (target ErasureTarget, seq int64) {
	for _, target = range e.Targets {
		if n < target.Chunks {
			break
		}
		n -= target.Chunks
	}
	return target, target.First + n
}

// KeepsNothing reports whether no cell's value is to stay.
func (e *Erasure) KeepsNothing() bool { return len(e.Keep) == 0 && !e.KeepLinks }

// ColumnsToKeep resolves headers, letters or numbers for Erasure.Keep.
func (l *Layout) ColumnsToKeep(names []string) (columns []int, err error) {
	for _, name := range names {
		column, err := l.find("keep", name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	slices.Sort(columns)
	return slices.Compact(columns), nil
}

// Reference returns a name by which ColumnsToKeep finds a column and no other. Its
// letter alone would not do, since that may be the header of another.
func (l *Layout) Reference(column int) string {
	names := []string{sheet.ColumnName(column), strconv.Itoa(column + 1), l.Name(column)}
	return names[max(0, slices.IndexFunc(names, func(name string) bool {
		found, err := l.find("keep", name)
		return err == nil && found == column
	}))]
}

// Eraser takes the cells of a campaign's rows out of all that was made from them.
// It is not safe for concurrent use.
type Eraser struct {
	layout    *Layout
	keep      []int
	keepLinks bool
	// patterns holds what has been worked out for each template.
	patterns map[string]*urlPattern
	mapper   func() (*Mapper, error)
}

// Eraser returns the Eraser that carries out e for a campaign of this layout.
func (l *Layout) Eraser(e *Erasure) *Eraser {
	return &Eraser{layout: l, keep: e.Keep, keepLinks: e.KeepLinks, patterns: map[string]*urlPattern{}, mapper: sync.OnceValues(l.Mapper)}
}

func (e *Eraser) erases(column int) bool { return column >= 0 && !slices.Contains(e.keep, column) }

// Row returns a row with only the cells that stay.
func (e *Eraser) Row(row sheet.Row) sheet.Row {
	if row.Number == e.layout.HeaderRow {
		return row
	}
	cells := make([]string, len(row.Cells))
	for _, i := range e.keep {
		switch {
		case i >= len(cells) || row.Number < e.layout.FirstRow:
		case i == e.layout.Column(URL): // a hyperlink's label may be the recipient's name
			cells[i] = row.Value(i)
		default:
			cells[i] = row.Cells[i]
		}
	}
	row.Cells, row.Behind = cells, nil
	return row
}

// Outcome replaces a row's errors, any of which may repeat a cell.
func (*Eraser) Outcome(o *Outcome, row sheet.Row) {
	if len(o.Errors) == 0 {
		return
	}
	erased := problem.New(problem.Invalid, "erased:reason", "the reason has been erased with the row's cells")
	erased.Values = map[string]string{"row": strconv.FormatInt(row.Number, 10)}
	o.Errors = []*problem.Error{erased}
}
