package clickdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Reach returns the earliest time within span from which a scope has at most
// mostRows rows.
func Reach(ctx context.Context, db store.DB, scope Scope, span Span, mostRows int) (int64, error) {
	head, err := HeadOf(ctx, db, scope)
	if err != nil || head.Seq <= int64(mostRows) || scope.GroupID != 0 && head.Logged <= int64(mostRows) {
		return span.From, err
	}
	from, args := scope.fromLog(db, span)
	var at int64
	if err = db.Get(ctx, &at, "SELECT at"+from+" ORDER BY at DESC LIMIT 1 OFFSET ?", append(args, mostRows)...); store.IsMissing(err) {
		return span.From, nil
	}
	return at + 1, err
}

// HasExpired reports whether a scope had clicks within span that may have left the log.
func HasExpired(ctx context.Context, db store.DB, scope Scope, span Span) (bool, error) {
	head, err := HeadOf(ctx, db, scope)
	if err != nil || span.From >= head.ExpiredBefore {
		return false, err
	}
	totals, err := TotalsOf(ctx, db, head, scope.LinkID, Span{floor(span.From), ceiling(min(span.To, head.ExpiredBefore))})
	return totals.Count() != tally.Count{}, err
}

// Matches is the clicks that pass a filter.
type Matches struct {
	Tally tally.Tally
	Top   []Ranked
}

// CountMatches counts, in one pass over the log, the clicks of a span that have
// some values, and ranks at most topLinks of their links.
func CountMatches(ctx context.Context, db store.DB, scope Scope, span Span, values dimension.Values, topLinks int) (Matches, error) {
	c := counter{filter: values, first: FirstInGroup}
	if scope.LinkID != 0 {
		c.first = FirstOnLink
	}
	if values.ReferrerHost != "" || values.Site != "" {
		c.seen = map[int64]struct{}{}
	}
	if topLinks > 0 {
		c.links = map[int64]linkMatches{}
	}
	from, args := Filter{Span: span, Values: values}.clauses(db, scope)
	if err := db.Each(ctx, c.scanner(), selectPacked+from+" AND outcome IN (?, ?) ORDER BY at", append(args, click.Redirected, click.Previewed)...); err != nil {
		return Matches{}, fmt.Errorf("filtering the access log: %w", err)
	}
	return Matches{c.builder.Tally(), c.top(db.Index, topLinks)}, nil
}

// PackedValues is an expression for all the stored dimensions of a log row, which
// Unpack reads. A Row's text has no tabs.
var PackedValues = "CONCAT(" + strings.ReplaceAll(strings.TrimPrefix(withDimensions(""), ", "), ", ", ", '\t', ") + ")"

// Unpack sets the stored dimensions of v.
func Unpack(packed string, v *dimension.Values) {
	for i := range dimension.Stored {
		*dimension.Stored[i].In(v), packed, _ = strings.Cut(packed, "\t")
	}
}

// selectPacked joins the small columns, because a driver's cost is by the column.
var selectPacked = "SELECT at, group_id, link_id, visitor, outcome | (firsts << 8) | (rule << 16) | (variant << 32), " + PackedValues

type counter struct {
	filter  dimension.Values
	first   Firsts
	builder tally.Builder
	links   map[int64]linkMatches // nil unless they are ranked
	// seen is set when the filter is by referrer. That alone differs between one
	// person's clicks, so their first of the day may not be among the matches.
	seen map[int64]struct{}
}

type linkMatches struct {
	groupID      int64
	clicks, bots int32
}

func (c *counter) scanner() func(*sqlx.Rows) error {
	var r Row
	var numbers int64
	var texts string
	fields := []any{&r.At, &r.GroupID, &r.LinkID, &r.Visitor, &numbers, &texts}
	matches := c.filter.Matcher()
	return func(rows *sqlx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		r.Outcome, r.Firsts, r.Rule, r.Variant = click.Outcome(numbers&0xff), Firsts(numbers>>8&0xff), int(numbers>>16&0xffff), int(numbers>>32)
		Unpack(texts, &r.Values)
		if matches(&r.Values) {
			c.add(&r)
		}
		return nil
	}
}

func (c *counter) add(r *Row) {
	if c.seen != nil && r.IsClick() {
		before := len(c.seen)
		if c.seen[r.Visitor], r.Firsts = struct{}{}, 0; len(c.seen) > before {
			r.Firsts = c.first
		}
	}
	r.addTo(&c.builder, c.first)
	if c.links != nil {
		l, n := c.links[r.LinkID], r.count(c.first)
		c.links[r.LinkID] = linkMatches{r.GroupID, l.clicks + int32(n.Clicks), l.bots + int32(n.Bots)}
	}
}

func (c *counter) top(shard, limit int) (top []Ranked) {
	for id, l := range c.links {
		if l.clicks > 0 {
			top = append(top, Ranked{shard, l.groupID, id, int64(l.clicks), int64(l.bots)})
		}
		if len(top) > 2*limit {
			top = Rank(top, limit)
		}
	}
	return Rank(top, limit)
}
