package jobs

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// compareWithStored settles the requests whose codes are in use.
func (r *run) compareWithStored(ctx context.Context, requests []*request) error {
	byServer := map[*store.Server][]*request{}
	for _, req := range requests {
		if req.open() && req.draft.Code != "" && req.domain.ID != 0 {
			server := linkdb.RoutePlace(r.cfg.Store, req.key).Shard.Server
			byServer[server] = append(byServer[server], req)
		}
	}
	byOwner := map[int64][]*request{}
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

func places(requests []*request, shardOf func(link.Key) store.DB) []linkdb.Place {
	all := make([]linkdb.Place, len(requests))
	for i, req := range requests {
		all[i] = linkdb.Place{Key: req.key, Shard: shardOf(req.key)}
	}
	return all
}

func (r *run) compareInGroup(ctx context.Context, groupID int64, requests []*request) error {
	owner, err := r.place(ctx, groupID)
	if err != nil {
		return err
	}
	holders, err := linkdb.Find(ctx, places(requests, func(link.Key) store.DB { return owner.db }))
	if err != nil {
		return err
	}
	for i, req := range requests {
		switch holder := holders[i]; {
		case holder == nil && groupID == req.draft.GroupID: // claimed before a crash, and free to complete
		case holder == nil || owner.group.WorkspaceID != r.job.WorkspaceID:
			req.err = conflict(req, "it belongs to somebody else")
		case holder.Life != link.Kept:
			req.err = conflict(req, "a deleted link had it")
		case holder.URL != req.draft.URL:
			req.err = conflict(req, "it leads to "+holder.URL[:min(len(holder.URL), 200)])
		default:
			req.made, req.exists = made(holder), true
		}
	}
	return nil
}
