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
	// A search by counters looks at this many links at most, and recounts
	// this many of them.
	searchedLinks  = 5000
	recountedLinks = 300
	searchPage     = 250
)

// TopLinks ranks a group's links by people's clicks within span, leaving out
// those that have none. Imported clicks count only in AllTime. Its work is
// bounded, and exact is false if a link may be missing as a result.
func TopLinks(ctx context.Context, db store.DB, head Head, span Span, limit int) (top []Ranked, exact bool, err error) {
	if span == AllTime() {
		counters, err := mostClicked(ctx, db, head.GroupID, 0, limit)
		for _, c := range counters {
			top = append(top, Ranked{head.GroupID, c.LinkID, c.Clicks, c.Bots})
		}
		return top, true, err
	}
	totals, err := GroupTotals(ctx, db, head, Span{floor(span.From), ceiling(span.To)})
	total := totals.Count()
	switch {
	case err != nil || total.Clicks == 0:
		return nil, true, err
	case total.Clicks+total.Bots <= recountedRows && span.From >= head.ExpiredBefore:
		top, err = topByRows(ctx, db, head.GroupID, span, limit)
		return top, true, err
	}
	return topByCounters(ctx, db, head, span, limit)
}

func mostClicked(ctx context.Context, db store.DB, groupID int64, offset, limit int) (counters []Counters, err error) {
	err = db.Select(ctx, &counters, selectCounters+db.UseIndex("link_counts_by_clicks")+
		" WHERE group_id = ? AND clicks > 0 ORDER BY clicks DESC, link_id DESC LIMIT ? OFFSET ?", groupID, limit, offset)
	return counters, err
}

func topByRows(ctx context.Context, db store.DB, groupID int64, span Span, limit int) (top []Ranked, err error) {
	from, args := fromLog(db, groupID, 0, span)
	// "+ 0" keeps SQLite from grouping through the link index, which holds the
	// whole group.
	err = db.Select(ctx, &top, `SELECT MIN(group_id) AS group_id, MIN(link_id) AS link_id,
		SUM(bot_reason = '') AS clicks, SUM(bot_reason <> '') AS bots`+from+` AND outcome IN (?, ?)
		GROUP BY click_log.link_id + 0 HAVING clicks > 0 ORDER BY 3 DESC, 2 DESC LIMIT ?`,
		append(args, click.Redirected, click.Previewed, limit)...)
	return top, err
}

// topByCounters goes through the links in order of all-time clicks. No link has
// more within the span than in all, so it can stop at the first one whose
// counter would not earn a place.
func topByCounters(ctx context.Context, db store.DB, head Head, span Span, limit int) (top []Ranked, exact bool, err error) {
	exact = true
	seen := map[int64]bool{} // a link that is being clicked can move between pages
	for offset, recounted := 0, 0; offset < searchedLinks && recounted < recountedLinks; offset += searchPage {
		page, err := mostClicked(ctx, db, head.GroupID, offset, searchPage)
		if err != nil {
			return nil, false, err
		}
		for _, c := range page {
			if len(top) == limit && c.Clicks <= top[limit-1].Clicks {
				return top, exact, nil
			}
			if seen[c.LinkID] || c.LastClick < span.From || c.FirstClick >= span.To {
				continue
			}
			totals, err := LinkTotals(ctx, db, head, c.LinkID, span)
			if err != nil {
				return nil, false, err
			}
			seen[c.LinkID], recounted = true, recounted+1
			exact = exact && !totals.Rounded && (c.Clicks >= KeptClicks || max(span.From, c.FirstClick) >= head.ExpiredBefore)
			if count := totals.Count(); count.Clicks > 0 {
				top = Rank(append(top, Ranked{head.GroupID, c.LinkID, count.Clicks, count.Bots}), limit)
			}
		}
		if len(page) < searchPage {
			return top, exact, nil
		}
	}
	return top, false, nil
}
