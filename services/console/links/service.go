// Package links is the console's view of links, tags and groups. It reads the
// store itself, and passes every change to a creator.
package links

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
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

// Edit is Update for a patch that depends on the link's settings. If somebody else
// changes the link in between, it asks for the patch again, unless ref names a version.
func (s *Service) Edit(ctx context.Context, actor account.Actor, ref link.Ref, edit func(link.Settings) (link.Patch, error)) error {
	if err := actor.Require(account.Editor); err != nil {
		return err
	}
	const attempts = 5
	given := ref.IfVersion
	for attempt := 1; ; attempt++ {
		l, err := s.Get(ctx, actor, ref)
		if err != nil {
			return err
		}
		patch, err := edit(l.Settings)
		if err != nil {
			return err
		}
		ref.IfVersion = cmp.Or(given, l.Version)
		if _, err = s.Update(ctx, actor, ref, patch); !problem.Is(err, problem.PreconditionFailed) || given != 0 || attempt == attempts {
			return err
		}
	}
}

// WorkspaceOf returns the workspace that has a link. It checks no permission, so
// tell the answer only to a member of that workspace.
func (s *Service) WorkspaceOf(ctx context.Context, ref link.Ref) (int64, error) {
	_, group, err := s.directory.Current().AnyLink(ctx, ref)
	return group.WorkspaceID, err
}

// Change is link.Creator's ChangeLink.
func (s *Service) Change(ctx context.Context, actor account.Actor, ref link.Ref, action link.Action, version int64) (link.Link, error) {
	return s.creator.ChangeLink(as(ctx, actor), ref, action, version)
}

// History returns a link's earlier versions, newest first.
func (s *Service) History(ctx context.Context, actor account.Actor, ref link.Ref, cursor string, limit int) (page paging.Page[link.Revision], err error) {
	l, group, err := s.Find(ctx, actor, ref)
	if err != nil {
		return page, err
	}
	before := func(r link.Revision) int64 { return r.Version - 1 }
	return paging.ByNumber(cursor, l.Version, limit, before, func(from int64, limit int) ([]link.Revision, error) {
		return linkdb.NumberedHistory(ctx, s.store.Shard(group.Shard), &l, from, limit)
	})
}
