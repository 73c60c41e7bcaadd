package campaigns

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// Status says in a word what became of a row.
type Status string

// The statuses. A dry run has the planned ones in place of those above them.
const (
	Made          Status = "made"
	Planned       Status = "would_be_made"
	PartlyMade    Status = "partly_made"
	PartlyPlanned Status = "would_be_partly_made"
	Existing      Status = "already_here"
	Failed        Status = "failed"
	NotReached    Status = "not_reached"
)

// Row is an uploaded row with what became of it.
type Row struct {
	// Number is the row's number in a spreadsheet program.
	Number int64
	// Cells has at most Layout.KeptWidth elements, and no password.
	Cells []string
	// Status is empty for a header, a title or an empty row.
	Status Status
	campaign.Outcome
	ShortURLs []string
	// Send is the campaign's, and names the links.
	Send *campaign.Send

	// These are only set for a query that asks for messages.
	Message string
	Size    message.Size

	// The rest is only set for a query that needs clicks. Counts sums up the row's
	// links other than the opt-out, LinkCounts has each, and State is the main link's.
	link.Counts
	LinkCounts []link.Counts
	State      link.State
	// OptedOut says that a person opened the opt-out link.
	OptedOut bool
	// Sales leaves out the opt-out link too.
	Sales conversion.Totals

	// linkSales has each link's, unless there are none, and firstSale the earliest time.
	linkSales []conversion.Totals
	firstSale int64
	// bought is set, for an audience, if the recipient has converted in any wave.
	bought bool
	// position is a campaign.Position.
	position int64
}

// ShortURL returns that of the row's link i, or "".
func (row *Row) ShortURL(i int) string {
	if i >= len(row.ShortURLs) {
		return ""
	}
	return row.ShortURLs[i]
}

// RowQuery picks rows, and says how much to tell of them.
type RowQuery struct {
	// Report adds each row's clicks, and the state of its link.
	Report bool
	// Messages adds each row's finished message.
	Messages bool
	// Clicked keeps only the recipients who did, or did not, click. People send to
	// these lists, so whoever has opted out is in neither.
	Clicked *bool
	// Failed keeps only the rows with an error.
	Failed bool

	// notConverted keeps only the recipients who have bought nothing in any wave,
	// and have not opted out.
	notConverted bool
	// countsOnly saves the work of short URLs and links' states.
	countsOnly bool
}

func (q RowQuery) needsClicks() bool { return q.Report || q.isAudience() }

func (q RowQuery) isAudience() bool { return q.Clicked != nil || q.notConverted }

func (q RowQuery) keeps(row *Row) bool {
	switch {
	case q.isAudience() && (len(row.Links) == 0 || row.OptedOut):
		return false
	case q.Clicked != nil && *q.Clicked != (row.Clicks > 0), q.notConverted && row.bought:
		return false
	}
	return !q.Failed || len(row.Errors) > 0
}

// rowReader joins the stored rows of a campaign or an import with their outcomes.
type rowReader struct {
	service *Service
	job     campaign.Job
	query   RowQuery
	mapper  *campaign.Mapper
	view    *directory.View
	// optOuts has the numbers of the rows that opted out in any wave, where that matters.
	optOuts map[int64]bool
	// buyers is the same for the rows that converted.
	buyers map[int64]bool
}

func (s *Service) readRows(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64, q RowQuery) (r *rowReader, err error) {
	r = &rowReader{service: s, query: q}
	if r.job, err = s.Get(ctx, actor, kind, id); err != nil {
		return nil, err
	}
	if r.job.Busy() {
		return nil, stillRunning(r.job)
	}
	if r.mapper, err = r.job.Spec.Layout.Mapper(); err != nil {
		return nil, err
	}
	if q.isAudience() && kind == campaign.KindCampaign {
		if r.optOuts, err = s.optOuts().For(ctx, r.job); err != nil {
			return nil, err
		}
	}
	if q.notConverted {
		if r.buyers, err = s.buyers(ctx, r.job); err != nil {
			return nil, err
		}
	}
	r.view, err = s.cfg.Directory.Fresh(ctx)
	return r, err
}

// from yields, in order from a position, the rows that the query keeps and those
// that have no Status. It holds one chunk at a time, and ends after an error.
func (r *rowReader) from(ctx context.Context, position int64) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		for seq, _ := campaign.SplitPosition(position); seq < r.job.Spec.Chunks; seq++ {
			rows, err := r.chunk(ctx, seq)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range rows {
				if row := &rows[i]; row.position >= position && (row.Status == "" || r.query.keeps(row)) && !yield(row, nil) {
					return
				}
			}
		}
	}
}

