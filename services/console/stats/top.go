package stats

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// TopLinks ranks the links of a group or of the workspace. Imported clicks
// count only when the query has no From, To or Where.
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
	where, err := dimension.ParseFilter(q.Where)
	if err != nil {
		return nil, err
	}
	t.event = conversion.CleanEvent(q.Event)
	if where != (dimension.Values{}) {
		m, err := s.match(ctx, t, p.Span, where, limit, false)
		if err != nil {
			return nil, err
		}
		return t.topOf(ctx, m)
	}
	type ranking struct {
		links []clickdb.Ranked
		exact bool
	}
	rankings, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (r ranking, err error) {
		r.links, r.exact, err = clickdb.TopLinks(ctx, db, t.Scope, p.Span, limit)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	var ranked []clickdb.Ranked
	for _, r := range rankings {
		ranked = append(ranked, r.links...)
	}
	items, err := t.nameRanked(ctx, clickdb.Rank(ranked, limit), func(wanted linkSet) (map[int64]Sales, error) {
		return t.salesByLink(ctx, wanted, p.Span)
	})
	return &Top{Items: items, Exact: !slices.ContainsFunc(rankings, func(r ranking) bool { return !r.exact })}, err
}

// nameRanked also gives each link its conversions.
func (t target) nameRanked(ctx context.Context, ranked []clickdb.Ranked, salesOf func(linkSet) (map[int64]Sales, error)) ([]TopLink, error) {
	wanted := linkSet{}
	for _, r := range ranked {
		wanted.add(r.Shard, r.GroupID, r.LinkID)
	}
	hidden, err := t.hidden(ctx, wanted)
	if err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(r clickdb.Ranked) bool { return hidden[r.LinkID] })
	links, err := t.links(ctx, wanted)
	items := make([]TopLink, len(ranked))
	for i, r := range ranked {
		l := links[r.LinkID]
		items[i] = TopLink{LinkName: nameOf(l), URL: l.URL, Title: l.Title, Clicks: r.Clicks, BotClicks: r.Bots}
	}
	if err != nil {
		return items, err
	}
	sales, err := salesOf(wanted)
	for i, r := range ranked {
		items[i].Sales = new(sales[r.LinkID])
	}
	return items, err
}
