package campaigndb

import (
	"context"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
)

func init() { store.RegisterBackfill("markRecipients", markRecipients) }

// markRecipients notes beside the counter of each link of a campaign which row it is for.
// It sets the workspace too, so that the row is written once.
func markRecipients(ctx context.Context, s store.Slice) error {
	var chunks []struct {
		GroupID     int64 `db:"group_id"`
		JobID       int64 `db:"job_id"`
		Seq         int64 `db:"seq"`
		WorkspaceID int64 `db:"workspace_id"`
	}
	condition, args := s.Where("o")
	err := s.Tx.Select(ctx, &chunks, "SELECT o.group_id, o.job_id, o.seq, j.workspace_id FROM $.job_outcomes o"+
		" JOIN $.jobs j ON j.group_id = o.group_id AND j.id = o.job_id WHERE "+condition+" AND j.kind = 'campaign'", args...)
	if err != nil {
		return err
	}
	for _, c := range chunks {
		outcomes, err := Outcomes(ctx, s.Tx, campaign.Job{GroupID: c.GroupID, ID: c.JobID}, c.Seq)
		if err != nil {
			return err
		}
		for _, run := range linkRuns(outcomes) {
			_, err := s.Tx.Exec(ctx, "UPDATE $.link_counts SET workspace_id = ?, job_id = ?, job_row = link_id - ? + ? WHERE group_id = ? AND link_id BETWEEN ? AND ?",
				c.WorkspaceID, c.JobID, run.first, campaign.Position(c.Seq, run.index), c.GroupID, run.first, run.last)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// linkRun is consecutive rows, from index, whose links have consecutive ids.
type linkRun struct {
	index       int
	first, last int64
}

// linkRuns is for format 1, in which a campaign's row had one link.
func linkRuns(outcomes []campaign.Outcome) (runs []linkRun) {
	for i, o := range outcomes {
		if len(o.Links) == 0 {
			continue
		}
		id, n := o.Links[0].ID, len(runs)-1
		if n >= 0 && id == runs[n].last+1 && id-runs[n].first == int64(i-runs[n].index) {
			runs[n].last = id
		} else {
			runs = append(runs, linkRun{i, id, id})
		}
	}
	return runs
}
