// Package links is the console's view of links, tags and groups. It reads the
// store itself, and passes every change to a creator.
package links

import (
	"context"
	"strconv"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Service acts for callers who have just been authenticated, which has brought
// the directory up to date.
type Service struct {
	store     *store.Store
	directory *directory.Directory
	creator   link.Creator
}

// New returns a Service.
func New(s *store.Store, d *directory.Directory, creator link.Creator) *Service {
	return &Service{store: s, directory: d, creator: creator}
}

// Page is part of a list. Next is the cursor of the rest, or "" at the end.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf cuts items, of which one more than limit were asked for.
func pageOf[T any](items []T, limit int, cursor func(last *T) string) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:limit], Next: cursor(&items[limit-1])}
}

func badCursor() error {
	return problem.Field("cursor", "invalid_cursor", "is not a next_cursor of this list")
}

func as(ctx context.Context, actor account.Actor) context.Context {
	return account.WithCredential(ctx, actor.Credential)
}

// Create makes one link. The Result's Err is returned as the error.
func (s *Service) Create(ctx context.Context, actor account.Actor, draft link.Draft, idempotencyKey string) (link.Result, error) {
	results, err := s.CreateBatch(ctx, actor, []link.Draft{draft}, idempotencyKey)
	if err != nil {
		return link.Result{}, err
	}
	if results[0].Err != nil {
		return link.Result{}, results[0].Err
	}
	return results[0], nil
}

// CreateBatch returns one Result for each draft.
func (s *Service) CreateBatch(ctx context.Context, actor account.Actor, drafts []link.Draft, idempotencyKey string) ([]link.Result, error) {
	return s.creator.CreateLinks(as(ctx, actor), link.CreateRequest{Drafts: drafts, IdempotencyKey: idempotencyKey})
}

// Get returns a link that is not deleted.
func (s *Service) Get(ctx context.Context, actor account.Actor, ref link.Ref) (link.Link, error) {
	l, _, err := s.Find(ctx, actor, ref)
	if err == nil && l.Life != link.Kept {
		return link.Link{}, ref.InBin()
	}
	return l, err
}

// Find returns a link and its group, even from the recycle bin.
func (s *Service) Find(ctx context.Context, actor account.Actor, ref link.Ref) (link.Link, link.Group, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return link.Link{}, link.Group{}, err
	}
	return s.directory.Current().Link(ctx, actor, ref)
}

// Update edits a link.
func (s *Service) Update(ctx context.Context, actor account.Actor, ref link.Ref, patch link.Patch) (link.Link, error) {
	return s.creator.UpdateLink(as(ctx, actor), ref, patch)
}

// Change is link.Creator's ChangeLink.
func (s *Service) Change(ctx context.Context, actor account.Actor, ref link.Ref, action link.Action, version int64) (link.Link, error) {
	return s.creator.ChangeLink(as(ctx, actor), ref, action, version)
}

// History returns a link's earlier versions, newest first.
func (s *Service) History(ctx context.Context, actor account.Actor, ref link.Ref, cursor string, limit int) (page Page[link.Revision], err error) {
	l, group, err := s.Find(ctx, actor, ref)
	if err != nil {
		return page, err
	}
	from := l.Version
	if cursor != "" {
		if from, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return page, badCursor()
		}
	}
	history, err := linkdb.History(ctx, s.store.Shard(group.Shard), &l, from, limit+1)
	return pageOf(history, limit, func(last *link.Revision) string { return strconv.FormatInt(last.Version-1, 10) }), err
}
