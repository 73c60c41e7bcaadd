package clickdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store"
)

// Visits picks the rows of a scope that count in totals.
type Visits struct {
	Filter
	// Tag and DomainID, if set, are what the row's link must have today.
	Tag      string
	DomainID int64
	// NoRecipients keeps the links of campaigns from matching those two.
	NoRecipients bool
}

func (v Visits) from(db store.DB, scope Scope) (string, []any) {
	query, args := v.clauses(db, scope)
	query, args = query+" AND outcome IN (?, ?)", append(args, click.Redirected, click.Previewed)
	if v.Tag == "" && v.DomainID == 0 {
		return query, args
	}
	// Scalar subqueries, which no planner turns into a scan.
	const ofRow = " WHERE l.group_id = click_log.group_id AND l.id = click_log.link_id"
	links := " AND (SELECT 1 FROM $.links l" + db.UsePrimaryKey("links")
	if v.Tag != "" {
		query += links + db.OrderedJoin() + "$.link_tags t" + db.UsePrimaryKey("link_tags") +
			" ON t.group_id = l.group_id AND t.tag = ? AND t.created_at = l.created_at AND t.link_id = l.id" + ofRow + " AND l.life = 0) IS NOT NULL"
		args = append(args, v.Tag)
	}
	if v.DomainID != 0 {
		query, args = query+links+ofRow+" AND l.domain_id = ?) IS NOT NULL", append(args, v.DomainID)
	}
	if v.NoRecipients {
		query += " AND (SELECT c.job_id FROM $.link_counts c WHERE c.group_id = click_log.group_id AND c.link_id = click_log.link_id) = 0"
	}
	return query, args
}

// newestFirst is the order of the scope's index.
func (s Scope) newestFirst() string {
	if s.GroupID == 0 {
		return " ORDER BY at DESC, group_id DESC, seq DESC LIMIT ?"
	}
	return " ORDER BY at DESC, seq DESC LIMIT ?"
}

// HasMoreThan reports whether the scope has more than n rows in the span. It reads only an index.
func HasMoreThan(ctx context.Context, db store.DB, scope Scope, span Span, n int) (bool, error) {
	from, args := scope.fromLog(db, span)
	var beyond []int64
	err := db.Select(ctx, &beyond, "SELECT at"+from+" LIMIT 1 OFFSET ?", append(args, n)...)
	return len(beyond) > 0, err
}

// Positions returns the places of at most limit visits, newest first, and counts them all.
func (v Visits) Positions(ctx context.Context, db store.DB, scope Scope, limit int) (newest []Position, count int64, err error) {
	from, args := v.from(db, scope)
	if err := db.Get(ctx, &count, "SELECT COUNT(*)"+from, args...); err != nil || count == 0 {
		return nil, 0, err
	}
	err = db.Select(ctx, &newest, "SELECT at, group_id AS groupid, seq"+from+scope.newestFirst(), append(args, limit)...)
	return newest, count, err
}

// Rows returns at most limit visits, newest first.
func (v Visits) Rows(ctx context.Context, db store.DB, scope Scope, limit int) ([]Row, error) {
	from, args := v.from(db, scope)
	return queryRows(ctx, db, from+scope.newestFirst(), append(args, limit))
}
