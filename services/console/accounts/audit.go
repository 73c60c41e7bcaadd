package accounts

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Audit lists the changes in the actor's workspace, newest first. It needs the
// owner role; an owner's read-only key will do.
func (s *Service) Audit(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.Event], error) {
	if actor.Role < account.Owner {
		return paging.Page[account.Event]{}, actor.Require(account.Owner)
	}
	return s.events(ctx, actor.WorkspaceID, cursor, size)
}

// InstallationAudit lists, for an administrator, the changes to accounts,
// domains, bans, and blocked hosts and links, newest first.
func (s *Service) InstallationAudit(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.Event], error) {
	if err := actor.RequireAdmin(); err != nil {
		return paging.Page[account.Event]{}, err
	}
	return s.events(ctx, 0, cursor, size)
}

func (s *Service) events(ctx context.Context, workspaceID int64, cursor string, size int) (paging.Page[account.Event], error) {
	cursorOf := func(e account.Event) string { return link.FormatID(e.At) + "-" + link.FormatID(e.ID) }
	return paging.Read(size, cursorOf, func(limit int) ([]account.Event, error) {
		atText, idText, _ := strings.Cut(cursor, "-")
		at, atErr := paging.Number(atText, math.MaxInt64)
		id, idErr := paging.Number(idText, 0)
		if err := cmp.Or(atErr, idErr); err != nil {
			return nil, err
		}
		return accountdb.Events(ctx, s.db(), workspaceID, at, id, limit)
	})
}
