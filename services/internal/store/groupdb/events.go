package groupdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// reportClosed writes one event in place of one for each link, and so none for a
// group that has no links.
func reportClosed(ctx context.Context, tx store.DB, groupID int64) error {
	var workspaces []int64
	err := tx.Select(ctx, &workspaces, "SELECT workspace_id FROM $.links WHERE group_id = ? AND workspace_id <> 0 LIMIT 1", groupID)
	for _, id := range workspaces {
		eventdb.Append(tx, eventdb.Entry{Type: eventdb.GroupDeleted, WorkspaceID: id, GroupID: groupID, Items: []eventdb.Item{{ID: groupID}}})
	}
	return err
}
