package campaigns

import (
	"cmp"
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/platform/timezone"
)

// Sheet returns the uploaded rows of a campaign or an import that has ended,
// with their short links and errors.
func (s *Service) Sheet(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64, q SheetQuery) (*Download, error) {
	q.Messages = true
	rows, err := s.readRows(ctx, actor, kind, id, q.RowQuery)
	if err != nil {
		return nil, err
	}
	if err := maySeeRows(actor, rows.job); err != nil {
		return nil, err
	}
	format := cmp.Or(q.Format, rows.job.Spec.Layout.Format)
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	zone, err := s.zone(ctx, actor, q.Zone)
	if err != nil {
		return nil, err
	}
	r := &report{rows: rows, added: addedColumns(&rows.job, q.RowQuery, zone)}
	if q.Report && kind == campaign.KindCampaign {
		sales, err := s.salesColumns(ctx, rows.job)
		if err != nil {
			return nil, err
		}
		r.added = append(r.added, sales...)
	}
	s.record(ctx, actor, rows.job, "download", "")
	return s.stream(ctx, actor, rows.job.Name+fileSuffix(&rows.job, q.RowQuery), format, r.write)
}

// zone returns the time zone with a name, or the workspace's if there is none.
func (s *Service) zone(ctx context.Context, actor account.Actor, name string) (*time.Location, error) {
	if name == "" {
		return s.cfg.Directory.Zone(ctx, actor.WorkspaceID)
	}
	return timezone.Load("tz", name)
}

// fileSuffix gives each list a name of its own, so that nobody sends to the wrong one.
func fileSuffix(job *campaign.Job, q RowQuery) (suffix string) {
	if job.Spec.DryRun {
		suffix = "-dry-run"
	}
	switch {
	case q.Failed:
		return suffix + "-errors"
	case q.Clicked != nil && *q.Clicked:
		return suffix + "-clicked"
	case q.Clicked != nil:
		return suffix + "-not-clicked"
	case q.Report || job.Kind == campaign.KindImport:
		return suffix + "-report"
	}
	return "-links"
}

// report writes one returned sheet.
type report struct {
	rows  *rowReader
	added []addedColumn
}

func (r *report) write(ctx context.Context, out sheet.Writer) error {
	layout, q := &r.rows.job.Spec.Layout, r.rows.query
	width := layout.KeptWidth()
	cells := make([]string, width+len(r.added))
	// A report's columns need names, even if the file had none.
	if layout.HeaderRow == 0 && q.Report {
		if err := out.Header(r.named(cells)); err != nil {
			return err
		}
	}
	linesUp, last := q.Clicked == nil && !q.Failed && r.rows.job.Spec.Follows == nil, int64(0)
	for row, err := range r.rows.from(ctx, 0) {
		if err != nil {
			return err
		}
		clear(cells)
		// The file's empty rows come back, so that the two line up.
		for last++; linesUp && last < row.Number; last++ {
			if err := out.Row(cells); err != nil {
				return err
			}
		}
		copy(cells[:width], row.Cells)
		switch {
		case row.Number == layout.HeaderRow:
			err = out.Header(r.named(cells))
		case row.Status != "":
			for i, column := range r.added {
				cells[width+i] = column.cell(row)
			}
			err = out.Row(cells)
		case linesUp || row.Number < layout.FirstRow:
			err = out.Row(cells)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// named puts the names of the added columns at the end of cells.
func (r *report) named(cells []string) []string {
	for i, column := range r.added {
		cells[len(cells)-len(r.added)+i] = column.name
	}
	return cells
}
