package accounts

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Audit lists the changes in the actor's workspace, newest first. It needs the
// owner role; an owner's read-only key will do.
func (s *Service) Audit(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.Event], error) {
	if actor.Role < account.Owner {
		return paging.Page[account.Event]{}, actor.Require(account.Owner)
	}
	page, err := s.events(ctx, actor.WorkspaceID, cursor, size)
	if err != nil || actor.SeesRecipients() {
		return page, err
	}
	return page, s.hideRecipients(ctx, actor, page.Items)
}

// hideRecipients blanks the entries about links that the actor may not see, since a
// recipient's short URL tells whose it is by where it leads.
func (s *Service) hideRecipients(ctx context.Context, actor account.Actor, events []account.Event) error {
	view := s.cfg.Directory.Current()
	for i, e := range events {
		shortURL, err := url.Parse(e.Subject)
		if err != nil || !strings.HasPrefix(e.Action, "link.") {
			continue
		}
		_, _, err = view.Link(ctx, actor, link.Ref{Domain: shortURL.Hostname(), Code: strings.TrimPrefix(shortURL.Path, "/")})
		if problem.Is(err, problem.Forbidden) {
			events[i].Subject, events[i].Detail = "", ""
		} else if err != nil && !problem.Is(err, problem.NotFound) {
			return err
		}
	}
	return nil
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
