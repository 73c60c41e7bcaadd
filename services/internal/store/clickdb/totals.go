package clickdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Totals is the clicks of a span.
type Totals struct {
	// Parts are left apart because many callers want only their Count.
	Parts []tally.Tally
	// Rounded means that an end of the span lies among expired rows, and was
	// moved on to the next quarter of an hour.
	Rounded bool
}

// Count returns the number of clicks.
func (t Totals) Count() (sum tally.Count) {
	for _, part := range t.Parts {
		sum.Add(part.Total())
	}
	return sum
}

// GroupTotals returns the totals of a group.
func GroupTotals(ctx context.Context, db store.DB, head Head, span Span) (Totals, error) {
	return treeTotals(ctx, db, head, &linkState{newest: head.Newest}, span)
}

// LinkTotals returns the totals of a link, as far as it has rows or a tree.
func LinkTotals(ctx context.Context, db store.DB, head Head, linkID int64, span Span) (Totals, error) {
	links, err := loadLinkStates(ctx, db, head.GroupID, []int64{linkID})
	if l := links[linkID]; err != nil || l == nil {
		return Totals{}, err
	} else if l.tree != 0 {
		return treeTotals(ctx, db, head, l, span)
	}
	t, err := recount(ctx, db, head.GroupID, linkID, span)
	return Totals{Parts: []tally.Tally{t}}, err
}

// treeTotals takes whole buckets from l's tree and the rest from the log. The
// link with id zero is the group.
func treeTotals(ctx context.Context, db store.DB, head Head, l *linkState, span Span) (totals Totals, err error) {
	if span.To > head.LastAt {
		span.To = AllTime().To
	}
	if span.From >= span.To || span.From > head.LastAt {
		return Totals{}, nil
	}
	for _, end := range []*int64{&span.From, &span.To} {
		if *end < head.ExpiredBefore && *end != ceiling(*end) {
			*end, totals.Rounded = ceiling(*end), true
		}
	}
	whole, edges := split(span)
	nodes := tally.Cover(tally.BucketOf(whole.From), tally.BucketOf(whole.To), l.newest)
	stored, err := loadTallies(ctx, db, head.GroupID, appendKeys(nil, l.tree, nodes))
	if err != nil {
		return Totals{}, fmt.Errorf("totals of group %d: %w", head.GroupID, err)
	}
	totals.Parts = slices.Collect(maps.Values(stored))
	for _, edge := range edges {
		part, err := recount(ctx, db, head.GroupID, l.id, edge)
		if err != nil {
			return Totals{}, err
		}
		totals.Parts = append(totals.Parts, part)
	}
	return totals, nil
}

func floor(millis int64) int64   { return tally.BucketOf(millis).Start() }
func ceiling(millis int64) int64 { return floor(millis + tally.BucketMillis - 1) }

// split divides a span into whole buckets and what is left over.
func split(span Span) (whole Span, edges []Span) {
	if whole = (Span{ceiling(span.From), floor(span.To)}); whole.From > whole.To {
		return Span{}, []Span{span}
	}
	return whole, []Span{{span.From, whole.From}, {whole.To, span.To}}
}

func recount(ctx context.Context, db store.DB, groupID, linkID int64, span Span) (tally.Tally, error) {
	if span.From >= span.To {
		return nil, nil
	}
	first := FirstOnLink
	if linkID == 0 {
		first = FirstInGroup
	}
	var b tally.Builder
	err := eachCounted(ctx, db, groupID, linkID, span, func(r *Row) { r.addTo(&b, first) })
	return b.Tally(), err
}

// fromLog returns the FROM and WHERE clauses for the rows of a link, or of the
// whole group if linkID is zero.
func fromLog(db store.DB, groupID, linkID int64, span Span) (string, []any) {
	const where = " WHERE group_id = ? AND at >= ? AND at < ?"
	args := []any{groupID, span.From, span.To}
	if linkID == 0 {
		return " FROM $.click_log" + usePrimary(db) + where, args
	}
	return " FROM $.click_log" + db.UseIndex("click_log_by_link") + where + " AND link_id = ?", append(args, linkID)
}

// usePrimary keeps MySQL from reading a whole group through the link index.
func usePrimary(db store.DB) string {
	if db.Schema == "" {
		return ""
	}
	return db.UseIndex("PRIMARY")
}

// eachCounted calls fn with the fields that tallies need of each row that
// counts. It reuses the Row.
func eachCounted(ctx context.Context, db store.DB, groupID, linkID int64, span Span, fn func(*Row)) error {
	const columns = "at, outcome, firsts, rule, variant, bot_reason, country, region, city, browser, os, device, referrer_host"
	var r Row
	var outcome, firsts, rule, variant int64
	fields := []any{
		&r.At, &outcome, &firsts, &rule, &variant,
		&r.BotReason, &r.Country, &r.Region, &r.City, &r.Browser, &r.OS, &r.Device, &r.ReferrerHost,
	}
	from, args := fromLog(db, groupID, linkID, span)
	err := db.Each(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		r.Outcome, r.Firsts, r.Rule, r.Variant = click.Outcome(outcome), Firsts(firsts), int(rule), int(variant)
		fn(&r)
		return nil
	}, "SELECT "+columns+from+" AND outcome IN (?, ?)", append(args, click.Redirected, click.Previewed)...)
	if err != nil {
		return fmt.Errorf("reading the log of group %d: %w", groupID, err)
	}
	return nil
}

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

const selectCounters = "SELECT link_id, clicks, bot_clicks, first_click, last_click, imported_clicks, imported_bot_clicks FROM $.link_counts"

// LinkCounters returns a link's counters, which are zero on a replica that
// does not have the link yet.
func LinkCounters(ctx context.Context, db store.DB, groupID, linkID int64) (c Counters, err error) {
	if err = db.Get(ctx, &c, selectCounters+" WHERE group_id = ? AND link_id = ?", groupID, linkID); store.IsMissing(err) {
		return Counters{}, nil
	}
	return c, err
}
