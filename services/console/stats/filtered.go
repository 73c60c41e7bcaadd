package stats

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

const (
	// MaxFilteredRows is how many of a shard's log rows a filter reads for one period.
	MaxFilteredRows = 2_000_000
	// maxScans is how many filters a process counts at a time. Others wait.
	maxScans = 4
)

// Filtered reports whether r counts only the clicks that pass a filter.
func (r *Report) Filtered() bool { return r.where != dimension.Values{} }

// matches is the clicks of a span that pass a filter, over all of a target's shards.
type matches struct {
	clickdb.Totals
	top []clickdb.Ranked
	// from is the span's start unless the count is partial, and stops there.
	from             int64
	partial, expired bool
}

func (m matches) exact() bool { return !m.partial && !m.expired }

// reach finds how much of a span can be counted. All shards stop at one time, so
// that what is counted is whole.
func (s *Service) reach(ctx context.Context, t target, span clickdb.Span) (matches, error) {
	starts, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (int64, error) {
		return clickdb.Reach(ctx, db, t.Scope, span, s.filteredRows)
	})
	if err != nil {
		return matches{}, err
	}
	from := slices.Max(append(starts, span.From))
	expired, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (bool, error) {
		return clickdb.HasExpired(ctx, db, t.Scope, clickdb.Span{From: from, To: span.To})
	})
	return matches{from: from, partial: from > span.From, expired: slices.Contains(expired, true)}, err
}

// match counts the newest rows of a span. If whole is set, it counts nothing
// unless it can count everything.
func (s *Service) match(ctx context.Context, t target, span clickdb.Span, where dimension.Values, topLinks int, whole bool) (matches, error) {
	select {
	case s.scans <- struct{}{}:
		defer func() { <-s.scans }()
	case <-ctx.Done():
		return matches{}, ctx.Err()
	}
	m, err := s.reach(ctx, t, span)
	if err != nil || whole && !m.exact() {
		return m, err
	}
	found, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (clickdb.Matches, error) {
		return clickdb.CountMatches(ctx, db, t.Scope, clickdb.Span{From: m.from, To: span.To}, where, topLinks)
	})
	for _, shard := range found {
		m.Parts, m.top = append(m.Parts, shard.Tally), clickdb.Rank(append(m.top, shard.Top...), topLinks)
	}
	return m, err
}

func (s *Service) filteredReport(ctx context.Context, t target, q query, asked Query) (*Report, error) {
	m, err := s.match(ctx, t, q.Span, q.where, asked.TopLinks, false)
	if err != nil {
		return nil, err
	}
	all := q.sum(m.Totals)
	r := q.report(all)
	r.Exact, r.VisitorZone, r.where, r.pastLog = m.exact(), t.zone, q.where, m.expired
	if m.partial {
		r.CountedFrom = time.UnixMilli(m.from).In(q.zone)
	}
	if r.uncompared = asked.Compare; asked.Compare && m.exact() {
		if err := s.compareFiltered(ctx, t, q, r); err != nil {
			return nil, err
		}
	}
	if t.link != nil {
		err = r.addChoices(ctx, t.shards[0], all, t.link)
	} else if asked.TopLinks > 0 {
		r.Top, err = t.topOf(ctx, m)
	}
	r.addNotes()
	return r, err
}

// compareFiltered gives no figure for a period that it cannot count whole, since
// part of one would show as growth.
func (s *Service) compareFiltered(ctx context.Context, t target, q query, r *Report) error {
	span, _ := q.previous(q.now)
	before, err := s.match(ctx, t, span, q.where, 0, true)
	if err != nil || !before.exact() {
		return err
	}
	r.uncompared = false
	r.compareWith(q, span, before.Totals)
	return nil
}

func (t target) topOf(ctx context.Context, m matches) (*Top, error) {
	items, err := t.nameRanked(ctx, m.top, nil)
	return &Top{Items: items, Exact: m.exact()}, err
}

// filterRows say in a CSV file what it is filtered by, and what it leaves out.
func (r *Report) filterRows() (rows [][]string) {
	add := func(section, value string) { rows = append(rows, []string{section, value, "", "", "", "", "", "", ""}) }
	for _, d := range dimension.All {
		if value := *d.In(&r.where); value != "" {
			add("filter", d.Name+"="+value)
		}
	}
	if !r.CountedFrom.IsZero() {
		add("counted_from", r.CountedFrom.Format(time.RFC3339Nano))
	}
	if r.pastLog {
		add("note", NoteRowsExpired)
	}
	return rows
}
