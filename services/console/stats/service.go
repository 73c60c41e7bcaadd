package stats

import (
	"context"
	"slices"
	"time"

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
// read all of that workspace's, except for what tells one recipient from another.
type Service struct {
	store     *store.Store
	directory *directory.Directory
	feeds     *slots.Pool
	exports   *slots.Pool
	now       func() time.Time

	scans        chan struct{} // holds one for each filter that is being counted
	filteredRows int
}

// New returns a Service.
func New(cfg Config) *Service {
	return &Service{
		store: cfg.Store, directory: cfg.Directory, now: time.Now,
		scans: make(chan struct{}, maxScans), filteredRows: MaxFilteredRows,
		feeds: slots.New("live feeds", maxFeeds), exports: slots.New("downloads of the click log", maxExports),
	}
}

// Zone returns the time zone of the actor's workspace, which is that of a Period
// that names none.
func (s *Service) Zone(ctx context.Context, actor account.Actor) (*time.Location, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return nil, err
	}
	return s.directory.Zone(ctx, actor.WorkspaceID)
}

// target is a Scope that the actor may read.
type target struct {
	// event, unless it is empty, is the only one whose conversions count.
	event string
	clickdb.Scope
	view   *directory.View
	shards []store.DB // those that hold some of it
	zone   *time.Location
	link   *link.Link // nil unless the scope is a link

	seesRecipients bool
}

func (s *Service) resolve(ctx context.Context, actor account.Actor, scope Scope) (t target, err error) {
	if err := actor.Require(account.Viewer); err != nil {
		return target{}, err
	}
	if t.view, err = s.directory.Fresh(ctx); err != nil {
		return target{}, err
	}
	if t.zone, err = s.directory.Zone(ctx, actor.WorkspaceID); err != nil {
		return target{}, err
	}
	t.WorkspaceID, t.seesRecipients = actor.WorkspaceID, actor.SeesRecipients()
	var group link.Group
	switch {
	case scope.Code != "":
		t.link = new(link.Link)
		*t.link, group, err = t.view.Link(ctx, actor, link.Ref{Domain: scope.Domain, Code: scope.Code})
		t.LinkID = t.link.ID
	case scope.GroupID != 0:
		group, err = t.view.GroupIn(ctx, actor.WorkspaceID, scope.GroupID)
	default:
		t.shards, err = t.view.Shards(ctx, actor.WorkspaceID)
		return t, err
	}
	t.GroupID, t.shards = group.ID, []store.DB{s.store.Shard(group.Shard)}
	return t, err
}

// resolveIn is resolve for a query that also has a period.
func (s *Service) resolveIn(ctx context.Context, actor account.Actor, scope Scope, asked Period) (target, period, error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return target{}, period{}, err
	}
	p, err := asked.parse(t.zone)
	return t, p, err
}

// gather is store.Gather on the shards' replicas.
func gather[T any](ctx context.Context, shards []store.DB, read func(context.Context, store.DB) (T, error)) ([]T, error) {
	return store.Gather(ctx, shards, func(ctx context.Context, db store.DB) (T, error) { return read(ctx, db.Replica()) })
}

// linkSet names some links: by shard, the group of each link's id.
type linkSet map[int]map[int64]int64

func (s linkSet) add(shard int, groupID, linkID int64) {
	if s[shard] == nil {
		s[shard] = map[int64]int64{}
	}
	s[shard][linkID] = groupID
}

// links loads links of the target, and returns them by id.
func (t target) links(ctx context.Context, wanted linkSet) (map[int64]link.Link, error) {
	if t.link != nil {
		return map[int64]link.Link{t.LinkID: *t.link}, nil
	}
	found, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) ([]link.Link, error) {
		return linkdb.InGroups(ctx, db, wanted[db.Index])
	})
	links := map[int64]link.Link{}
	for _, l := range slices.Concat(found...) {
		t.view.Name(&l)
		links[l.ID] = l
	}
	return links, err
}

func nameOf(l link.Link) LinkName {
	return LinkName{Code: l.Code, Domain: l.Domain, ShortURL: l.ShortURL, GroupID: l.GroupID, Purged: l.Life == link.Purged}
}
