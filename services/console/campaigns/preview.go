package campaigns

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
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
	// Messages is about the whole file too, and is nil if there is no message.
	Messages *message.Summary
	// Failures is nil unless the campaign has a message or a unique column.
	Failures *Failures
	// LinkOffer is nil unless the message has plain URLs.
	LinkOffer *campaign.LinkOffer
	// Questions lists the columns that may be options or just data.
	Questions []campaign.Question
	// Problem, if not nil, is why the file would be refused. For a choice that
	// the user has yet to make, its Field is the option to set.
	Problem *problem.Error
}

// PreviewRow is a row with the destinations it would get, or the reason why not.
type PreviewRow struct {
	Number int64
	Cells  []string // as many as Layout.Width
	// URL is that of the main link, and URLs has one for each of the row's links.
	// Of an A/B test they show the first variant.
	URL  string
	URLs []string
	// Message is zero if the campaign has none.
	Message message.Sample
	// Error has been through Mapper.Blame.
	Error *problem.Error
}

// Preview shows the columns that were found, what the first rows would become,
// and what the whole file's messages would cost. It stores nothing.
func (s *Service) Preview(ctx context.Context, actor account.Actor, up *Upload, purpose campaign.Purpose) (*Preview, error) {
	if err := actor.Require(account.Editor); err != nil {
		return nil, err
	}
	var p Preview
	var misread bool
	err := s.read(ctx, actor, up, purpose, func(table *campaign.Table) error {
		p = Preview{Layout: table.Layout, Sheets: table.Sheets(), Questions: table.Questions, LinkOffer: table.Layout.LinkOffer(s.isShortLink)}
		run, err := s.rehearse(ctx, actor, up, table)
		var unread error
		if purpose == campaign.ForCampaign {
			p.OddCells, unread = table.OddPhones(ctx, run.visitor())
		}
		if err = cmp.Or(err, unread); err != nil && !problem.Is(err, problem.Invalid) && !problem.Is(err, problem.TooLarge) {
			return err
		}
		// The rest of the file may have shown that the month comes first.
		misread = p.Layout.DateOrder == "" && table.Layout.DateOrder == campaign.MonthFirst
		p.Layout.DateOrder = table.Layout.DateOrder
		p.Titles, p.Rows = previewCells(table.Titles, p.Layout.Width), previewCells(table.Sample, p.Layout.Width)
		if err != nil {
			p.Problem = problem.From(err)
			return nil
		}
		return run.show(&p, table.Sample)
	})
	if err != nil {
		return nil, err
	}
	if misread {
		up.Fields.Set("date_order", string(campaign.MonthFirst))
		return s.Preview(ctx, actor, up, purpose)
	}
	return &p, nil
}

func (s *Service) isShortLink(url string) bool {
	return s.cfg.Directory.Current().DomainByHost(link.HostOf(url)) != nil
}

func previewCells(rows []sheet.Row, width int) []PreviewRow {
	shown := make([]PreviewRow, min(len(rows), previewRows))
	for i := range shown {
		shown[i] = PreviewRow{Number: rows[i].Number, Cells: make([]string, width)}
		copy(shown[i].Cells, rows[i].Cells)
	}
	return shown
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
