package creator

import (
	"context"
	"errors"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// maxRounds bounds how often a request starts over because another got in
// between its checks and its insert. Each round settles at least one item.
const maxRounds = 50

// inserter commits the ready items of one group. contested says that a commit
// of this request has met a duplicate.
type inserter func(ctx context.Context, shard store.DB, links []linkdb.New, contested bool) error

// finish takes items through both commits, until all are done.
//
// A first round does not look for the retry tokens, since repeats are rare: the
// insert of a repeat fails on them, and the next round finds the links.
func (s *Service) finish(ctx context.Context, items []*item, insert inserter) error {
	pairTwins(items)
	defer s.dropClaims(ctx, items)
	for round := range maxRounds {
		err := s.round(ctx, items, insert, round > 0)
		if !store.IsDuplicate(err) && !errors.Is(err, linkdb.ErrClaimLost) {
			return err
		}
		for _, it := range at(items, ready) {
			it.stage = unchecked
		}
	}
	return problem.Outage("the database", errors.New("other requests keep taking the same codes"))
}

func (s *Service) round(ctx context.Context, items []*item, insert inserter, again bool) error {
	if err := s.recall(ctx, where(items, func(it *item) bool { return it.stage != done && (again || it.reuse != "") })); err != nil {
		return err
	}
	if err := s.claimIDs(ctx, items); err != nil {
		return err
	}
	if !again && len(items) <= maxShared {
		s.pools.supply(items)
	}
	if err := s.claim(ctx, items); err != nil {
		return err
	}
	if err := s.refuse(ctx, at(items, refused)); err != nil {
		return err
	}
	leaveOutFailedRows(items)
	return s.insert(ctx, at(items, ready), insert, again)
}

// recall finishes the items whose link exists already.
func (s *Service) recall(ctx context.Context, items []*item) error {
	for groupID, some := range byGroup(items) {
		var tokens []linkdb.Token
		for _, it := range some {
			tokens = append(tokens, it.tokens()...)
		}
		shard := s.cfg.Store.Shard(some[0].group.Shard)
		found, err := linkdb.Recall(ctx, shard, groupID, tokens)
		if err != nil {
			return err
		}
		for _, it := range some {
			if made, ok := found[it.retry]; ok {
				it.link, it.stage = made, done
			} else if same, ok := found[it.reuse]; ok && s.reusable(&same) {
				it.link, it.stage, it.reused = same, done, true
			} else if ok {
				if err := linkdb.Release(ctx, shard, it.reuse, &same); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// reusable holds until a link is changed in any way, or runs out.
func (s *Service) reusable(l *link.Link) bool {
	state := l.State(s.cfg.Now().UnixMilli())
	return l.Version == 1 && state != link.StateExpired && state != link.StateUsedUp
}

func (s *Service) refuse(ctx context.Context, items []*item) error {
	if err := s.recall(ctx, items); err != nil {
		return err
	}
	for _, it := range at(items, refused) {
		if it.idTaken {
			it.fail(link.ExternalIDTaken(it.link.ExternalID))
		} else {
			it.fail(codeTaken(it))
		}
	}
	return nil
}

func codeTaken(it *item) *problem.Error {
	err := problem.New(problem.Conflict, "code_taken", "the code {code:q} is taken on {host}", it.link.Code, it.domain.Host)
	err.Field = "code"
	return err
}

func (s *Service) insert(ctx context.Context, items []*item, insert inserter, contested bool) error {
	for _, some := range byGroup(items) {
		links := make([]linkdb.New, len(some))
		for i, it := range some {
			// A copy, because a shared commit can outlast a caller that gives up.
			links[i] = linkdb.New{Link: new(it.link), Keys: it.tokens(), Recipient: it.recipient}
		}
		if err := insert(ctx, s.cfg.Store.Shard(some[0].group.Shard), links, contested); err != nil {
			return err
		}
		for _, it := range some {
			it.stage, it.idClaim = done, nil
		}
		s.created.Add(float64(len(some)))
	}
	return nil
}

// insertShared is the inserter of ordinary requests.
func (s *Service) insertShared(ctx context.Context, shard store.DB, links []linkdb.New, contested bool) error {
	if !contested && len(links) <= maxShared {
		return s.commits.insert(ctx, shard, links)
	}
	return shard.Tx(ctx, func(tx store.DB) error { return linkdb.Insert(ctx, tx, links) })
}
