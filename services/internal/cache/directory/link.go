package directory

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Link returns the link that ref names, with its counts and its group, read
// from the primaries. It finds a link in the recycle bin, but not a purged one.
// Another workspace's link is not found, and a recipient's is refused to those who
// may see only totals.
func (v *View) Link(ctx context.Context, actor account.Actor, ref link.Ref) (link.Link, link.Group, error) {
	l, group, err := v.AnyLink(ctx, ref)
	if err == nil && group.WorkspaceID != actor.WorkspaceID {
		return link.Link{}, link.Group{}, ref.NotFound()
	}
	if err != nil || actor.SeesRecipients() {
		return l, group, err
	}
	hidden, err := linkdb.OfRecipients(ctx, v.store.Shard(group.Shard), map[int64]int64{l.ID: group.ID})
	if err != nil || len(hidden) > 0 {
		return link.Link{}, link.Group{}, cmp.Or(err, actor.RequireRecipients())
	}
	return l, group, nil
}

// AnyLink is Link for administrators, across all workspaces.
func (v *View) AnyLink(ctx context.Context, ref link.Ref) (l link.Link, group link.Group, err error) {
	domain := v.Domain(ref.Domain)
	if domain == nil || !link.MayExist(ref.Code) {
		return l, group, ref.NotFound()
	}
	key := domain.Key(ref.Code)
	owners, err := linkdb.Owners(ctx, []linkdb.Place{linkdb.RoutePlace(v.store, key)})
	if err != nil {
		return l, group, err
	}
	if owners[0] == 0 {
		return l, group, ref.NotFound()
	}
	if group, err = v.Group(ctx, owners[0]); err != nil {
		return l, group, err
	}
	l, found, err := linkdb.Get(ctx, v.store.Shard(group.Shard), group.ID, key)
	if err == nil && (!found || l.Life == link.Purged) {
		return link.Link{}, link.Group{}, ref.NotFound()
	}
	v.Name(&l)
	return l, group, err
}
