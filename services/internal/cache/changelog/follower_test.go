package changelog

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// bench drives a follower by hand, on one shard, so that tests choose the order
// of events.
type bench struct {
	*testing.T
	*Follower
	filterBuilder *filterBuilder
}

func newBench(t *testing.T, s *store.Store, dir string) bench {
	f := New(Config{Store: s, Dir: dir, Log: slog.New(slog.DiscardHandler)})
	b := bench{t, f, &filterBuilder{Follower: f}}
	b.catchUp()
	return b
}

func onOneShard(t *testing.T, test func(*testing.T, *store.Store)) {
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		cfg.Shards = 1
		test(t, storetest.Open(t, cfg))
	})
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) catchUp() { b.must(b.CatchUp(b.Context(), 0, b.Now())) }
func (b bench) refresh() { b.filterBuilder.refresh(b.Context()) }

func (b bench) write(fn func(store.DB) error) { b.must(b.cfg.Store.Shard(0).Tx(b.Context(), fn)) }

func (b bench) addRoutes(keys ...link.Key) {
	var hashes []uint64
	for _, key := range keys {
		hashes = append(hashes, key.Hash())
	}
	b.write(func(tx store.DB) error { return linkdb.LogRoutes(b.Context(), tx, hashes) })
}

func (b bench) edit(subjects ...uint64) {
	b.write(func(tx store.DB) error { return linkdb.LogEdits(b.Context(), tx, subjects) })
}

func (b bench) want(key link.Key, want Verdict) {
	b.Helper()
	if got := b.Check(key, key.Hash()); got != want {
		b.Errorf("the verdict on %q is %d, want %d", key.Code, got, want)
	}
}

func key(code any) link.Key { return link.Key{DomainID: 1, Code: fmt.Sprint(code)} }

func TestAFilterThatIsLoadingOrBehindDeniesNothing(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, "")
		b.want(key("a"), Unknown)
		built, err := b.filterBuilder.build(t.Context(), b.shards[0].routes.head)
		b.must(err)
		// A route is added and caught up with between the build and the swap.
		b.addRoutes(key("a"))
		b.catchUp()
		b.shards[0].routes.filter = built
		b.want(key("a"), Unknown)
		b.catchUp()
		b.want(key("a"), Probable)
		b.want(key("b"), Filtered)
	})
}

func TestANegativeEntryNeverHidesALaterRoute(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, "")
		a := key("a")
		b.addRoutes(a) // as if it were a false positive
		b.catchUp()
		b.refresh()
		b.Watch(a, a.Hash())()
		b.want(a, KnownAbsent)
		if b.Check(key("same hash"), a.Hash()) != Probable {
			t.Error("a negative entry denied another key with the same hash")
		}
		late := b.Watch(a, a.Hash())
		b.addRoutes(a)
		b.catchUp()
		b.want(a, Probable)
		late()
		b.want(a, Probable)
	})
}

func TestTheFilterGrowsWithTheRoutes(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, "")
		b.shards[0].routes.filter = newFilter(b.shards[0].routes.head.Epoch, 100)
		var keys []link.Key
		for i := range 5000 {
			keys = append(keys, key(i))
		}
		b.addRoutes(keys...)
		b.catchUp()
		b.want(key("made up"), Probable) // it is saturated
		b.refresh()
		for i, k := range keys {
			b.want(k, Probable)
			b.want(key(-1-i), Filtered)
		}
	})
}

func TestSnapshotsAreUsedOnlyWhenWholeAndOfThisEpoch(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		dir := t.TempDir()
		b := newBench(t, s, dir)
		b.addRoutes(key("a"))
		b.catchUp()
		b.refresh()
		b.addRoutes(key("b"))
		restart := func(wantSnapshot bool) {
			t.Helper()
			b = newBench(t, s, dir)
			if used := (&filterBuilder{Follower: b.Follower}).fromDisk(b.shards[0].routes.head) != nil; used != wantSnapshot {
				t.Errorf("the snapshot was used: %v", used)
			}
			b.refresh()
			b.want(key("a"), Probable)
			b.want(key("b"), Probable)
			b.want(key("c"), Filtered)
		}
		restart(true)
		data, err := os.ReadFile(snapshotPath(dir, 0))
		b.must(err)
		clear(data[100 : len(data)-100])
		b.must(os.WriteFile(snapshotPath(dir, 0), data, 0o600))
		restart(false)
		_, err = s.Shard(0).Exec(t.Context(), "UPDATE $.log_heads SET epoch = ?", store.NewEpoch())
		b.must(err)
		restart(false)
	})
}

func TestOnlyCopiesThatReflectEveryKnownEditAreAdmitted(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, "")
		one, other, group := key("one").Hash(), key("other").Hash(), link.GroupHash(1)
		want := func(stamp Stamp, hash uint64, admitted bool) {
			t.Helper()
			if b.Admits(stamp, hash, group) != admitted {
				t.Errorf("%+v admitted: %v", stamp, !admitted)
			}
		}
		first := b.Stamp(0)
		b.edit(one)
		b.catchUp()
		want(first, one, false)
		want(first, other, true)
		second := b.Stamp(0)
		want(second, one, true)

		b = newBench(t, s, "") // a new node replays the log
		want(first, one, false)
		want(first, other, true)

		b.edit(group)
		b.catchUp()
		want(second, other, false)

		third := b.Stamp(0)
		b.edit(one, one)
		_, err := s.Shard(0).Exec(t.Context(), "DELETE FROM $.edit_log WHERE position <= ?", third.Position+1)
		b.must(err)
		b.catchUp() // it has fallen behind the trimmed log
		want(third, other, false)

		fourth := b.Stamp(0)
		want(fourth, other, true)
		_, err = s.Shard(0).Exec(t.Context(), "UPDATE $.log_heads SET epoch = ?", store.NewEpoch())
		b.must(err)
		b.catchUp()
		want(fourth, other, false)
		want(Stamp{Shard: 9}, other, false)
	})
}

func TestACatchUpDoesNotQueueBehindSlowQueries(t *testing.T) {
	onOneShard(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, "")
		// Snapshots are nested until the pool has no connection left.
		var hog func()
		hog = func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			giveUp := time.AfterFunc(time.Second, cancel)
			if s.Shard(0).Snapshot(ctx, func(store.DB) error { giveUp.Stop(); hog(); return nil }) != nil {
				b.catchUp()
			}
		}
		hog()
	})
}
