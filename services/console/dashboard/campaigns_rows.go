package dashboard

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// How much of a returned sheet a page shows.
const (
	shownRows    = 10
	shownColumns = 4
)

// rowsPage is the start of a returned sheet.
type rowsPage struct {
	jobPage
	Header []string
	Rows   []recipient
	More   bool
}

type recipient struct {
	Cells           []string
	ShortURL, Error string
	Clicks          int64
}

// rows shows the start of the very file that the same query downloads.
func (s jobSection) rows(ctx context.Context, r *request) error {
	job, err := s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	query := r.sheetQuery()
	query.Format, query.Report = sheet.CSV, s.kind == campaign.KindCampaign
	file, err := s.cfg.Campaigns.Sheet(ctx, r.actor, s.kind, job.ID, query)
	if err != nil {
		return err
	}
	defer file.Close()
	page := &rowsPage{jobPage: jobPage{jobFrame: s.frame(), Job: job}}
	if err := page.read(file, &job.Spec.Layout); err != nil {
		return err
	}
	return s.fragment(r, "campaigns/job", "rows", page)
}

func (p *rowsPage) read(file io.Reader, layout *campaign.Layout) error {
	own := min(layout.Width, shownColumns)
	for i := range own {
		p.Header = append(p.Header, columnName(layout, i))
	}
	records := csv.NewReader(withoutMark(file))
	records.FieldsPerRecord = -1
	for {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// The added columns are short_url, error and, in a report, clicks.
		added := slices.Concat(cells[min(layout.Width, len(cells)):], make([]string, 3))
		if added[0] == "short_url" || added[0]+added[1] == "" {
			continue // the header, a title or an empty row
		}
		if p.More = len(p.Rows) == shownRows; p.More {
			return nil
		}
		clicks, _ := strconv.ParseInt(added[2], 10, 64) // a row with no link has none
		p.Rows = append(p.Rows, recipient{cells[:own], added[0], added[1], clicks})
	}
}

func withoutMark(file io.Reader) io.Reader { return unicode.UTF8BOM.NewDecoder().Reader(file) }

// columnName returns a column's header, or else its letter.
func columnName(layout *campaign.Layout, i int) string {
	if name := layout.Name(i); name != "" {
		return name
	}
	return sheet.ColumnName(i)
}
