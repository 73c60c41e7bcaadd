package clickdb

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store"
)

// Ranked is a link and its clicks within some span.
type Ranked struct {
	Shard   int   // where it was found
	GroupID int64 `db:"group_id"`
	LinkID  int64 `db:"link_id"`
	Clicks  int64 `db:"clicks"`
	Bots    int64 `db:"bots"`
}

// Rank keeps the limit links with the most clicks, in order.
func Rank(links []Ranked, limit int) []Ranked {
	slices.SortFunc(links, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.LinkID, a.LinkID))
	})
	return links[:min(len(links), limit)]
}

const (
	// recountedRows is the most clicks that are ranked by reading them all.
	recountedRows = 20_000
	// A search by counters looks at this many links that were in use during the
	// span at most, and recounts this many of them.
	searchedLinks  = 5000
	recountedLinks = 300
	searchPage     = 250
)

// TopLinks ranks the links of a group or workspace by people's clicks within
// span, leaving out those that have none. Imported clicks count only in AllTime.
// exact is false if the search gave up, so that a link may be missing.
func TopLinks(ctx context.Context, db store.DB, scope Scope, span Span, limit int) (top []Ranked, exact bool, err error) {
	if span == AllTime() {
		counters, err := mostClicked(ctx, db, scope, span, nil, limit)
		for _, c := range counters {
			top = append(top, Ranked{db.Index, c.GroupID, c.LinkID, c.Clicks, c.Bots})
		}
		return top, true, err
	}
	head, err := HeadOf(ctx, db, scope)
	if err != nil {
		return nil, false, err
	}
	totals, err := TotalsOf(ctx, db, head, 0, Span{floor(span.From), ceiling(span.To)})
	total := totals.Count()
	switch {
	case err != nil || total.Clicks == 0:
		return nil, true, err
	case total.Clicks+total.Bots <= recountedRows && span.From >= head.ExpiredBefore:
		top, err = topByRows(ctx, db, scope, span, limit)
		return top, true, err
	}
	s := search{db: db, head: head, span: span, limit: limit, exact: true}
	err = s.run(ctx)
	return s.top, s.exact, err
}

// candidate is a link that may be among the top.
type candidate struct {
	GroupID int64 `db:"group_id"`
	Counters
}

// mostClicked returns, in order of all-time clicks, the links after a given one
// whose first and last clicks allow for some within span.
func mostClicked(ctx context.Context, db store.DB, scope Scope, span Span, after *candidate, limit int) (found []candidate, err error) {
	index := "link_counts_by_clicks"
	if scope.GroupID == 0 {
		index = "link_counts_by_workspace"
	}
	column, id := scope.owner()
	query := "SELECT group_id, " + counterColumns + " FROM $.link_counts" + db.UseIndex(index) +
		" WHERE " + column + " = ? AND clicks > 0 AND last_click >= ? AND first_click < ?"
	args := []any{id, span.From, span.To}
	if after != nil {
		condition, values := db.Compare("clicks", "link_id", "<", after.Clicks, after.LinkID)
		query, args = query+" AND "+condition, append(args, values...)
	}
	err = db.Select(ctx, &found, query+" ORDER BY clicks DESC, link_id DESC LIMIT ?", append(args, limit)...)
	return found, err
}

func topByRows(ctx context.Context, db store.DB, scope Scope, span Span, limit int) (top []Ranked, err error) {
	from, args := scope.fromLog(db, span)
	query := `SELECT MIN(group_id) AS group_id, link_id, SUM(bot_reason = '') AS clicks, SUM(bot_reason <> '') AS bots` +
		from + " AND outcome IN (?, ?) GROUP BY link_id HAVING clicks > 0"
	// The links of a deleted group have left the workspace's counters.
	column, id := scope.owner()
	err = db.Select(ctx, &top, "SELECT r.group_id, r.link_id, r.clicks, r.bots FROM ("+query+") r"+db.OrderedJoin()+
		"$.link_counts c"+db.UsePrimaryKey("link_counts")+" ON c.group_id = r.group_id AND c.link_id = r.link_id WHERE c."+column+
		" = ? ORDER BY r.clicks DESC, r.link_id DESC LIMIT ?", append(args, click.Redirected, click.Previewed, id, limit)...)
	for i := range top {
		top[i].Shard = db.Index
	}
	return top, err
}

// A search goes through the links in order of all-time clicks. No link has more
// within the span than in all, so it can stop at the first one whose counter
// would not earn a place.
type search struct {
	db    store.DB
	head  Head
	span  Span
	limit int

	top       []Ranked
	exact     bool
	recounted int
}

func (s *search) run(ctx context.Context) error {
	var after *candidate
	for range searchedLinks / searchPage {
		page, err := mostClicked(ctx, s.db, s.head.scope(), s.span, after, searchPage)
		if err != nil {
			return err
		}
		for _, c := range page {
			if len(s.top) == s.limit && c.Clicks <= s.top[s.limit-1].Clicks {
				return nil
			}
			if err := s.consider(ctx, c); err != nil {
				return err
			}
		}
		if len(page) < searchPage {
			return nil
		}
		if after = &page[len(page)-1]; s.recounted >= recountedLinks {
			break
		}
	}
	s.exact = false
	return nil
}

func (s *search) consider(ctx context.Context, c candidate) error {
	ranked := Ranked{Shard: s.db.Index, GroupID: c.GroupID, LinkID: c.LinkID, Clicks: c.Clicks}
	// Bots and imports have no first and last time, so only a recount places them.
	if within := s.span.From <= c.FirstClick && c.LastClick < s.span.To; !within || c.Bots+c.ImportedClicks > 0 {
		head := s.head // a workspace's bounds hold for each of its groups
		head.GroupID = c.GroupID
		totals, err := TotalsOf(ctx, s.db, head, c.LinkID, s.span)
		if err != nil {
			return err
		}
		count := totals.Count()
		ranked.Clicks, ranked.Bots = count.Clicks, count.Bots
		s.recounted, s.exact = s.recounted+1, s.exact && !totals.Rounded
		if s.exact && max(s.span.From, c.FirstClick) < head.ExpiredBefore {
			lost, err := c.Lost(ctx, s.db, head)
			if err != nil {
				return err
			}
			s.exact = lost.Clicks == 0
		}
	}
	if ranked.Clicks > 0 {
		s.top = Rank(append(s.top, ranked), s.limit)
	}
	return nil
}