func (r *rowReader) chunk(ctx context.Context, seq int64) ([]Row, error) {
	db, err := r.service.shard(ctx, r.job.GroupID)
	if err != nil {
		return nil, err
	}
	outcomes, err := campaigndb.Outcomes(ctx, db, r.job, seq)
	if err != nil {
		return nil, err
	}
	stored, err := campaigndb.Rows(ctx, db, r.job, seq)
	if err != nil {
		return nil, err
	}
	var counts map[int64]link.Counts
	var states map[int64]link.State
	if r.query.needsClicks() {
		if counts, err = campaigndb.Counts(ctx, db.Replica(), r.job, outcomes); err != nil {
			return nil, err
		}
	}
	if r.query.needsClicks() && !r.query.countsOnly {
		if states, err = campaigndb.States(ctx, db.Replica(), r.job, outcomes, time.Now().UnixMilli()); err != nil {
			return nil, err
		}
	}
	rows := make([]Row, len(stored))
	for i := range rows {
		row := &rows[i]
		if row.position = campaign.Position(seq, i); outcomes != nil {
			row.Outcome = outcomes[i]
		}
		r.describe(row, stored[i], outcomes != nil)
		if r.query.needsClicks() && len(row.Links) > 0 {
			r.count(row, counts, states)
			row.OptedOut, row.bought = row.OptedOut || r.optOuts[row.Number], r.buyers[row.Number]
		}
		if r.query.Messages {
			r.compose(row, stored[i])
		}
	}
	if !r.query.needsClicks() || r.job.Kind != campaign.KindCampaign {
		return rows, nil
	}
	return rows, r.addSales(ctx, db, seq, rows)
}

func (r *rowReader) describe(row *Row, stored sheet.Row, reached bool) {
	layout := &r.job.Spec.Layout
	r.mapper.HidePassword(stored)
	row.Number, row.Cells, row.Send = stored.Number, layout.Kept(stored.Cells), &layout.Send
	for _, made := range row.Links {
		// A dry run may name a domain that is yet to be added.
		if domain := r.view.DomainByID(made.DomainID); domain != nil && !r.query.countsOnly {
			row.ShortURLs = append(row.ShortURLs, domain.ShortURL(made.Code))
		}
	}
	// An erased row may be empty, and still have its link.
	switch {
	case reached:
		row.Status = statusOf(&row.Outcome, r.job.Spec.DryRun)
	case layout.WantsLink(stored) || r.job.ErasedAt != 0 && stored.Number >= layout.FirstRow:
		row.Status = NotReached
		row.Errors = []*problem.Error{problem.New(problem.Conflict, "not_reached", "not reached: {cause}", r.job.Reason())}
	}
}

func statusOf(o *campaign.Outcome, dryRun bool) Status {
	whole, partial := Made, PartlyMade
	if dryRun {
		whole, partial = Planned, PartlyPlanned
	}
	switch {
	case len(o.Errors) > 0 && slices.ContainsFunc(o.Links, func(m campaign.Made) bool { return !m.Found }):
		return partial
	case len(o.Errors) > 0:
		return Failed
	case o.Existing:
		return Existing
	case len(o.Links) > 0:
		return whole
	}
	return ""
}

// Rows returns a page of the rows that ask for a link, of a campaign or an
// import that has ended. A limit of zero means the default.
func (s *Service) Rows(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64, q RowQuery, cursor string, limit int) (page paging.Page[Row], err error) {
	q.Messages = true
	reader, err := s.readRows(ctx, actor, kind, id, q)
	if err != nil {
		return page, err
	}
	if err := maySeeRows(actor, reader.job); err != nil {
		return page, err
	}
	start, err := paging.Number(cursor, 0)
	if err != nil {
		return page, err
	}
	if limit, err = paging.Size(limit, paging.DefaultSize, paging.MaxSize); err != nil {
		return page, err
	}
	if start > 0 || limit > GlimpseRows {
		s.record(ctx, actor, reader.job, "download", "")
	}
	size := 0
	for row, err := range reader.from(ctx, start) {
		switch {
		case err != nil:
			return page, err
		case row.Status == "":
		case len(page.Items) == limit || size >= maxPageBytes:
			page.Next = strconv.FormatInt(row.position, 10)
			return page, nil
		default:
			page.Items, size = append(page.Items, *row), size+len(row.Message)+campaign.RowSize(sheet.Row{Cells: row.Cells})
		}
	}
	return page, nil
}

// maxPageBytes ends a page of very long rows early.
const maxPageBytes = 4 << 20
