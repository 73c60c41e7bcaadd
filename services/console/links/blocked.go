package links

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Blocked returns the links that administrators have blocked, in every
// workspace, the latest first. It is for administrators alone.
func (s *Service) Blocked(ctx context.Context, actor account.Actor, cursor string, size int) (page paging.Page[link.BlockedLink], err error) {
	if err := actor.RequireAdmin(); err != nil {
		return page, err
	}
	const format = "b%x.%x"
	var after linkdb.Cursor
	if cursor != "" {
		if _, err := fmt.Sscanf(cursor, format, &after.Value, &after.ID); err != nil {
			return page, paging.BadCursor()
		}
	}
	cursorAfter := func(last link.BlockedLink) string { return fmt.Sprintf(format, last.BlockedAt, last.ID) }
	return paging.Read(size, cursorAfter, func(limit int) ([]link.BlockedLink, error) {
		blocked, err := linkdb.Blocked(ctx, s.store, after, limit)
		for i := range blocked {
			s.directory.Current().Name(&blocked[i].Link)
		}
		return blocked, err
	})
}
