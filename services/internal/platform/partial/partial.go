// Package partial lets a caller accept an answer that lacks some shards, and
// learn which.
package partial

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Gaps collects the shards that reads had to leave out. It is safe for
// concurrent use.
type Gaps struct {
	mu     sync.Mutex
	shards map[int]bool
}

type key struct{}

// Allow returns a context whose reads go on without the shards that do not
// answer. The caller must tell its user of the Gaps.
func Allow(ctx context.Context) (context.Context, *Gaps) {
	gaps := &Gaps{shards: map[int]bool{}}
	return gaps.Extend(ctx), gaps
}

// Extend is Allow for further reads of the same answer, whose gaps add to g.
func (g *Gaps) Extend(ctx context.Context) context.Context {
	return context.WithValue(ctx, key{}, g)
}

// From returns the Gaps of a context, or nil if its reads must be whole.
func From(ctx context.Context) *Gaps {
	gaps, _ := ctx.Value(key{}).(*Gaps)
	return gaps
}

// Add records that a shard was left out.
func (g *Gaps) Add(shard int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shards[shard] = true
}

// Shards returns the shards that were left out, in order. A nil Gaps has none.
func (g *Gaps) Shards() []int {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(maps.Keys(g.shards))
}
