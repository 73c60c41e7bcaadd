package linkdb

import (
	"context"
	"math"
	"slices"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Lineage reads the whole history of l, and traces its rules and variants.
func Lineage(ctx context.Context, shard store.DB, l *link.Link) (link.Lineage, error) {
	history, err := History(ctx, shard, l, l.Version-1, math.MaxInt32)
	return link.Trace(l, history), err
}

// NumberedHistory is History, with ids also for the rules and variants that were
// stored without.
func NumberedHistory(ctx context.Context, shard store.DB, l *link.Link, version int64, limit int) ([]link.Revision, error) {
	history, err := History(ctx, shard, l, min(version, l.Version-1), limit)
	byPosition := func(r link.Revision) bool {
		return r.Before.LastRuleID < len(r.Before.Rules) || r.Before.LastVariantID < len(r.Before.Variants)
	}
	if err != nil || !slices.ContainsFunc(history, byPosition) {
		return history, err
	}
	lineage, err := Lineage(ctx, shard, l)
	if err != nil {
		return nil, err
	}
	for i := range history {
		history[i] = lineage.Numbered(history[i])
	}
	return history, nil
}
