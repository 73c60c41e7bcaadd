package stats

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/slots"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// What one process takes on at a time.
const (
	maxFeeds   = 256
	maxExports = 32
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
}

// Service reads statistics and the access log. Any member of a workspace may
// read all of that workspace's.
type Service struct {
	store     *store.Store
	directory *directory.Directory
	feeds     *slots.Pool
	exports   *slots.Pool
}

// New returns a Service.
func New(cfg Config) *Service {
	return &Service{
		store: cfg.Store, directory: cfg.Directory,
		feeds: slots.New("live feeds", maxFeeds), exports: slots.New("downloads of the click log", maxExports),
	}
}

// target is a Scope that the actor may read.
type target struct {
	view   *directory.View
	groups []link.Group
	link   *link.Link // nil unless the scope is a link
}

func (t target) linkID() int64 {
	if t.link == nil {
		return 0
	}
	return t.link.ID
}

func (s *Service) resolve(ctx context.Context, actor account.Actor, scope Scope) (t target, err error) {
	if err := actor.Require(account.Viewer); err != nil {
		return target{}, err
	}
	if t.view, err = s.directory.Fresh(ctx); err != nil {
		return target{}, err
	}
	t.groups = make([]link.Group, 1)
	switch {
	case scope.Code != "":
		t.link = new(link.Link)
		*t.link, t.groups[0], err = t.view.Link(ctx, actor, link.Ref{Domain: scope.Domain, Code: scope.Code})
	case scope.GroupID != 0:
		t.groups[0], err = t.view.GroupIn(ctx, actor.WorkspaceID, scope.GroupID)
	default:
		t.groups, err = t.view.Groups(ctx, actor.WorkspaceID)
	}
	return t, err
}

// resolveIn is resolve for a query that also has a period.
func (s *Service) resolveIn(ctx context.Context, actor account.Actor, scope Scope, asked Period) (t target, p period, err error) {
	if t, err = s.resolve(ctx, actor, scope); err == nil {
		p, err = asked.parse()
	}
	return t, p, err
}

// A source is a group that has had a request, and where to read it.
type source struct {
	clickdb.Head
	db store.DB
}

// sources returns the sources of groups, the one with the latest request first.
func (s *Service) sources(ctx context.Context, groups []link.Group) ([]source, error) {
	byShard := map[int][]int64{}
	for _, group := range groups {
		byShard[group.Shard] = append(byShard[group.Shard], group.ID)
	}
	var sources []source
	for shard, ids := range byShard {
		db := s.store.Shard(shard).Replica()
		heads, err := clickdb.Heads(ctx, db, ids)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			sources = append(sources, source{head, db})
		}
	}
	slices.SortFunc(sources, func(a, b source) int { return cmp.Compare(b.LastAt, a.LastAt) })
	return sources, nil
}

// links loads links, given as lists of ids by group, and returns them by id.
func (s *Service) links(ctx context.Context, view *directory.View, linkIDs map[int64][]int64) (map[int64]link.Link, error) {
	links := map[int64]link.Link{}
	for groupID, ids := range linkIDs {
		group, err := view.Group(ctx, groupID)
		if err != nil {
			return nil, err
		}
		found, err := linkdb.ByID(ctx, s.store.Shard(group.Shard).Replica(), groupID, ids)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			view.Name(&l)
			links[l.ID] = l
		}
	}
	return links, nil
}

func nameOf(l link.Link) LinkName {
	return LinkName{Code: l.Code, Domain: l.Domain, ShortURL: l.ShortURL, GroupID: l.GroupID}
}
