package campaigndb

import (
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const theChunk = " WHERE group_id = ? AND job_id = ? AND seq = ?"

// InsertChunks stores encoded chunks from seq on, except those that are there.
func InsertChunks(ctx context.Context, db store.DB, j campaign.Job, seq int64, chunks [][]byte) error {
	var values []any
	for i, chunk := range chunks {
		values = append(values, j.GroupID, j.ID, seq+int64(i), chunk)
	}
	_, err := db.Insert(ctx, "job_chunks", "group_id, job_id, seq, cells", values, db.KeepExisting("seq"))
	return err
}

// Rows returns the rows of one chunk.
func Rows(ctx context.Context, db store.DB, j campaign.Job, seq int64) ([]sheet.Row, error) {
	var stored []byte
	if err := db.Get(ctx, &stored, "SELECT cells FROM $.job_chunks"+theChunk, j.GroupID, j.ID, seq); err != nil {
		return nil, fmt.Errorf("chunk %d of job %d: %w", seq, j.ID, err)
	}
	return campaign.DecodeRows(stored)
}

// ReplaceRows overwrites one chunk.
func ReplaceRows(ctx context.Context, db store.DB, j campaign.Job, seq int64, rows []sheet.Row) error {
	_, err := db.Exec(ctx, "UPDATE $.job_chunks SET cells = ?"+theChunk, campaign.EncodeRows(rows), j.GroupID, j.ID, seq)
	return err
}

// FinishChunk records a chunk's outcomes and adds to the job's counts. Call it
// in the transaction that makes the links, which ErrOvertaken must abort: the
// key of the outcomes is what keeps a chunk from being done twice.
func FinishChunk(ctx context.Context, tx store.DB, j campaign.Job, seq int64, outcomes []campaign.Outcome, add campaign.Progress) error {
	var state campaign.State
	if err := tx.Get(ctx, &state, "SELECT state FROM $.jobs"+theJob+tx.ForUpdate(), j.GroupID, j.ID); err != nil {
		return err
	}
	if state != campaign.Running {
		return ErrOvertaken
	}
	err := changeOne(tx.Insert(ctx, "job_outcomes", "group_id, job_id, seq, outcomes",
		[]any{j.GroupID, j.ID, seq, campaign.EncodeOutcomes(outcomes)}, tx.KeepExisting("seq")))
	if err == nil {
		_, err = tx.Exec(ctx, "UPDATE $.jobs SET done = done + ?, failed = failed + ?, conflicts = conflicts + ?, existing = existing + ?"+theJob,
			add.Done, add.Failed, add.Conflicts, add.Existing, j.GroupID, j.ID)
	}
	return err
}

// Outcomes returns what became of the rows of a chunk, or nil if it has not
// been done.
func Outcomes(ctx context.Context, db store.DB, j campaign.Job, seq int64) ([]campaign.Outcome, error) {
	var stored []byte
	if err := db.Get(ctx, &stored, "SELECT outcomes FROM $.job_outcomes"+theChunk, j.GroupID, j.ID, seq); store.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return campaign.DecodeOutcomes(stored)
}

// Counts returns the totals of those of a chunk's links that anything opened.
func Counts(ctx context.Context, db store.DB, groupID int64, outcomes []campaign.Outcome) (map[int64]link.Counts, error) {
	var ids []int64
	for _, o := range outcomes {
		if len(o.Links) > 0 {
			ids = append(ids, o.Links[0].ID)
		}
	}
	counts := map[int64]link.Counts{}
	if len(ids) == 0 {
		return counts, nil
	}
	// A chunk's ids are nearly always one run, which is far cheaper to read.
	first, last := slices.Min(ids), slices.Max(ids)
	among, args := "BETWEEN ? AND ?", []any{first, last}
	if last-first > 4*int64(len(outcomes)) {
		among, args = store.In(ids)
		among = "IN " + among
	}
	return counts, db.Each(ctx, func(rows *sqlx.Rows) error {
		var id int64
		var c link.Counts
		err := rows.Scan(&id, &c.Clicks, &c.BotClicks, &c.FirstClick, &c.LastClick)
		counts[id] = c
		return err
	}, "SELECT link_id, clicks, bot_clicks, first_click, last_click FROM $.link_counts WHERE link_id "+among+
		" AND group_id = ? AND clicks + bot_clicks > 0", append(args, groupID)...)
}

// Clicked counts the links of a campaign that a person opened, and their
// clicks. The group may hold other links too.
func Clicked(ctx context.Context, db store.DB, j campaign.Job) (links, clicks int64, err error) {
	clicksOf := map[int64]int64{}
	err = db.Replica().Each(ctx, func(rows *sqlx.Rows) error {
		var id, n int64
		err := rows.Scan(&id, &n)
		clicksOf[id] = n
		return err
	}, "SELECT link_id, clicks FROM $.link_counts"+db.UseIndex("link_counts_by_clicks")+" WHERE group_id = ? AND clicks > 0", j.GroupID)
	for seq := int64(0); err == nil && seq < j.Spec.Chunks && len(clicksOf) > 0; seq++ {
		var outcomes []campaign.Outcome
		outcomes, err = Outcomes(ctx, db, j, seq)
		for _, o := range outcomes {
			if len(o.Links) > 0 && clicksOf[o.Links[0].ID] > 0 {
				links, clicks = links+1, clicks+clicksOf[o.Links[0].ID]
			}
		}
	}
	return links, clicks, err
}
