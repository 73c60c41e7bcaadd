package clickdb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// A revision is a row of the log as it is stored, and as it is to be.
type revision struct {
	before Row
	after  *Arrival
}

func revisionsOf(rows []Row) []revision {
	revised := make([]revision, len(rows))
	for i, r := range rows {
		revised[i] = revision{r, &Arrival{Row: r}}
	}
	return revised
}

// loadRows reads the rows of some of the group's links within span.
func (a *appender) loadRows(ctx context.Context, span Span, linkIDs []int64) (found []Row, err error) {
	slices.Sort(linkIDs)
	for chunk := range slices.Chunk(slices.Compact(linkIDs), maxIn) {
		list, args := store.In(chunk)
		rows, err := queryRows(ctx, a.tx, " FROM $.click_log"+a.tx.UseIndex("click_log_by_link")+" WHERE link_id IN "+list+" AND group_id = ? AND at >= ? AND at < ?",
			append(args, a.head.GroupID, span.From, span.To))
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

// correct judges logged rows again, by their revised signals. In the counters and the
// totals it takes away each one as it was, and adds it as it is.
func (a *appender) correct(ctx context.Context, revised []revision) (err error) {
	rows := make([]*Arrival, len(revised))
	for i, r := range revised {
		rows[i] = r.after
	}
	if err := a.decide(ctx, rows); err != nil {
		return err
	}
	if revised, err = a.recountVisits(ctx, revised); err != nil {
		return err
	}
	var changed []*Row
	var events []eventdb.Item
	a.rows, a.removed = nil, nil
	for i := range revised {
		before, after := &revised[i].before, revised[i].after
		if *before == after.Row {
			continue
		}
		changed, a.rows, a.removed = append(changed, &after.Row), append(a.rows, after), append(a.removed, before)
		if before.BotReason != after.BotReason {
			events = append(events, after.event(before.BotReason))
		}
	}
	if len(changed) == 0 {
		return nil
	}
	a.announce(eventdb.ClickReclassified, events)
	set := fmt.Sprintf("firsts = %s, signals = %s, bot_reason = %s", a.tx.Inserted("firsts"), a.tx.Inserted("signals"), a.tx.Inserted("bot_reason"))
	if err := writeRows(ctx, a.tx, changed, a.tx.Upsert("group_id, at, seq", set)); err != nil {
		return err
	}
	if err := a.do(ctx, a.loadLinks, a.addToCounters, a.resetClickTimes); err != nil {
		return err
	}
	return a.addToTrees(ctx, a.sumUp())
}

// recountVisits settles which rows are their visitors' first, and returns revised with
// the other rows that it had to look at.
func (a *appender) recountVisits(ctx context.Context, revised []revision) ([]revision, error) {
	others, err := a.loadVisitors(ctx, revised)
	if err != nil {
		return nil, err
	}
	bySeq := map[int64]revision{}
	for _, r := range slices.Concat(revisionsOf(others), revised) {
		bySeq[r.before.Seq] = r
	}
	loaded := map[int64]bool{}
	for i := range others {
		loaded[others[i].Visitor] = true
	}
	revised = slices.SortedFunc(maps.Values(bySeq), func(x, y revision) int { return cmp.Compare(x.before.Seq, y.before.Seq) })
	a.rows = nil
	released := map[int64][]int64{} // keys of click_visitors, by day
	for _, r := range revised {
		if !loaded[r.before.Visitor] && r.before.IsClick() == r.after.IsClick() {
			continue
		}
		day := DayOf(r.before.At, a.rules.Zone)
		r.after.Day, a.rows = day, append(a.rows, r.after)
		if r.before.Firsts&FirstInGroup != 0 {
			released[day] = append(released[day], r.before.Visitor)
		} else if r.before.Firsts != 0 {
			released[day] = append(released[day], r.before.Visitor+r.before.LinkID)
		}
	}
	for day, keys := range released {
		if err := execIn(ctx, a.tx, "DELETE FROM $.click_visitors WHERE group_id = ? AND day = ? AND visitor IN ", []any{a.head.GroupID, day}, keys); err != nil {
			return nil, err
		}
	}
	return revised, a.findFirsts(ctx)
}

// loadVisitors reads the other rows that may take over a first visit, or hold one. They
// matter for visitors whose first click is no longer a person's, or who gain a click so
// late that click_visitors may have forgotten them. One visitor may be a gateway with a
// whole send's clicks, so never all of a visitor's rows are read.
func (a *appender) loadVisitors(ctx context.Context, revised []revision) ([]Row, error) {
	const day, fresh, remembered = 25 * time.Hour, 10 * time.Minute, 7 * 24 * time.Hour
	concerned, inGroup := map[int64]bool{}, map[int64]bool{}
	span := Span{From: tally.EndOfTime.Start()}
	for _, r := range revised {
		age, back := time.Since(time.UnixMilli(r.before.At)), day
		lost, gained := r.before.Firsts != 0 && !r.after.IsClick(), !r.before.IsClick() && r.after.IsClick()
		if !lost && (!gained || age < remembered) {
			continue
		}
		// No index leads from a visitor to rows, so for a fresh click it starts just before that.
		if age < fresh {
			back = time.Minute
		}
		if concerned[r.before.Visitor] = true; r.before.Firsts&FirstInGroup != 0 || age >= remembered {
			inGroup[r.before.Visitor] = true
		}
		span = Span{min(span.From, r.before.At-back.Milliseconds()), max(span.To, r.before.At+day.Milliseconds())}
	}
	theirs := slices.DeleteFunc(slices.Clone(revised), func(r revision) bool { return !concerned[r.before.Visitor] })
	found, err := a.loadNextFirsts(ctx, theirs, inGroup, span)
	for some := range slices.Chunk(theirs, maxIn) {
		if err != nil {
			break
		}
		var links, visitors []int64
		for _, r := range some {
			links, visitors = append(links, r.before.LinkID), append(visitors, r.before.Visitor)
		}
		linkList, args := store.In(links)
		visitorList, more := store.In(visitors)
		var rows []Row
		rows, err = queryRows(ctx, a.tx, " FROM $.click_log"+a.tx.UseIndex("click_log_by_link")+" WHERE link_id IN "+linkList+
			" AND visitor IN "+visitorList+" AND group_id = ? AND at >= ? AND at < ?", append(append(args, more...), a.head.GroupID, span.From, span.To))
		found = append(found, rows...)
	}
	return found, err
}

// loadNextFirsts reads some visitors' first clicks on each link in the order of time,
// until each visitor has one that is not being revised.
func (a *appender) loadNextFirsts(ctx context.Context, revised []revision, visitors map[int64]bool, span Span) (found []Row, err error) {
	const page = 500
	inRevision := map[int64]bool{}
	for _, r := range revised {
		inRevision[r.before.Seq] = true
	}
	for wanted := range slices.Chunk(slices.Collect(maps.Keys(visitors)), maxIn) {
		for at, seq := span.From, int64(-1); len(wanted) > 0; {
			list, args := store.In(wanted)
			rows, err := queryRows(ctx, a.tx, " FROM $.click_log"+a.tx.UsePrimaryKey("click_log")+" WHERE visitor IN "+list+
				" AND firsts <> 0 AND group_id = ? AND at >= ? AND at < ? AND (at > ? OR seq > ?) ORDER BY at, seq LIMIT ?",
				append(args, a.head.GroupID, at, span.To, at, seq, page))
			if err != nil {
				return nil, err
			}
			if found = append(found, rows...); len(rows) < page {
				break
			}
			for i := range rows {
				if at, seq = rows[i].At, rows[i].Seq; !inRevision[seq] {
					delete(visitors, rows[i].Visitor)
				}
			}
			wanted = slices.DeleteFunc(wanted, func(visitor int64) bool { return !visitors[visitor] })
		}
	}
	return found, nil
}

// resetClickTimes finds anew the first and last click of the links that have lost one.
// A time whose row has expired stays.
func (a *appender) resetClickTimes(ctx context.Context) error {
	var ids []int64
	from, to := tally.EndOfTime.Start(), int64(0)
	for i, r := range a.removed {
		if r.IsClick() && !a.rows[i].IsClick() {
			ids, from, to = append(ids, r.LinkID), min(from, r.At), max(to, r.At)
		}
	}
	for _, end := range []struct{ column, order, otherwise string }{{"first_click", "ASC", "0"}, {"last_click", "DESC", "first_click"}} {
		statement := fmt.Sprintf(`UPDATE $.link_counts SET %[1]s = COALESCE((SELECT l.at FROM $.click_log l%[4]s
			WHERE l.group_id = link_counts.group_id AND l.link_id = link_counts.link_id AND l.outcome = 1 AND l.bot_reason = ''
			ORDER BY l.at %[2]s LIMIT 1), %[3]s) WHERE group_id = ? AND %[1]s BETWEEN ? AND ? AND link_id IN `,
			end.column, end.order, end.otherwise, a.tx.UseIndex("click_log_by_link"))
		if err := execIn(ctx, a.tx, statement, []any{a.head.GroupID, from, to}, slices.Clone(ids)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Row) event(was string) eventdb.Item {
	return eventdb.Item{ID: r.Seq, At: r.At, Flags: int64(r.Signals), Note: r.BotReason, Was: was}
}

func (a *appender) announce(what eventdb.Type, items []eventdb.Item) {
	eventdb.Append(a.tx, eventdb.Entry{Type: what, WorkspaceID: a.head.WorkspaceID, GroupID: a.head.GroupID, Items: items})
}
