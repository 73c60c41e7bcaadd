package stats

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

const (
	// MaxFilteredRows is how many of a shard's log rows a filter reads for one period.
	MaxFilteredRows = 2_000_000
	// rowsPerConversion is how many of them cost as much as looking up a conversion's click.
	rowsPerConversion = 10
	// maxScans is how many filters a process counts at a time. Others wait.
	maxScans = 4
)

// Filtered reports whether r counts only the clicks that pass a filter.
func (r *Report) Filtered() bool { return r.where != dimension.Values{} }

// matches is the clicks of a span that pass a filter, over all of a target's shards.
type matches struct {
	clickdb.Totals
	top   []clickdb.Ranked
	sales conversiondb.Matches
	// from is the span's start unless the count is partial, and stops there.
	from             int64
	partial, expired bool
}

func (m matches) exact() bool { return !m.partial && !m.expired }

// reach finds how much of a span can be counted. All shards stop at one time, so
// that what is counted is whole.
func (s *Service) reach(ctx context.Context, t target, span clickdb.Span) (matches, error) {
	starts, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (int64, error) {
		from, err := clickdb.Reach(ctx, db, t.Scope, span, s.filteredRows)
		if err != nil {
			return 0, err
		}
		return conversiondb.Reach(ctx, db, t.conversions(clickdb.Span{From: from, To: span.To}), s.filteredRows/rowsPerConversion)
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
	type counted struct {
		clickdb.Matches
		sales conversiondb.Matches
	}
	span.From, m.sales = m.from, conversiondb.NewMatches()
	found, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) (c counted, err error) {
		if c.Matches, err = clickdb.CountMatches(ctx, db, t.Scope, span, where, topLinks); err != nil {
			return c, err
		}
		c.sales, err = conversiondb.CountMatches(ctx, db, t.conversions(span), where)
		return c, err
	})
	for _, shard := range found {
		m.sales.Add(shard.sales)
		m.Parts, m.top = append(m.Parts, shard.Tally), clickdb.Rank(append(m.top, shard.Top...), topLinks)
	}
	m.expired = m.expired || m.sales.Expired
	return m, err
}

func (s *Service) filteredReport(ctx context.Context, t target, q query, asked Query) (*Report, error) {
	m, err := s.match(ctx, t, q.Span, q.where, asked.TopLinks, false)
	if err != nil {
		return nil, err
	}
	all := q.sum(m.Totals)
	r := q.report(all)
	r.VisitorZone, r.where, r.pastLog = t.zone, q.where, m.expired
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
	r.addSales(q, all, m.sales.ByBucket)
	r.addVariantSales(m.sales.ByVariant)
	r.Events = conversion.ListEvents(m.sales.ByEvent)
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
	r.uncompared, r.PreviousSales = false, sumOf(before.sales.ByBucket)
	r.compareWith(q, span, before.Totals)
	return nil
}

func (t target) topOf(ctx context.Context, m matches) (*Top, error) {
	items, err := t.nameRanked(ctx, m.top, func(linkSet) (map[int64]Sales, error) { return m.sales.ByLink, nil })
	return &Top{Items: items, Exact: m.exact()}, err
}

// filterRows say in a CSV file what it is filtered by, and what it leaves out.
func (r *Report) filterRows() (rows [][]string) {
	add := func(section, value string) {
		rows = append(rows, r.withSales(nil, section, value, "", "", "", "", "", "", ""))
	}
	for _, d := range dimension.All {
		if value := *d.In(&r.where); value != "" {
			add("filter", d.Name+"="+value)
		}
	}
	if !r.CountedFrom.IsZero() {
		add("counted_from", r.CountedFrom.Format(time.RFC3339Nano))
	}
	if r.pastLog && r.Filtered() {
		add("note", NoteRowsExpired)
	}
	if r.trimmed {
		add("note", NoteRareValues)
	}
	return rows
}
