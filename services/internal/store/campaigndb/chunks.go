package campaigndb

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/store"
)

const theChunk = " WHERE group_id = ? AND job_id = ? AND seq = ?"

// InsertChunks stores encoded chunks from seq on, except those that are there.
// Those of a campaign get the filters by which a person is found.
func InsertChunks(ctx context.Context, db store.DB, j campaign.Job, seq int64, chunks [][]byte) error {
	if j.Kind == campaign.KindCampaign {
		if err := insertFilters(ctx, db, j, seq, chunks); err != nil {
			return err
		}
	}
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

// ReplaceOutcomes overwrites the outcomes of a chunk that has been done.
func ReplaceOutcomes(ctx context.Context, db store.DB, j campaign.Job, seq int64, outcomes []campaign.Outcome) error {
	_, err := db.Exec(ctx, "UPDATE $.job_outcomes SET outcomes = ?"+theChunk, campaign.EncodeOutcomes(outcomes), j.GroupID, j.ID, seq)
	return err
}

// DeleteChunks removes the rows and outcomes of the chunks before end.
func DeleteChunks(ctx context.Context, db store.DB, j campaign.Job, end int64) error {
	for _, table := range []string{"job_chunks", "job_filters", "job_outcomes"} {
		if _, err := db.Exec(ctx, "DELETE FROM $."+table+" WHERE group_id = ? AND job_id = ? AND seq < ?", j.GroupID, j.ID, end); err != nil {
			return err
		}
	}
	return nil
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
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "UPDATE $.jobs SET done = done + ?, failed = failed + ?, conflicts = conflicts + ?, existing = existing + ?"+theJob,
		add.Done, add.Failed, add.Conflicts, add.Existing, j.GroupID, j.ID)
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
