package clickdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// Arrival is a row that may or may not have been stored before.
type Arrival struct {
	Row
	// Segment and Index are its identity.
	Segment [16]byte
	Index   int64
	// Day numbers the day within which its visitor counts once.
	Day int64
}

// Appended says what became of some arrivals.
type Appended struct {
	Stored      int
	Repeated    int // had been stored before
	UnknownLink int // dropped, because the group has no such link
}

// Append adds the new ones of a group's arrivals to the log, the link counters
// and the totals. tx must be a transaction on the group's shard. Each segment's
// arrivals must be in order of index, within a call and from call to call.
func Append(ctx context.Context, tx store.DB, groupID int64, arrivals []Arrival) (Appended, error) {
	head, err := lockHead(ctx, tx, groupID)
	if err != nil {
		return Appended{}, fmt.Errorf("locking group %d: %w", groupID, err)
	}
	a := &appender{tx: tx, head: head}
	if err := a.passMarks(ctx, arrivals); err != nil {
		return Appended{}, fmt.Errorf("marks of group %d: %w", groupID, err)
	}
	fresh := len(a.rows)
	if fresh == 0 {
		return Appended{Repeated: len(arrivals)}, nil
	}
	for _, step := range []func(context.Context) error{a.loadLinks, a.findFirsts, a.insertRows, a.addToCounters, a.addToTrees} {
		if err := step(ctx); err != nil {
			return Appended{}, fmt.Errorf("storing clicks of group %d: %w", groupID, err)
		}
	}
	result := Appended{Stored: len(a.rows), Repeated: len(arrivals) - fresh, UnknownLink: fresh - len(a.rows)}
	return result, saveHead(ctx, tx, &a.head)
}

// appender is the state of one Append, which holds the group's lock.
type appender struct {
	tx    store.DB
	head  Head
	rows  []*Arrival // those to store
	links map[int64]*linkState
}

// passMarks keeps the arrivals at or above their segment's mark, and raises it.
func (a *appender) passMarks(ctx context.Context, arrivals []Arrival) error {
	marks, err := a.loadMarks(ctx, arrivals)
	if err != nil {
		return err
	}
	a.rows = make([]*Arrival, 0, len(arrivals))
	for i := range arrivals {
		if r := &arrivals[i]; r.Index >= marks[r.Segment] {
			marks[r.Segment] = r.Index + 1
			a.rows = append(a.rows, r)
		}
	}
	if len(a.rows) == 0 {
		return nil
	}
	var values []any
	for segment, next := range marks {
		values = append(values, a.head.GroupID, segment[:], next)
	}
	_, err = a.tx.Insert(ctx, "click_marks", "group_id, segment, next_index", values,
		a.tx.Upsert("group_id, segment", "next_index = "+a.tx.Inserted("next_index")))
	return err
}

func (a *appender) loadMarks(ctx context.Context, arrivals []Arrival) (map[[16]byte]int64, error) {
	marks := map[[16]byte]int64{}
	var segments [][]byte
	for i := range arrivals {
		if _, ok := marks[arrivals[i].Segment]; !ok {
			marks[arrivals[i].Segment] = 0
			segments = append(segments, arrivals[i].Segment[:])
		}
	}
	if len(segments) == 0 {
		return marks, nil
	}
	list, args := store.In(segments)
	return marks, a.tx.Each(ctx, func(rows *sqlx.Rows) error {
		var segment []byte
		var next int64
		err := rows.Scan(&segment, &next)
		if err == nil {
			marks[[16]byte(segment)] = next
		}
		return err
	}, "SELECT segment, next_index FROM $.click_marks WHERE segment IN "+list+" AND group_id = ?", append(args, a.head.GroupID)...)
}

// loadLinks also drops the rows of links that do not exist, as after a restore
// from an older backup. Kept, they would go to whichever link got the id next.
func (a *appender) loadLinks(ctx context.Context) (err error) {
	ids := make([]int64, len(a.rows))
	for i, r := range a.rows {
		ids[i] = r.LinkID
	}
	if a.links, err = loadLinkStates(ctx, a.tx, a.head.GroupID, ids); err == nil {
		a.rows = slices.DeleteFunc(a.rows, func(r *Arrival) bool { return a.links[r.LinkID] == nil })
	}
	return err
}

func (a *appender) insertRows(ctx context.Context) error {
	rows := make([]*Row, len(a.rows))
	for i, r := range a.rows {
		a.head.Seq++
		a.head.LastAt = max(a.head.LastAt, r.At)
		r.Seq, rows[i] = a.head.Seq, &r.Row
	}
	return InsertRows(ctx, a.tx, rows)
}

const logColumns = "group_id, at, seq, link_id, outcome, firsts, rule, variant, visitor, bot_reason, " +
	"country, region, city, browser, os, device, referrer_host, ip, referrer, user_agent"

// InsertRows writes rows to the log and does nothing else. It is the part of
// Append that benchmarks compare the whole with.
func InsertRows(ctx context.Context, db store.DB, rows []*Row) error {
	values := make([]any, 0, 20*len(rows))
	shortened := map[string]any{}
	for _, r := range rows {
		userAgent := shortened[r.UserAgent]
		if userAgent == nil {
			userAgent = shortenAgent.Replace(r.UserAgent)
			shortened[r.UserAgent] = userAgent
		}
		ip := r.IP.AsSlice()
		if ip == nil {
			ip = []byte{} // nil would be NULL
		}
		values = append(values, r.GroupID, r.At, r.Seq, r.LinkID, int64(r.Outcome), int64(r.Firsts), int64(r.Rule), int64(r.Variant),
			r.Visitor, r.BotReason, r.Country, r.Region, r.City, r.Browser, r.OS, r.Device, r.ReferrerHost, ip, r.Referrer, userAgent)
	}
	_, err := db.Insert(ctx, "click_log", logColumns, values, "")
	return err
}

// gain is what one Append adds to a link's counters.
type gain struct{ clicks, bots, first, last int64 }

func (g *gain) add(r *Row) {
	if r.IsBotClick() {
		g.bots++
	} else if r.IsClick() {
		if g.clicks++; g.clicks == 1 || r.At < g.first {
			g.first = r.At
		}
		g.last = max(g.last, r.At)
	}
}

func (a *appender) addToCounters(ctx context.Context) error {
	for _, r := range a.rows {
		a.links[r.LinkID].gain.add(&r.Row)
	}
	values := make([]any, 0, 6*len(a.links))
	for _, id := range slices.Sorted(maps.Keys(a.links)) {
		if g := a.links[id].gain; g.clicks+g.bots > 0 {
			values = append(values, a.head.GroupID, id, g.clicks, g.bots, g.first, g.last)
		}
	}
	set := fmt.Sprintf(`clicks = clicks + %[1]s, bot_clicks = bot_clicks + %[2]s,
		first_click = CASE WHEN first_click = 0 OR (%[3]s > 0 AND %[3]s < first_click) THEN %[3]s ELSE first_click END,
		last_click = CASE WHEN %[4]s > last_click THEN %[4]s ELSE last_click END`,
		a.tx.Inserted("clicks"), a.tx.Inserted("bot_clicks"), a.tx.Inserted("first_click"), a.tx.Inserted("last_click"))
	_, err := a.tx.Insert(ctx, "link_counts", "group_id, link_id, clicks, bot_clicks, first_click, last_click", values,
		a.tx.Upsert("group_id, link_id", set))
	return err
}
