package clickdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Totals is the clicks of a span.
type Totals struct {
	// Parts are left apart because many callers want only their Count.
	Parts []tally.Tally
	// Rounded means that an end of the span lies among expired rows, and was
	// moved on to the next quarter of an hour.
	Rounded bool
}

// Count returns the number of clicks.
func (t Totals) Count() (sum tally.Count) {
	for _, part := range t.Parts {
		sum.Add(part.Total())
	}
	return sum
}

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	t.Parts, t.Rounded = append(t.Parts, other.Parts...), t.Rounded || other.Rounded
}

// TotalsOf returns the totals of head's group or workspace or, if linkID is not
// zero, of that link of the group.
func TotalsOf(ctx context.Context, db store.DB, head Head, linkID int64, span Span) (Totals, error) {
	if linkID == 0 {
		return totalsOf(ctx, db, head, &linkState{newest: head.Newest}, span)
	}
	links, err := loadLinkStates(ctx, db, head.GroupID, []int64{linkID})
	if err != nil || links[linkID] == nil {
		return Totals{}, err
	}
	return totalsOf(ctx, db, head, links[linkID], span)
}

// totalsOf takes whole buckets from l's tree and the rest from the log. The
// link with id zero is the group or workspace.
func totalsOf(ctx context.Context, db store.DB, head Head, l *linkState, span Span) (totals Totals, err error) {
	if span.To > head.LastAt {
		span.To = AllTime().To
	}
	if span.From >= span.To || span.From > head.LastAt {
		return Totals{}, nil
	}
	for _, end := range []*int64{&span.From, &span.To} {
		if *end < head.ExpiredBefore && *end != ceiling(*end) {
			*end, totals.Rounded = ceiling(*end), true
		}
	}
	scope := Scope{head.WorkspaceID, head.GroupID, l.id}
	var logged []Span
	if l.id != 0 && l.tree == 0 {
		totals.Parts, err = expiredParts(ctx, db, head, scope, span)
		logged = []Span{span}
	} else {
		var whole Span
		whole, logged = split(span)
		totals.Parts, err = treeParts(ctx, db, scope, l, whole)
	}
	if err != nil {
		return Totals{}, fmt.Errorf("totals of %+v: %w", scope, err)
	}
	for _, rest := range logged {
		part, err := recount(ctx, db, scope, rest)
		if err != nil {
			return Totals{}, err
		}
		totals.Parts = append(totals.Parts, part)
	}
	return totals, nil
}

func expiredParts(ctx context.Context, db store.DB, head Head, link Scope, span Span) ([]tally.Tally, error) {
	if span.From >= head.ExpiredBefore {
		return nil, nil
	}
	leaves, err := keptLeaves(ctx, db, link, span)
	return slices.Collect(maps.Values(leaves)), err
}

func treeParts(ctx context.Context, db store.DB, scope Scope, l *linkState, whole Span) ([]tally.Tally, error) {
	nodes := tally.Cover(tally.BucketOf(whole.From), tally.BucketOf(whole.To), l.newest)
	stored, err := loadTallies(ctx, db, scope, appendKeys(nil, l.tree, nodes))
	return slices.Collect(maps.Values(stored)), err
}

func floor(millis int64) int64   { return tally.BucketOf(millis).Start() }
func ceiling(millis int64) int64 { return floor(millis + tally.BucketMillis - 1) }

// split divides a span into whole buckets and what is left over.
func split(span Span) (whole Span, edges []Span) {
	if whole = (Span{ceiling(span.From), floor(span.To)}); whole.From > whole.To {
		return Span{}, []Span{span}
	}
	return whole, []Span{{span.From, whole.From}, {whole.To, span.To}}
}

func recount(ctx context.Context, db store.DB, scope Scope, span Span) (tally.Tally, error) {
	if span.From >= span.To {
		return nil, nil
	}
	first := FirstOnLink
	if scope.LinkID == 0 {
		first = FirstInGroup
	}
	var b tally.Builder
	err := eachCounted(ctx, db, scope, span, func(r *Row) { r.addTo(&b, first) })
	return b.Tally(), err
}
