package jobs

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// compareWithStored settles the wishes whose codes are in use.
func (r *run) compareWithStored(ctx context.Context, wishes []*wish) error {
	byServer := map[*store.Server][]*wish{}
	for _, w := range wishes {
		if w.open() && w.draft.Code != "" && w.domain.ID != 0 {
			server := linkdb.RoutePlace(r.cfg.Store, w.key).Shard.Server
			byServer[server] = append(byServer[server], w)
		}
	}
	byOwner := map[int64][]*wish{}
	for _, some := range byServer {
		owners, err := linkdb.Owners(ctx, places(some, func(key link.Key) store.DB { return linkdb.RoutePlace(r.cfg.Store, key).Shard }))
		if err != nil {
			return err
		}
		for i, owner := range owners {
			if owner != 0 {
				byOwner[owner] = append(byOwner[owner], some[i])
			}
		}
	}
	for owner, some := range byOwner {
		if err := r.compareInGroup(ctx, owner, some); err != nil {
			return err
		}
	}
	return nil
}

func places(wishes []*wish, shardOf func(link.Key) store.DB) []linkdb.Place {
	all := make([]linkdb.Place, len(wishes))
	for i, w := range wishes {
		all[i] = linkdb.Place{Key: w.key, Shard: shardOf(w.key)}
	}
	return all
}

func (r *run) compareInGroup(ctx context.Context, groupID int64, wishes []*wish) error {
	owner, err := r.place(ctx, groupID)
	if err != nil {
		return err
	}
	holders, err := linkdb.Find(ctx, places(wishes, func(link.Key) store.DB { return owner.db }))
	if err != nil {
		return err
	}
	for i, w := range wishes {
		switch holder := holders[i]; {
		case holder == nil && groupID == w.draft.GroupID: // claimed before a crash, and free to complete
		case holder == nil || owner.group.WorkspaceID != r.job.WorkspaceID:
			w.err = conflict(w, "it belongs to somebody else")
		case holder.Life != link.Kept:
			w.err = conflict(w, "a deleted link had it")
		case holder.URL != w.draft.URL:
			w.err = conflict(w, "it leads to "+holder.URL[:min(len(holder.URL), 200)])
		default:
			w.made, w.exists = made(holder), true
		}
	}
	return nil
}
