package clicktest

import (
	"encoding/json"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Send makes a campaign of some rows in a group, as far as counting clicks reads one.
// It returns the id of the first link; the rest follow, row by row.
func (s *Site) Send(g link.Group, send campaign.Send, rows int) int64 {
	ctx, db, perRow := s.tb.Context(), s.Store.Shard(g.Shard), send.PerRow()
	first, err := store.Next(ctx, s.Store.Control(), "test links", int64(rows*perRow))
	s.Must(err)
	spec, err := json.Marshal(campaign.Spec{Layout: campaign.Layout{Send: send}})
	s.Must(err)
	_, err = db.Exec(ctx, `INSERT INTO $.jobs (group_id, id, workspace_id, kind, state, due_at, worker, position, total, done, failed, conflicts,
		existing, restored, created_by, created_at, finished_at, erased_at, name, error, spec)
		VALUES (?, ?, ?, 'campaign', 'done', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', '', ?)`, g.ID, first, g.WorkspaceID, string(spec))
	s.Must(err)
	var values []any
	for i := range rows * perRow {
		values = append(values, g.WorkspaceID, g.ID, first+int64(i), first, i/perRow, i%perRow)
	}
	_, err = db.Insert(ctx, "link_counts", "workspace_id, group_id, link_id, job_id, job_row, job_link", values, "")
	s.Must(err)
	return first
}
