package directory

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// View is the control schema as of one version or later. Groups and workspaces
// are read when first asked for. What it returns must not be changed. Its domains
// lack any redirect that leads to a blocked host.
type View struct {
	// Version differs after every Store.Change, so other caches of the control
	// schema can be tied to it.
	Version int64

	store    *store.Store
	domains  []*link.Domain
	byHost   map[string]*link.Domain
	byID     map[int64]*link.Domain
	blocked  map[string]bool
	bans     banList
	files    map[link.Key]*link.File
	contents sync.Map // of files, by key

	groups, workspaces, workspaceShards sync.Map // by id

	zones sync.Map // by workspace
}

func loadView(ctx context.Context, s *store.Store, version int64) (*View, error) {
	v := &View{
		Version: version, store: s,
		byHost: map[string]*link.Domain{}, byID: map[int64]*link.Domain{}, blocked: map[string]bool{},
	}
	var err error
	if v.domains, err = controldb.Domains(ctx, s.Control()); err != nil {
		return nil, err
	}
	for _, domain := range v.domains {
		v.byHost[domain.Host], v.byID[domain.ID] = domain, domain
	}
	if v.byID[link.DefaultDomainID] == nil {
		return nil, errors.New("this installation has no default domain yet: run hopline serve first")
	}
	if err := v.loadFiles(ctx); err != nil {
		return nil, err
	}
	hosts, err := controldb.BlockedHosts(ctx, s.Control())
	if err != nil {
		return nil, err
	}
	for _, host := range hosts {
		v.blocked[host] = true
	}
	for _, domain := range v.domains {
		for _, redirect := range []*string{&domain.RootURL, &domain.NotFoundURL} {
			if v.Blocks(*redirect) {
				*redirect = ""
			}
		}
	}
	bans, err := controldb.Bans(ctx, s.Control(), time.Now().UnixMilli())
	v.bans = newBanList(bans)
	return v, err
}

// Domains returns every domain, the default one first.
func (v *View) Domains() []*link.Domain { return v.domains }

// DefaultDomain returns the domain of --base-url.
func (v *View) DefaultDomain() *link.Domain { return v.domains[0] }

// DomainByID returns a domain, or nil.
func (v *View) DomainByID(id int64) *link.Domain { return v.byID[id] }

// DomainByHost returns the domain with a clean host, or nil.
func (v *View) DomainByHost(host string) *link.Domain { return v.byHost[host] }

// Domain returns the domain that a caller named, in any spelling, or nil. No
// name means the default domain.
func (v *View) Domain(name string) *link.Domain {
	if name == "" {
		return v.DefaultDomain()
	}
	if domain := v.byHost[name]; domain != nil {
		return domain
	}
	host, _ := link.CleanHost(name)
	return v.byHost[host]
}

// Name fills in the domain, short URL and blocked host of a stored link.
func (v *View) Name(l *link.Link) {
	if len(v.blocked) > 0 {
		l.NoteBlockedHost(v.IsBlocked)
	}
	if domain := v.byID[l.DomainID]; domain != nil {
		domain.Name(l)
	}
}

// IsOwn reports whether a URL with this host and port leads back to us. An IP
// address or localhost often has other services on its other ports.
func (v *View) IsOwn(host, port string) bool {
	domain := v.byHost[host]
	if domain == nil || !link.IsAddress(host) {
		return domain != nil
	}
	scheme, hostPort, _ := strings.Cut(domain.BaseURL, "://")
	_, ours := link.SplitPort(hostPort)
	return port == link.PortOrDefault(scheme, ours)
}

// IsBlocked reports whether a clean host, or a domain above it, is blocked.
func (v *View) IsBlocked(host string) bool {
	for host != "" && len(v.blocked) > 0 {
		if v.blocked[host] {
			return true
		}
		_, host, _ = strings.Cut(host, ".")
	}
	return false
}

// Blocks reports whether a stored destination is on a blocked host.
func (v *View) Blocks(destination string) bool {
	return len(v.blocked) > 0 && v.IsBlocked(link.HostOf(destination))
}

// Ban returns the ban that covers addr at the time now, preferring one that
// was made by hand.
func (v *View) Ban(addr netip.Addr, now int64) (controldb.Ban, bool) { return v.bans.find(addr, now) }

// Group returns any workspace's group, even a deleted one, or a NotFound error.
func (v *View) Group(ctx context.Context, id int64) (link.Group, error) {
	group, err := remember(ctx, v, &v.groups, id, controldb.Group)
	if store.IsMissing(err) {
		return group, link.GroupNotFound(link.FormatID(id))
	}
	return group, err
}

// GroupIn returns a group of one workspace, or a NotFound error. An id of zero
// means the workspace's default group.
func (v *View) GroupIn(ctx context.Context, workspaceID, id int64) (link.Group, error) {
	if id == 0 {
		workspace, err := v.Workspace(ctx, workspaceID)
		if err != nil {
			return link.Group{}, err
		}
		id = workspace.DefaultGroupID
	}
	group, err := v.Group(ctx, id)
	if err == nil && (group.WorkspaceID != workspaceID || group.DeletedAt != 0) {
		return link.Group{}, link.GroupNotFound(link.FormatID(id))
	}
	return group, err
}

// Workspace returns a workspace, or a NotFound error.
func (v *View) Workspace(ctx context.Context, id int64) (link.Workspace, error) {
	workspace, err := remember(ctx, v, &v.workspaces, id, controldb.Workspace)
	if store.IsMissing(err) {
		return workspace, problem.New(problem.NotFound, "workspace_not_found", "there is no workspace with the id {id}", id)
	}
	return workspace, err
}

// remember never caches an absence, so made-up ids cannot fill the cache.
func remember[T any](ctx context.Context, v *View, cache *sync.Map, id int64, load func(context.Context, store.DB, int64) (T, error)) (T, error) {
	if cached, ok := cache.Load(id); ok {
		if value, ok := cached.(T); ok {
			return value, nil
		}
	}
	value, err := load(ctx, v.store.Control(), id)
	if err == nil {
		cache.Store(id, value)
	}
	return value, err
}
