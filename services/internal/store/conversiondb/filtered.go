package conversiondb

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// Reach returns the earliest time within f's span from which it selects at most
// some number of conversions.
func Reach(ctx context.Context, db store.DB, f Filter, most int) (at int64, err error) {
	index, where, args := within(f)
	err = db.Get(ctx, &at, "SELECT at FROM $.conversions"+db.UseIndex(index)+where+" ORDER BY at DESC LIMIT 1 OFFSET ?", append(args, most)...)
	if store.IsMissing(err) {
		return f.From, nil
	}
	return at + 1, err
}

// Matches are the conversions whose clicks pass a filter.
type Matches struct {
	ByBucket, ByLink conversion.Sums[int64]
	ByVariant        conversion.Sums[int]
	ByEvent          conversion.Sums[string]
	// Expired means that the click of some conversion has left the log.
	Expired bool
}

// NewMatches returns Matches that can be added to.
func NewMatches() Matches {
	return Matches{ByBucket: conversion.Sums[int64]{}, ByLink: conversion.Sums[int64]{}, ByVariant: conversion.Sums[int]{}, ByEvent: conversion.Sums[string]{}}
}

// Add adds other's conversions.
func (m *Matches) Add(other Matches) {
	m.ByBucket.Merge(other.ByBucket)
	m.ByLink.Merge(other.ByLink)
	m.ByVariant.Merge(other.ByVariant)
	m.ByEvent.Merge(other.ByEvent)
	m.Expired = m.Expired || other.Expired
}

// clickTime is that of the click that the conversion c goes by: the one of its click
// id or, on a recipient's link, the first by a person. It is zero if there is none.
const clickTime = "CASE WHEN c.nonce <> 0 THEN c.clicked_at ELSE COALESCE(n.first_click, 0) END"

// CountMatches sums up those of f's conversions whose clicks have some values. It looks
// each click up by its key, since that may lie long before f's span.
func CountMatches(ctx context.Context, db store.DB, f Filter, values dimension.Values) (Matches, error) {
	head, err := clickdb.HeadOf(ctx, db, f.Scope)
	if err != nil {
		return Matches{}, err
	}
	index, where, args := within(f)
	query := fmt.Sprintf(`SELECT c.at, c.link_id, c.variant, c.event, c.currency, c.amount, %[1]s,
		(SELECT %[2]s FROM $.click_log l%[3]s WHERE l.group_id = c.group_id AND l.link_id = c.link_id AND l.at = %[1]s
			AND (c.nonce <> 0 AND l.nonce = c.nonce OR c.nonce = 0 AND l.outcome = %[4]d AND l.bot_reason = '') ORDER BY l.seq LIMIT 1)
		FROM (SELECT * FROM $.conversions%[5]s%[6]s) c
		LEFT JOIN $.link_counts n ON n.group_id = c.group_id AND n.link_id = c.link_id AND c.job_id <> 0`,
		clickTime, clickdb.PackedValues, db.UseIndex("click_log_by_link"), int(click.Redirected), db.UseIndex(index), where)
	m, passes := NewMatches(), values.Matcher()
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var c conversion.Conversion
		var packed sql.NullString
		if err := rows.Scan(&c.At, &c.LinkID, &c.Variant, &c.Event, &c.Amount.Currency, &c.Amount.Minor, &c.ClickedAt, &packed); err != nil {
			return err
		}
		var clicked dimension.Values
		clickdb.Unpack(packed.String, &clicked)
		if !packed.Valid {
			m.Expired = m.Expired || c.ClickedAt != 0 && c.ClickedAt < head.ExpiredBefore
		} else if passes(&clicked) {
			one := conversion.Totals{Conversions: 1, Revenue: money.Sums{c.Amount}}
			m.ByBucket.Add(tally.BucketOf(c.At).Start(), one)
			m.ByLink.Add(c.LinkID, one)
			m.ByVariant.Add(c.Variant, one)
			m.ByEvent.Add(c.Event, one)
		}
		return nil
	}, query, args...)
	return m, err
}
