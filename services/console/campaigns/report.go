package campaigns

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

func stillRunning(job campaign.Job) error {
	err := problem.New(problem.Conflict, "still_running", "the {kind} {id} is still running; wait until it has ended", job.Kind, job.ID)
	err.RetryAfter = time.Second
	return err
}

// Sheet returns the uploaded rows of a campaign or an import that has ended,
// with their short links and errors.
func (s *Service) Sheet(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64, q SheetQuery) (*Download, error) {
	job, err := s.Get(ctx, actor, kind, id)
	if err != nil {
		return nil, err
	}
	if job.Busy() {
		return nil, stillRunning(job)
	}
	q.Format = cmp.Or(q.Format, job.Spec.Layout.Format)
	if err := checkFormat(q.Format); err != nil {
		return nil, err
	}
	r := &report{service: s, job: job, layout: &job.Spec.Layout, query: q}
	if r.zone, err = timezone.Load("tz", q.Zone); err != nil {
		return nil, err
	}
	if r.mapper, err = r.layout.Mapper(); err != nil {
		return nil, err
	}
	if r.view, err = s.cfg.Directory.Fresh(ctx); err != nil {
		return nil, err
	}
	suffix := "-links"
	if q.Report || kind == campaign.KindImport {
		suffix = "-report"
	}
	return s.stream(ctx, actor, job.Name+suffix, q.Format, r.write)
}

// report writes one returned sheet.
type report struct {
	service *Service
	job     campaign.Job
	layout  *campaign.Layout
	query   SheetQuery
	zone    *time.Location
	mapper  *campaign.Mapper
	view    *directory.View

	out    sheet.Writer
	number int64    // of the last row that was dealt with
	cells  []string // reused for each row
}

func (r *report) write(ctx context.Context, out sheet.Writer) error {
	r.out = out
	// Six added columns need names, even if the file had none.
	if r.layout.HeaderRow == 0 && r.query.Report {
		if err := r.header(sheet.Row{}); err != nil {
			return err
		}
	}
	for seq := range r.job.Spec.Chunks {
		if err := r.chunk(ctx, seq); err != nil {
			return err
		}
	}
	return nil
}

func (r *report) chunk(ctx context.Context, seq int64) error {
	db, err := r.service.shard(ctx, r.job.GroupID)
	if err != nil {
		return err
	}
	rows, err := campaigndb.Rows(ctx, db, r.job, seq)
	if err != nil {
		return err
	}
	outcomes, err := campaigndb.Outcomes(ctx, db, r.job, seq)
	if outcomes == nil {
		outcomes = slices.Repeat([]campaign.Outcome{{Error: "not reached: " + r.job.Error}}, len(rows))
	}
	var counts map[int64]link.Counts
	if err == nil && (r.query.Report || r.query.Clicked != nil) {
		counts, err = campaigndb.Counts(ctx, db.Replica(), r.job.GroupID, outcomes)
	}
	for i := 0; err == nil && i < len(rows); i++ {
		if err = r.gap(rows[i].Number); err == nil {
			err = r.row(rows[i], outcomes[i], counts)
		}
	}
	return err
}

// gap writes the empty rows before the given one, so that the two files line
// up. A filtered sheet cannot, and does without.
func (r *report) gap(number int64) (err error) {
	for r.number++; r.number < number && err == nil && r.query.Clicked == nil && !r.query.Failed; r.number++ {
		err = r.out.Row(r.padded(sheet.Row{}))
	}
	r.number = number
	return err
}

// padded returns the row's cells, followed by empty added ones.
func (r *report) padded(row sheet.Row) []string {
	if r.cells == nil {
		r.cells = make([]string, r.layout.Width+len(r.added()))
	}
	clear(r.cells)
	copy(r.cells[:r.layout.Width], row.Cells)
	return r.cells
}

func (r *report) added() []string {
	if r.query.Report {
		return []string{"short_url", "error", "clicks", "bot_clicks", "first_click", "last_click"}
	}
	return []string{"short_url", "error"}
}

func (r *report) header(row sheet.Row) error {
	cells := r.padded(row)
	copy(cells[r.layout.Width:], r.added())
	return r.out.Header(cells)
}

func (r *report) row(row sheet.Row, outcome campaign.Outcome, counts map[int64]link.Counts) error {
	switch {
	case row.Number == r.layout.HeaderRow:
		return r.header(row)
	case row.Number < r.layout.FirstRow:
		return r.out.Row(r.padded(row))
	}
	var c link.Counts
	hasLink := len(outcome.Links) > 0
	if hasLink {
		c = counts[outcome.Links[0].ID]
	}
	if want := r.query.Clicked; want != nil && (!hasLink || *want != (c.Clicks > 0)) || r.query.Failed && outcome.Error == "" {
		return nil
	}
	r.mapper.HidePassword(row)
	cells := r.padded(row)
	added := cells[r.layout.Width:]
	added[0], added[1] = r.shortURLs(outcome), outcome.Error
	if r.query.Report && hasLink {
		added[2], added[3] = strconv.FormatInt(c.Clicks, 10), strconv.FormatInt(c.BotClicks, 10)
		added[4], added[5] = r.moment(c.FirstClick), r.moment(c.LastClick)
	}
	return r.out.Row(cells)
}

func (r *report) shortURLs(outcome campaign.Outcome) string {
	urls := make([]string, 0, 1)
	for _, made := range outcome.Links {
		// A dry run may name a domain that is yet to be added.
		if domain := r.view.DomainByID(made.DomainID); domain != nil {
			urls = append(urls, domain.ShortURL(made.Code))
		}
	}
	return strings.Join(urls, " ")
}

func (r *report) moment(ms int64) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).In(r.zone).Format(time.RFC3339)
}

// Reach counts the recipients of a campaign who clicked. It reads the whole
// campaign's totals, so it is not for polling progress.
func (s *Service) Reach(ctx context.Context, actor account.Actor, id int64) (Reach, error) {
	job, err := s.Get(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return Reach{}, err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return Reach{}, err
	}
	reach := Reach{Recipients: job.Done}
	reach.Clicked, reach.Clicks, err = campaigndb.Clicked(ctx, db, job)
	return reach, err
}

// Erase removes the recipients' own columns from a campaign for good. The
// links, their clicks and the columns that they were made from stay.
func (s *Service) Erase(ctx context.Context, actor account.Actor, id int64) (campaign.Job, error) {
	job, err := s.getToChange(ctx, actor, campaign.KindCampaign, id)
	if err != nil || job.ErasedAt != 0 {
		return job, err
	}
	if job.Busy() {
		return job, stillRunning(job)
	}
	db, err := s.shard(ctx, job.GroupID)
	for seq := int64(0); err == nil && seq < job.Spec.Chunks; seq++ {
		var rows []sheet.Row
		if rows, err = campaigndb.Rows(ctx, db, job, seq); err == nil {
			for i, row := range rows {
				rows[i] = job.Spec.Layout.Erase(row)
			}
			err = campaigndb.ReplaceRows(ctx, db, job, seq, rows)
		}
	}
	// Marked last, so that an erasure that breaks off is seen to need repeating.
	if err == nil {
		err = campaigndb.MarkErased(ctx, db, job)
	}
	if err != nil {
		return job, err
	}
	s.record(ctx, actor, job, "erase", "")
	return s.reload(ctx, job)
}
