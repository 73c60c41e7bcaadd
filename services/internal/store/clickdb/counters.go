package clickdb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/store"
)

// Counters is a link's row of link_counts.
type Counters struct {
	LinkID         int64 `db:"link_id"`
	Clicks         int64 `db:"clicks"`
	Bots           int64 `db:"bot_clicks"`
	FirstClick     int64 `db:"first_click"`
	LastClick      int64 `db:"last_click"`
	ImportedClicks int64 `db:"imported_clicks"`
	ImportedBots   int64 `db:"imported_bot_clicks"`
}

const counterColumns = "link_id, clicks, bot_clicks, first_click, last_click, imported_clicks, imported_bot_clicks"

// LinkCounters returns a link's counters, which are zero on a replica that
// does not have the link yet.
func LinkCounters(ctx context.Context, db store.DB, groupID, linkID int64) (c Counters, err error) {
	err = db.Get(ctx, &c, "SELECT "+counterColumns+" FROM $.link_counts WHERE group_id = ? AND link_id = ?", groupID, linkID)
	if store.IsMissing(err) {
		return Counters{}, nil
	}
	return c, err
}

// Lost returns how many of a link's counted clicks, other than imported ones,
// are in no totals. Format 1 kept none for the expired rows of a link with under
// ten clicks. Read c before head, so that a click which arrives between the two
// is never taken for a lost one.
func (c Counters) Lost(ctx context.Context, db store.DB, head Head) (tally.Count, error) {
	if head.ExpiredBefore == 0 {
		return tally.Count{}, nil
	}
	totals, err := TotalsOf(ctx, db, head, c.LinkID, AllTime())
	kept := totals.Count()
	return tally.Count{Clicks: max(0, c.Clicks-c.ImportedClicks-kept.Clicks), Bots: max(0, c.Bots-c.ImportedBots-kept.Bots)}, err
}

// gain is what one transaction adds to a link's counters.
type gain struct{ clicks, bots, scanners, first, last int64 }

// add counts r once, or with times -1 takes it away.
func (g *gain) add(r *Row, times int64) {
	switch {
	case r.IsBotClick():
		if g.bots += times; r.BotReason == useragent.ReasonScanner {
			g.scanners += times
		}
	case r.IsClick():
		if g.clicks += times; times > 0 {
			g.first, g.last = min(cmp.Or(g.first, r.At), r.At), max(g.last, r.At)
		}
	}
}

func (a *appender) addToCounters(ctx context.Context) error {
	for _, r := range a.rows {
		a.links[r.LinkID].gain.add(&r.Row, 1)
	}
	for _, r := range a.removed {
		a.links[r.LinkID].gain.add(r, -1)
	}
	var values []any
	var once []*linkState
	for _, id := range slices.Sorted(maps.Keys(a.links)) {
		l := a.links[id]
		switch g := l.gain; {
		case a.tx.Schema != "" && g == gain{clicks: 1, first: g.last, last: g.last} && g.last >= l.last:
			once = append(once, l)
		case g != gain{}:
			values = append(values, a.head.GroupID, id, g.clicks, g.bots, g.scanners, g.first, g.last)
		}
	}
	if err := a.addOneClick(ctx, once); err != nil {
		return err
	}
	set := fmt.Sprintf(`clicks = clicks + %[1]s, bot_clicks = bot_clicks + %[2]s, scanner_clicks = scanner_clicks + %[5]s,
		first_click = CASE WHEN first_click = 0 OR (%[3]s > 0 AND %[3]s < first_click) THEN %[3]s ELSE first_click END,
		last_click = CASE WHEN %[4]s > last_click THEN %[4]s ELSE last_click END`,
		a.tx.Inserted("clicks"), a.tx.Inserted("bot_clicks"), a.tx.Inserted("first_click"), a.tx.Inserted("last_click"), a.tx.Inserted("scanner_clicks"))
	_, err := a.tx.Insert(ctx, "link_counts", "group_id, link_id, clicks, bot_clicks, scanner_clicks, first_click, last_click", values,
		a.tx.Upsert("group_id, link_id", set))
	return err
}

// addOneClick is the upsert of addToCounters for links, in order of id, that gain one click
// which is their latest. It is for MySQL, whose upsert first tries to insert each row. There
// INTERVAL finds a link's place in the list, and an assignment sees those before it.
func (a *appender) addOneClick(ctx context.Context, links []*linkState) error {
	for chunk := range slices.Chunk(links, maxIn) {
		var ids, times []byte
		for _, l := range chunk {
			ids, times = strconv.AppendInt(append(ids, ','), l.id, 10), strconv.AppendInt(append(times, ','), l.gain.last, 10)
		}
		_, err := a.tx.Exec(ctx, fmt.Sprintf(`UPDATE $.link_counts FORCE INDEX (PRIMARY)
			SET clicks = clicks + 1, last_click = ELT(INTERVAL(link_id%s)%s), first_click = IF(first_click = 0, last_click, first_click)
			WHERE group_id = %d AND link_id IN (%s)`, ids, times, a.head.GroupID, ids[1:]))
		if err != nil {
			return err
		}
	}
	return nil
}
