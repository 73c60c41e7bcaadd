package clickdb

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Head is the state of one group's clicks or, with no GroupID, of all that a
// workspace has in one shard.
type Head struct {
	WorkspaceID int64 `db:"workspace_id"`
	GroupID     int64 `db:"group_id"`
	// Seq is that of the last row added to the log.
	Seq int64 `db:"seq"`
	// LastAt is the latest time in the log.
	LastAt int64 `db:"last_at"`
	// Rows from before ExpiredBefore may be gone.
	ExpiredBefore int64        `db:"expired_before"`
	Newest        tally.Bucket `db:"newest"`

	// Only a group counts the rows that it has added, and its links' trees.
	Logged int64 `db:"logged"`
	Trees  int64 `db:"trees"`
}

func (h *Head) scope() Scope { return Scope{WorkspaceID: h.WorkspaceID, GroupID: h.GroupID} }

// follow makes a workspace's head cover the log of one of its groups.
func (h *Head) follow(group *Head) {
	h.Seq, h.LastAt, h.ExpiredBefore = max(h.Seq, group.Seq), max(h.LastAt, group.LastAt), max(h.ExpiredBefore, group.ExpiredBefore)
}

const (
	selectGroupHeads     = "SELECT workspace_id, group_id, seq, last_at, expired_before, newest, logged, trees FROM $.click_groups"
	selectWorkspaceHeads = "SELECT workspace_id, seq, last_at, expired_before, newest FROM $.click_workspaces"
)

func (s Scope) selectHead() (query string, id int64) {
	if s.GroupID == 0 {
		return selectWorkspaceHeads + " WHERE workspace_id = ?", s.WorkspaceID
	}
	return selectGroupHeads + " WHERE group_id = ?", s.GroupID
}

// HeadOf returns the head of a scope's group or workspace, which is that of an
// empty log if it has had no request.
func HeadOf(ctx context.Context, db store.DB, scope Scope) (head Head, err error) {
	query, id := scope.selectHead()
	if err = db.Get(ctx, &head, query, id); store.IsMissing(err) {
		return Head{WorkspaceID: scope.WorkspaceID, GroupID: scope.GroupID, Newest: -1}, nil
	}
	return head, err
}

// lockHead makes every other writer of a group or workspace wait until tx ends.
// Workspaces are locked before groups, and each kind in the order of its ids.
func lockHead(ctx context.Context, tx store.DB, scope Scope) (*Head, error) {
	query, id := scope.selectHead()
	head := new(Head)
	if err := tx.Get(ctx, head, query+tx.ForUpdate(), id); !store.IsMissing(err) {
		return head, err
	}
	insert, args := "INSERT INTO $.click_workspaces (workspace_id) VALUES (?)", []any{scope.WorkspaceID}
	if scope.GroupID != 0 {
		insert, args = "INSERT INTO $.click_groups (workspace_id, group_id) VALUES (?, ?)", append(args, scope.GroupID)
	}
	if _, err := tx.Exec(ctx, insert+tx.KeepExisting("seq"), args...); err != nil {
		return nil, fmt.Errorf("starting the clicks of %+v: %w", scope, err)
	}
	return head, tx.Get(ctx, head, query+tx.ForUpdate(), id)
}

func (h *Head) save(ctx context.Context, tx store.DB) error {
	const set = " SET seq = ?, last_at = ?, expired_before = ?, newest = ?"
	args := []any{h.Seq, h.LastAt, h.ExpiredBefore, int64(h.Newest)}
	if h.GroupID == 0 {
		_, err := tx.Exec(ctx, "UPDATE $.click_workspaces"+set+" WHERE workspace_id = ?", append(args, h.WorkspaceID)...)
		return err
	}
	_, err := tx.Exec(ctx, "UPDATE $.click_groups"+set+", logged = ?, trees = ? WHERE group_id = ?", append(args, h.Logged, h.Trees, h.GroupID)...)
	return err
}
