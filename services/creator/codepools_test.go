package creator

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// crowdIn makes enough small requests for a group to be pooled, and returns
// the codes that are in its pool once the refills have ended.
func (f fixture) crowdIn(group link.Group) (codes []string) {
	drafts := make([]link.Draft, maxShared)
	for i := range drafts {
		drafts[i] = to(i)
		drafts[i].GroupID = group.ID
	}
	for range 10 {
		f.create(drafts...)
		must(f.pools.refills.Do(f.ctx, &codePool{}))
	}
	for _, pool := range f.pools.current {
		for i := 0; pool.group.ID == group.ID && i < len(pool.codes); i++ {
			codes = append(codes, pool.codes[i].code)
		}
	}
	return codes
}

func TestPooledCodes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f, began := start(t, s, nil), time.Now()
		var elapsed atomic.Int64
		f.pools.now = func() time.Time { return began.Add(time.Duration(elapsed.Load())) }
		group := must(f.CreateGroup(f.ctx, link.Group{Name: "busy"}, ""))
		create := func(code string) link.Link {
			draft := to("stocked")
			draft.GroupID, draft.Code = group.ID, code
			result := f.create(draft)[0]
			if result.Err != nil {
				t.Fatal(result.Err)
			}
			if owners := must(linkdb.Owners(f.ctx, []linkdb.Place{linkdb.RoutePlace(s, result.Link.Key)})); owners[0] != group.ID {
				t.Fatalf("the route of %s leads to group %d", result.Link.Code, owners[0])
			}
			return result.Link
		}
		codes := f.crowdIn(group)
		if len(codes) < 3 {
			t.Fatalf("a busy group has %d codes in its pool", len(codes))
		}
		if got := create("").Code; got != codes[0] {
			t.Errorf("got %s, want %s from the pool", got, codes[0])
		}
		if chosen := create(codes[1]); create("").Code == chosen.Code {
			t.Error("a pooled code was given out after somebody chose it")
		}
		elapsed.Store(int64(poolLife))
		if got := create("").Code; got == codes[2] {
			t.Error("a code was given out after it had lapsed")
		}
	})
}

func TestScarceAndMeaningfulCodesAreNeverPooled(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		for _, given := range []link.Group{
			{Strategy: link.Random, CodeLength: leastPooledLength - 1}, {Strategy: link.Hash, CodeLength: 9}, {Strategy: link.Counter, CodeLength: 8},
		} {
			given.Name = string(given.Strategy)
			if codes := f.crowdIn(must(f.CreateGroup(f.ctx, given, ""))); len(codes) > 0 {
				t.Errorf("%s codes of %d characters were claimed ahead", given.Strategy, given.CodeLength)
			}
		}
	})
}
