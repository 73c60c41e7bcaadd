package stats

import (
	"context"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// TopLinks ranks the links of a group or of the workspace. Imported clicks
// count only when the query has neither From nor To.
func (s *Service) TopLinks(ctx context.Context, actor account.Actor, scope Scope, q TopQuery) (*Top, error) {
	if scope.Code != "" {
		return nil, problem.Field("code", "invalid_option", "top links are ranked within a group or a workspace")
	}
	t, p, err := s.resolveIn(ctx, actor, scope, q.Period)
	if err != nil {
		return nil, err
	}
	limit, err := paging.Size(q.Limit, DefaultTopLinks, MaxTopLinks)
	if err != nil {
		return nil, err
	}
	ranked, exact, err := s.rank(ctx, t, p.Span, limit)
	if err != nil {
		return nil, err
	}
	ids := map[int64][]int64{}
	for _, r := range ranked {
		ids[r.GroupID] = append(ids[r.GroupID], r.LinkID)
	}
	links, err := s.links(ctx, t.view, ids)
	top := &Top{Items: make([]TopLink, len(ranked)), Exact: exact}
	for i, r := range ranked {
		l := links[r.LinkID]
		top.Items[i] = TopLink{LinkName: nameOf(l), URL: l.URL, Title: l.Title, Clicks: r.Clicks, BotClicks: r.Bots}
	}
	return top, err
}

func (s *Service) rank(ctx context.Context, t target, span clickdb.Span, limit int) (ranked []clickdb.Ranked, exact bool, err error) {
	var sources []source
	if span == clickdb.AllTime() {
		// A group may have imported clicks and never have had a request.
		for _, group := range t.groups {
			sources = append(sources, source{clickdb.Head{GroupID: group.ID}, s.store.Shard(group.Shard).Replica()})
		}
	} else if sources, err = s.sources(ctx, t.groups); err != nil {
		return nil, false, err
	}
	exact = true
	for _, src := range sources {
		top, whole, err := clickdb.TopLinks(ctx, src.db, src.Head, span, limit)
		if err != nil {
			return nil, false, err
		}
		ranked, exact = clickdb.Rank(append(ranked, top...), limit), exact && whole
	}
	return ranked, exact, nil
}
