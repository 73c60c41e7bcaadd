package clickdb

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
)

// DayOf numbers the date that a zone has at a time in Unix milliseconds.
func DayOf(at int64, zone *time.Location) int64 {
	const secondsPerDay = 24 * 60 * 60
	t := time.UnixMilli(at).In(zone)
	_, offset := t.Zone()
	return (t.Unix() + int64(offset)) / secondsPerDay
}

// findFirsts sets the Firsts of every row, and records the new visits.
func (a *appender) findFirsts(ctx context.Context) error {
	days := map[int64][]*Arrival{}
	for _, r := range a.rows {
		if r.Firsts = 0; r.IsClick() {
			days[r.Day] = append(days[r.Day], r)
		}
	}
	for day, rows := range days {
		if err := a.findFirstsOn(ctx, day, rows); err != nil {
			return err
		}
	}
	return nil
}

// Most people open one link of a group, and cost one look-up and one row. Only
// those who open a second link take part in the second round.
func (a *appender) findFirstsOn(ctx context.Context, day int64, rows []*Arrival) error {
	elsewhere, err := a.claimVisits(ctx, day, rows, FirstInGroup|FirstOnLink, func(r *Arrival) int64 { return r.Visitor })
	if err != nil {
		return err
	}
	_, err = a.claimVisits(ctx, day, elsewhere, FirstOnLink, func(r *Arrival) int64 { return r.Visitor + r.LinkID })
	return err
}

// claimVisits gives flags to the first row with each key that is not stored
// yet. It returns the rows whose key belongs to another link.
func (a *appender) claimVisits(ctx context.Context, day int64, rows []*Arrival, flags Firsts, key func(*Arrival) int64) (elsewhere []*Arrival, err error) {
	keys := make([]int64, len(rows))
	for i, r := range rows {
		keys[i] = key(r)
	}
	linkOf, outdated, err := a.loadVisits(ctx, day, keys)
	if err != nil {
		return nil, err
	}
	var firsts []*Arrival
	for _, r := range rows {
		if link, seen := linkOf[key(r)]; !seen {
			linkOf[key(r)], r.Firsts = r.LinkID, flags
			firsts = append(firsts, r)
		} else if link != r.LinkID {
			elsewhere = append(elsewhere, r)
		}
	}
	slices.SortFunc(firsts, func(x, y *Arrival) int { return cmp.Compare(key(x), key(y)) })
	values := make([]any, 0, 5*len(firsts))
	for _, r := range firsts {
		values = append(values, r.GroupID, day, key(r), r.LinkID, int64(tally.BucketOf(r.At)))
	}
	replace := ""
	if outdated {
		replace = a.tx.Upsert("group_id, day, visitor", "link_id = "+a.tx.Inserted("link_id")+", bucket = "+a.tx.Inserted("bucket"))
	}
	_, err = a.tx.Insert(ctx, "click_visitors", "group_id, day, visitor, link_id, bucket", values, replace)
	return elsewhere, err
}

// loadVisits leaves out the visits that are outdated: made on that date in the
// zone that the workspace had then, but on another in the one that it has now.
func (a *appender) loadVisits(ctx context.Context, day int64, keys []int64) (linkOf map[int64]int64, outdated bool, err error) {
	linkOf = make(map[int64]int64, len(keys))
	var key, link, bucket int64
	err = eachIn(ctx, a.tx, "SELECT visitor, link_id, bucket FROM $.click_visitors WHERE group_id = ? AND day = ? AND visitor IN ",
		[]any{a.head.GroupID, day}, keys, func(rows *sqlx.Rows) error {
			if err := rows.Scan(&key, &link, &bucket); err != nil {
				return err
			}
			if bucket != 0 && DayOf(tally.Bucket(bucket).Start(), a.rules.Zone) != day {
				outdated = true
				return nil
			}
			linkOf[key] = link
			return nil
		})
	return linkOf, outdated, err
}
