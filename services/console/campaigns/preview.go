package campaigns

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

const previewRows = 10

// Preview shows how a file would be read.
type Preview struct {
	// Layout has the header, and the column of each field that was found.
	Layout campaign.Layout
	// Sheets names the worksheets of a workbook.
	Sheets []string
	// Titles are the rows above the list, which get no link.
	Titles []PreviewRow
	// Rows are the list's first.
	Rows []PreviewRow
	// OddCells is about the whole file.
	OddCells []campaign.OddCells
	// Questions lists the columns that may be options or just data.
	Questions []campaign.Question
	// Problem, if not nil, is why the file would be refused. For a choice that
	// the user has yet to make, its Field is the option to set.
	Problem *problem.Error
}

// PreviewRow is a row with the destination it would get, or the reason why not.
type PreviewRow struct {
	Number int64
	Cells  []string // as many as Layout.Width
	URL    string
	// Error has been through Mapper.Blame.
	Error *problem.Error
}

// Preview shows the columns that were found and what the first rows would
// become. It stores nothing.
func (s *Service) Preview(ctx context.Context, actor account.Actor, up *Upload, purpose campaign.Purpose) (*Preview, error) {
	if err := actor.Require(account.Editor); err != nil {
		return nil, err
	}
	var p Preview
	err := s.read(ctx, actor, up, purpose, func(table *campaign.Table) (err error) {
		p = Preview{Layout: table.Layout, Sheets: table.Sheets(), Questions: table.Questions}
		if purpose == campaign.ForCampaign {
			p.OddCells, err = table.OddPhones(ctx)
		}
		if err != nil && !problem.Is(err, problem.Invalid) && !problem.Is(err, problem.TooLarge) {
			return err
		}
		p.Layout.DateOrder = table.Layout.DateOrder // which the rest of the file may have shown
		mapper, _ := p.Layout.Mapper()              // its error is table.Undecided
		if err := cmp.Or(table.Undecided, err); err != nil {
			p.Problem, mapper = problem.From(err), nil
		}
		p.Titles = s.previewRows(table.Titles, p.Layout.Width, nil)
		p.Rows = s.previewRows(table.Sample, p.Layout.Width, mapper)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &p, nil
}

// previewRows gives only the cells if mapper is nil.
func (s *Service) previewRows(rows []sheet.Row, width int, mapper *campaign.Mapper) []PreviewRow {
	shown := make([]PreviewRow, min(len(rows), previewRows))
	for i := range shown {
		shown[i] = PreviewRow{Number: rows[i].Number, Cells: make([]string, width)}
		if copy(shown[i].Cells, rows[i].Cells); mapper == nil {
			continue
		}
		url, err := s.destination(mapper, rows[i])
		if shown[i].URL = url; err != nil {
			shown[i].Error = mapper.Blame(rows[i], err)
		}
	}
	return shown
}

func (s *Service) destination(mapper *campaign.Mapper, row sheet.Row) (string, error) {
	draft, err := mapper.Draft(row)
	if err != nil {
		return "", err
	}
	return s.policy(s.cfg.Directory.Current()).CleanURL("url", draft.URL)
}

// Readings shows a text file's own cells in each of the encodings, so that its
// owner can tell which it has.
func (up *Upload) Readings(encodings []string) ([]sheet.Reading, error) {
	readings, err := sheet.Readings(up.file, up.size, encodings)
	if err != nil {
		return nil, fmt.Errorf("sample an upload: %w", err)
	}
	return readings, nil
}
