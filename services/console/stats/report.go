package stats

import (
	"cmp"
	"context"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// query is a checked Query.
type query struct {
	period
	calendar calendar
	interval string
	bots     bool
	limit    int
	// end is To, or else the end of the present bucket.
	end int64
}

func (q Query) parse(now time.Time) (out query, err error) {
	if out.period, err = q.Period.parse(); err != nil {
		return query{}, err
	}
	if out.limit, err = paging.Size(q.Limit, DefaultBreakdown, MaxBreakdown); err != nil {
		return query{}, err
	}
	out.interval, out.bots, out.end = cmp.Or(q.Interval, "day"), q.Bots, out.To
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
	q, err := asked.parse(time.Now())
	if err != nil {
		return nil, err
	}
	sources, err := s.sources(ctx, t.groups)
	if err != nil {
		return nil, err
	}
	totals, err := sum(ctx, sources, t.linkID(), q.Span)
	if err != nil {
		return nil, err
	}
	all := tally.Sum(totals.Parts...)
	r := q.report(all)
	r.Exact = !totals.Rounded
	if asked.Compare {
		before, err := sum(ctx, sources, t.linkID(), clickdb.Span{From: max(0, 2*q.From-q.end), To: q.From})
		if err != nil {
			return nil, err
		}
		r.Previous, r.Exact = new(totalsOf(before.Count())), r.Exact && !before.Rounded
	}
	if t.link != nil {
		r.Variants, r.Rules = variantsOf(all, t.link), rulesOf(all, t.link)
		if err := s.addUndated(ctx, r, t, sources, q.Span); err != nil {
			return nil, err
		}
	}
	r.addNotes()
	return r, nil
}

// sum adds up the sources, or one link of them if linkID is not zero.
func sum(ctx context.Context, sources []source, linkID int64, span clickdb.Span) (all clickdb.Totals, err error) {
	const mostParts = 256 // bounds the memory that a workspace of many groups takes
	for _, src := range sources {
		var part clickdb.Totals
		if linkID == 0 {
			part, err = clickdb.GroupTotals(ctx, src.db, src.Head, span)
		} else {
			part, err = clickdb.LinkTotals(ctx, src.db, src.Head, linkID, span)
		}
		if err != nil {
			return clickdb.Totals{}, err
		}
		all.Rounded = all.Rounded || part.Rounded
		if all.Parts = append(all.Parts, part.Parts...); len(all.Parts) > mostParts {
			all.Parts = []tally.Tally{tally.Sum(all.Parts...)}
		}
	}
	return all, nil
}

func (q query) report(t tally.Tally) *Report {
	from, to := q.bounds(t)
	total := t.Total()
	return &Report{
		Totals: totalsOf(total), From: from, To: to, TZ: q.zone.String(), Interval: q.interval,
		Series:     q.calendar.series(t, from, to),
		Breakdowns: q.breakdowns(t, total),
	}
}

// bounds returns what the series spans. It is not empty if t is not.
func (q query) bounds(t tally.Tally) (from, to time.Time) {
	start, end := q.From, q.end
	if !q.hasFrom {
		start = end - 1
		for first := range t.Buckets {
			// A series that would be too long loses its empty future before its past.
			longest := q.end - q.earliest()
			end = min(end, max(first.Start()+longest, time.Now().UnixMilli()))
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

// addUndated accounts for the clicks that only the link's counters know of.
func (s *Service) addUndated(ctx context.Context, r *Report, t target, sources []source, span clickdb.Span) error {
	c, err := clickdb.LinkCounters(ctx, s.store.Shard(t.groups[0].Shard).Replica(), t.link.GroupID, t.link.ID)
	if err != nil {
		return err
	}
	undated := tally.Count{Clicks: c.ImportedClicks, Bots: c.ImportedBots}
	if len(sources) > 0 && span.From < sources[0].ExpiredBefore {
		// Read after the counters, so a click that arrives between the two is
		// never taken for a lost one.
		dated, err := sum(ctx, sources, t.link.ID, clickdb.AllTime())
		if err != nil {
			return err
		}
		kept := dated.Count()
		lost := tally.Count{Clicks: max(0, c.Clicks-undated.Clicks-kept.Clicks), Bots: max(0, c.Bots-undated.Bots-kept.Bots)}
		r.Exact = r.Exact && lost == tally.Count{}
		undated.Add(lost)
	}
	if span == clickdb.AllTime() {
		r.UndatedClicks = undated.Clicks
		r.add(undated)
	}
	return nil
}

func (r *Report) addNotes() {
	note := func(applies bool, code, detail string) {
		if applies {
			r.Notes = append(r.Notes, Note{code, detail})
		}
	}
	note(len(r.Breakdowns.Country) == 0 && r.Breakdowns.Unknown["country"] > 0, NoteNoLocation,
		"No click here has a location. Set --geo-db to an MMDB file, such as DB-IP's free City Lite or MaxMind's GeoLite2 City, "+
			"or --country-header to the header of a trusted CDN. Private addresses have no location.")
	note(r.UndatedClicks > 0, NoteUndated,
		"Some clicks were imported as a total, or their log rows have expired. They count in clicks, but in no series or breakdown.")
	note(!r.Exact, NoteRowsExpired,
		"The period reaches back past the access log. There, times are rounded up to a quarter of an hour, "+
			"and a rarely clicked link has only its all-time total.")
}
