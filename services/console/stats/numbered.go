package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// maxCountedRows is the most rows of a shard's log that a numbered page passes over.
const maxCountedRows = 1_000_000

// VisitQuery asks for a part of the clicks that count in totals.
type VisitQuery struct {
	// From and To are in Unix milliseconds, and hold From but not To. Zero restricts nothing.
	From, To int64
	NoBots   bool
	// Tag and DomainID, if set, are what a click's link must have.
	Tag      string
	DomainID int64
	Window   paging.Window
}

// Visits returns clicks by their position, newest first, and counts them.
func (s *Service) Visits(ctx context.Context, actor account.Actor, scope Scope, q VisitQuery) (page paging.Counted[Click], err error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return page, err
	}
	start, end, err := q.Window.Bounds(paging.MaxDepth)
	if err = cmp.Or(err, link.CheckText("tag", q.Tag, link.MaxTagLength)); err != nil {
		return page, err
	}
	v := clickdb.Visits{Tag: q.Tag, DomainID: q.DomainID, NoRecipients: !t.seesRecipients}
	if v.Span = (clickdb.Span{From: q.From, To: cmp.Or(q.To, clickdb.AllTime().To)}); q.NoBots {
		v.Bot = new(false)
	}
	places, total, err := t.positions(ctx, v, end, maxCountedRows)
	if err = cmp.Or(err, q.Window.Holds(total)); err != nil || start >= len(places) {
		return paging.Counted[Click]{Total: total}, err
	}
	// The rows are read from the page's first place to its last.
	first, size := places[start], len(places)-start
	first.Seq++
	v.Before, v.From = &first, places[len(places)-1].At
	rows, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) ([]clickdb.Row, error) {
		return v.Rows(ctx, db, t.Scope, size)
	})
	if err != nil {
		return page, err
	}
	clicks, err := t.describe(ctx, newest(slices.Concat(rows...), size), time.UTC)
	return paging.Counted[Click]{Items: clicks, Total: total}, err
}

// positions returns the places of the n newest visits, and the number of all.
func (t target) positions(ctx context.Context, v clickdb.Visits, n, mostRows int) ([]clickdb.Position, int64, error) {
	newestFirst := func(a, b clickdb.Position) int { return b.Compare(a) }
	return store.GatherFirst(ctx, t.shards, n, newestFirst, func(ctx context.Context, db store.DB) ([]clickdb.Position, int64, error) {
		switch tooMany, err := clickdb.HasMoreThan(ctx, db.Replica(), t.Scope, v.Span, mostRows); {
		case err != nil:
			return nil, 0, err
		case tooMany:
			return nil, 0, problem.Field("from", "list_too_long:period", "the period has more than {limit} requests to count; choose a shorter one", mostRows)
		}
		return v.Positions(ctx, db.Replica(), t.Scope, n)
	})
}
