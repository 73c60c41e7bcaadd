package linkdb

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const blockedColumns = "group_id, link_id, blocked_at, blocked_by"

// noteBlocks brings the index of blocked links into line with changed links.
func noteBlocks(ctx context.Context, tx store.DB, changes []Change, cause Cause) error {
	listed := func(l *link.Link) bool { return l.Blocked && l.Life != link.Purged }
	var added []any
	for i := range changes {
		l := &changes[i].After
		switch was := listed(&changes[i].Before); {
		case listed(l) && !was:
			added = append(added, l.GroupID, l.ID, cause.At, cause.By)
		case !listed(l) && was:
			if _, err := tx.Exec(ctx, "DELETE FROM $.blocked_links WHERE group_id = ? AND link_id = ?", l.GroupID, l.ID); err != nil {
				return err
			}
		}
	}
	_, err := tx.Insert(ctx, "blocked_links", blockedColumns, added, tx.KeepExisting("link_id"))
	return err
}

// Blocked returns at most limit of the links that administrators have blocked,
// in all workspaces, the latest first. Those in a recycle bin are among them.
// after is zero, or the BlockedAt and ID of the last link of the page before.
func Blocked(ctx context.Context, s *store.Store, after Cursor, limit int) ([]link.BlockedLink, error) {
	parts, err := store.Gather(ctx, s.Shards(), func(ctx context.Context, shard store.DB) ([]link.BlockedLink, error) {
		return blockedIn(ctx, shard, after, limit)
	})
	all := slices.Concat(parts...)
	slices.SortFunc(all, func(a, b link.BlockedLink) int {
		return cmp.Or(cmp.Compare(b.BlockedAt, a.BlockedAt), cmp.Compare(b.ID, a.ID))
	})
	return all[:min(len(all), limit)], err
}

func blockedIn(ctx context.Context, shard store.DB, after Cursor, limit int) (blocked []link.BlockedLink, err error) {
	var w where
	w.add("NOT (" + inDeletedGroup + ")")
	if after != (Cursor{}) {
		condition, args := shard.Compare("b.blocked_at", "b.link_id", "<", after.Value, after.ID)
		w.add(condition, args...)
	}
	query := selectCounted + ", b.blocked_at, b.blocked_by FROM $.blocked_links b" + shard.UseIndex("blocked_links_by_date") +
		joinLinks(shard, "b") + w.String() + " ORDER BY b.blocked_at DESC, b.link_id DESC LIMIT ?"
	var row link.BlockedLink
	more := append(countColumns(&row.Link), &row.BlockedAt, &row.BlockedBy)
	err = eachLink(ctx, shard, &row.Link, more, func() { blocked = append(blocked, row) }, query, append(w.args, limit)...)
	return blocked, err
}
