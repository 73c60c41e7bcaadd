package links

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// TagQuery asks for a page of tags.
type TagQuery struct {
	// Group is empty for the whole workspace.
	Group string
	// Text, if set, is part of a tag.
	Text string
	// Bin asks for the tags in the recycle bin, in place of the others.
	Bin    bool
	Cursor string
	Limit  int
}

// Tags returns tags by name.
func (s *Service) Tags(ctx context.Context, actor account.Actor, q TagQuery) (page paging.Page[link.Tag], err error) {
	scope, err := s.scope(ctx, actor, q.Group)
	if err != nil {
		return page, err
	}
	after, err := base64.RawURLEncoding.DecodeString(q.Cursor)
	if err != nil || link.CheckText("cursor", string(after), link.MaxTagLength) != nil {
		return page, paging.BadCursor()
	}
	asked := linkdb.TagQuery{Text: strings.TrimSpace(q.Text), After: string(after), NoRecipients: !actor.SeesRecipients()}
	if err := link.CheckText("q", asked.Text, link.MaxTagLength); err != nil {
		return page, err
	}
	if q.Bin {
		asked.Life = link.Binned
	}
	cursorAfter := func(last link.Tag) string { return base64.RawURLEncoding.EncodeToString([]byte(last.Name)) }
	return paging.Read(q.Limit, cursorAfter, func(limit int) ([]link.Tag, error) {
		asked.Limit = limit
		return linkdb.Tags(ctx, scope, asked)
	})
}

// RenameTag is link.Creator's RenameTag.
func (s *Service) RenameTag(ctx context.Context, actor account.Actor, from, to string) (int64, error) {
	return s.creator.RenameTag(as(ctx, actor), from, to)
}
