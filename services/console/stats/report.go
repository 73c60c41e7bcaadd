package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// query is a checked Query.
type query struct {
	period
	calendar   calendar
	interval   string
	bots       bool
	limit      int
	where      dimension.Values
	hourlyDays int
	// end is To, or else the end of the present bucket.
	end int64
	now time.Time
}

func (q Query) parse(now time.Time, usual *time.Location) (out query, err error) {
	if out.period, err = q.Period.parse(usual); err != nil {
		return query{}, err
	}
	if out.limit, err = paging.Size(q.Limit, DefaultBreakdown, MaxBreakdown); err != nil {
		return query{}, err
	}
	if out.where, err = dimension.ParseFilter(q.Where); err != nil {
		return query{}, err
	}
	out.hourlyDays = q.HourlyDays
	out.interval, out.bots, out.end, out.now = cmp.Or(q.Interval, "day"), q.Bots, out.To, now
	if !out.hasTo {
		out.end = max(out.From, (tally.BucketOf(now.UnixMilli()) + 1).Start())
	}
	out.calendar = calendar{out.zone, map[string]time.Duration{"hour": time.Hour, "day": day}[out.interval]}
	switch {
	case out.calendar.unit == 0:
		err = problem.Field("interval", "invalid_interval", "must be hour or day")
	case q.Compare && !out.hasFrom:
		err = problem.Field("compare", "invalid_option", "needs from, since no period comes before all time")
	case out.hasFrom && out.From < out.earliest():
		err = problem.Field("from", "range_too_long", "the series would have more than {limit} points; shorten the range", MaxPoints)
	}
	return out, err
}

// earliest returns the start of the longest series that is allowed.
func (q query) earliest() int64 { return q.end - MaxPoints*q.calendar.unit.Milliseconds() }

// Report returns the statistics of a scope.
func (s *Service) Report(ctx context.Context, actor account.Actor, scope Scope, asked Query) (*Report, error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return nil, err
	}
	q, err := asked.parse(s.now(), t.zone)
	if err != nil {
		return nil, err
	}
	t.event = conversion.CleanEvent(asked.Event)
	if q.where != (dimension.Values{}) {
		return s.filteredReport(ctx, t, q, asked)
	}
	var before clickdb.Span
	var cut bool
	if asked.Compare {
		before, cut = q.previous(q.now)
	}
	totals, err := t.totals(ctx, q.Span, before)
	if err != nil {
		return nil, err
	}
	all := q.sum(totals[0])
	r := q.report(all)
	r.pastLog, r.trimmed, r.VisitorZone = totals[0].Rounded, slices.ContainsFunc(totals[0].Parts, tally.Tally.Trimmed), t.zone
	if asked.Compare {
		r.compareWith(q, before, totals[1])
		// The end that we chose may as well be the next quarter of an hour.
		r.pastLog = r.pastLog || !cut && totals[1].Rounded
	}
	if t.link != nil {
		if err := r.addLink(ctx, t, all, q.Span); err != nil {
			return nil, err
		}
	}
	if err := r.addConversions(ctx, t, q, all, before); err != nil {
		return nil, err
	}
	r.addNotes()
	return r, nil
}

func (r *Report) compareWith(q query, before clickdb.Span, totals clickdb.Totals) {
	r.Previous = new(totalsOf(q.sum(totals).Total()))
	r.PreviousFrom, r.PreviousTo = time.UnixMilli(before.From).In(q.zone), time.UnixMilli(before.To).In(q.zone)
}

// totals returns those of each span, over all the target's shards.
func (t target) totals(ctx context.Context, spans ...clickdb.Span) ([]clickdb.Totals, error) {
	byShard, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) ([]clickdb.Totals, error) {
		head, err := clickdb.HeadOf(ctx, db, t.Scope)
		if err != nil {
			return nil, err
		}
		totals := make([]clickdb.Totals, len(spans))
		for i, span := range spans {
			if totals[i], err = clickdb.TotalsOf(ctx, db, head, t.LinkID, span); err != nil {
				return nil, err
			}
		}
		return totals, nil
	})
	all := make([]clickdb.Totals, len(spans))
	for _, totals := range byShard {
		for i := range totals {
			all[i].Add(totals[i])
		}
	}
	return all, err
}

func (q query) sum(totals clickdb.Totals) tally.Tally {
	return calendar{q.zone, day}.withVisitors(tally.Sum(totals.Parts...))
}

func (q query) report(t tally.Tally) *Report {
	from, to := q.bounds(t)
	r := &Report{
		Totals: totalsOf(t.Total()), From: from, To: to, TZ: q.zone.String(), Interval: q.interval,
		Series: q.calendar.series(t, from, to), ofBots: q.bots,
	}
	if q.interval == "day" && q.hourlyDays > 0 && len(r.Series) <= q.hourlyDays {
		q.interval, q.calendar.unit = "hour", time.Hour
		return q.report(t)
	}
	r.addBreakdowns(t, q.limit)
	return r
}

// bounds returns what the series spans. It is not empty if t is not.
func (q query) bounds(t tally.Tally) (from, to time.Time) {
	start, end := q.From, q.end
	if !q.hasFrom {
		start = end - 1
		for first := range t.Buckets {
			// A series that would be too long loses its empty future before its past.
			longest := q.end - q.earliest()
			end = min(end, max(first.Start()+longest, q.now.UnixMilli()))
			start = min(end-1, max(first.Start(), end-longest))
			break
		}
	}
	if !q.hasTo {
		end = max(end, start+1)
	}
	from, to = time.UnixMilli(start).In(q.zone), time.UnixMilli(end).In(q.zone)
	if !q.hasFrom {
		from = q.calendar.floor(from)
	}
	return from, to
}

// addLink adds what only a link's report has.
func (r *Report) addLink(ctx context.Context, t target, all tally.Tally, span clickdb.Span) error {
	// The link was read from the primary, so its history must be too.
	if err := r.addChoices(ctx, t.shards[0], all, t.link); err != nil {
		return err
	}
	return r.addUndated(ctx, t.shards[0].Replica(), t.Scope, span)
}

// addUndated accounts for the clicks that only the link's counters know of.
func (r *Report) addUndated(ctx context.Context, db store.DB, link clickdb.Scope, span clickdb.Span) error {
	c, err := clickdb.LinkCounters(ctx, db, link.GroupID, link.LinkID)
	if err != nil {
		return err
	}
	head, err := clickdb.HeadOf(ctx, db, link)
	if err != nil {
		return err
	}
	undated := tally.Count{Clicks: c.ImportedClicks, Bots: c.ImportedBots}
	if span.From < head.ExpiredBefore {
		lost, err := c.Lost(ctx, db, head)
		if err != nil {
			return err
		}
		r.pastLog = r.pastLog || lost != tally.Count{}
		undated.Add(lost)
	}
	if span == clickdb.AllTime() {
		r.UndatedClicks = undated.Clicks
		r.add(undated)
	}
	return nil
}
