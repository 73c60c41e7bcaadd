package campaigns

import (
	"cmp"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// count gives a row that has links their clicks. Of an imported row's links only
// the first counts, since the others are its aliases.
func (r *rowReader) count(row *Row, counts map[int64]link.Counts, states map[int64]link.State) {
	send := &r.job.Spec.Layout.Send
	row.State = cmp.Or(states[row.Links[send.Main()].ID], link.StateActive)
	row.LinkCounts = make([]link.Counts, send.PerRow())
	for i := range row.LinkCounts {
		c := counts[row.Links[i].ID]
		if row.LinkCounts[i] = c; send.IsOptOut(i) {
			row.OptedOut = c.Clicks > 0
			continue
		}
		row.Clicks, row.BotClicks, row.LastClick = row.Clicks+c.Clicks, row.BotClicks+c.BotClicks, max(row.LastClick, c.LastClick)
		if c.FirstClick != 0 && (row.FirstClick == 0 || c.FirstClick < row.FirstClick) {
			row.FirstClick = c.FirstClick
		}
	}
}

// compose fills in a row's message. That is never stored, so it goes when the
// cells are erased.
func (r *rowReader) compose(row *Row, stored sheet.Row) {
	send := &r.job.Spec.Layout.Send
	if send.Message == "" || len(row.ShortURLs) != send.PerRow() || r.job.ErasedAt != 0 || stored.Empty() {
		return
	}
	links := make([]message.Link, len(row.Links))
	for i, made := range row.Links {
		links[i] = message.Link{URL: row.ShortURLs[i], Code: made.Code}
	}
	// The cells were checked before the links were made, so only erased ones fail.
	if text, err := r.mapper.Message(stored, links); err == nil {
		row.Message, row.Size = text, send.SMSRules.Measure(text)
	}
}
