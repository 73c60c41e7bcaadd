package jobs

import (
	"context"
	"errors"
	"slices"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// drafted is a row whose links have been asked for.
type drafted struct{ index, variant int }

// createRows makes the links of a campaign's chunk.
func (r *run) createRows(ctx context.Context, seq int64, rows []sheet.Row) error {
	perRow := r.job.Spec.Layout.Send.PerRow()
	refusals, variants := make([]campaign.Outcome, len(rows)), r.drawVariants(rows)
	asked := make([]drafted, 0, len(rows))
	bulk := creator.Bulk{Group: r.home.group, Drafts: make([]link.Draft, 0, perRow*len(rows)), Recipients: make([]link.Recipient, 0, perRow*len(rows))}
	for i, row := range rows {
		if !r.job.Spec.Layout.WantsLink(row) {
			continue
		}
		drafts, err := r.mapper.Drafts(row, variants[i])
		if err != nil {
			refusals[i].Errors = []*problem.Error{problem.From(err)}
			continue
		}
		asked = append(asked, drafted{i, variants[i]})
		for n, draft := range drafts {
			draft.Domain = r.job.Spec.Domain
			bulk.Drafts = append(bulk.Drafts, draft)
			bulk.Recipients = append(bulk.Recipients, link.Recipient{JobID: r.job.ID, Position: campaign.Position(seq, i), Link: n})
		}
	}
	bulk.Commit = func(tx store.DB, results []link.Result) error {
		outcomes := slices.Clone(refusals)
		for n, row := range asked {
			outcomes[row.index] = r.rowOutcome(rows[row.index], row.variant, results[n*perRow:][:perRow])
		}
		return campaigndb.FinishChunk(ctx, tx, r.job, seq, outcomes, tally(outcomes))
	}
	return r.createBulk(ctx, bulk)
}

// drawVariants deals only to the rows that may get links, so that titles and
// repeats do not upset the shares.
func (r *run) drawVariants(rows []sheet.Row) []int {
	layout := &r.job.Spec.Layout
	var dealt []int
	for i, row := range rows {
		if layout.WantsLink(row) && row.Repeats == 0 {
			dealt = append(dealt, i)
		}
	}
	variants := make([]int, len(rows))
	for n, variant := range layout.Send.DrawVariants(len(dealt)) {
		variants[dealt[n]] = variant
	}
	return variants
}

func (r *run) rowOutcome(row sheet.Row, variant int, results []link.Result) (o campaign.Outcome) {
	for i := range results {
		if err := results[i].Err; err != nil && !errors.Is(err, creator.ErrLeftOut) {
			return campaign.Outcome{Errors: []*problem.Error{r.mapper.BlameLink(row, variant, i, err)}}
		}
		o.Links = append(o.Links, made(&results[i].Link))
	}
	if variants := r.job.Spec.Layout.Send.Variants; len(variants) > 0 {
		o.Variant = variants[variant].Name
	}
	return o
}
