package jobs

import (
	"context"

	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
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

// foreseeIDs tells a dry run of the external ids that the real import would find taken.
func (r *run) foreseeIDs(ctx context.Context, requests []*request) error {
	var ids []string
	for _, req := range requests {
		if req.open() && req.draft.ExternalID != "" {
			ids = append(ids, req.draft.ExternalID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	taken, err := linkdb.TakenIDs(ctx, r.cfg.Store, r.job.WorkspaceID, ids)
	for _, req := range requests {
		if req.open() && taken[req.draft.ExternalID] {
			req.err = link.ExternalIDTaken(req.draft.ExternalID)
		}
	}
	return err
}

// compareIDsWithEarlier refuses an external id that an earlier row has.
func (r *run) compareIDsWithEarlier(requests []*request) {
	for _, req := range requests {
		if id := req.draft.ExternalID; req.open() && id != "" {
			key := murmur3.StringSum64(" " + id) // no address starts with a blank
			if _, twice := r.planned[key]; twice {
				req.err = link.ExternalIDTaken(id)
			}
			r.planned[key] = 0
		}
	}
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
			req.err = problem.New(problem.Conflict, "code_taken:by_others",
				"conflict: the code {code:q} is taken on {host}: it belongs to somebody else", req.draft.Code, req.domain.Host)
		case holder.Life != link.Kept:
			req.err = problem.New(problem.Conflict, "code_taken:by_deleted",
				"conflict: the code {code:q} is taken on {host}: a deleted link had it", req.draft.Code, req.domain.Host)
		case holder.URL != req.draft.URL:
			req.err = problem.New(problem.Conflict, "code_taken:leads_elsewhere",
				"conflict: the code {code:q} is taken on {host}: it leads to {url:.200s}", req.draft.Code, req.domain.Host, campaign.Readable(holder.URL))
		default:
			req.made, req.exists = made(holder), true
			req.made.Found = !r.madeBeforeACrash(req, holder)
		}
	}
	return nil
}

// madeBeforeACrash recognises a link that the import made in another group than
// its own, in a commit that the outcome of its row did not follow.
func (r *run) madeBeforeACrash(req *request, l *link.Link) bool {
	return l.GroupID != r.job.GroupID && l.GroupID == req.draft.GroupID && l.Version == 1 && l.CreatedBy == r.job.CreatedBy && l.UpdatedAt >= r.job.CreatedAt
}
