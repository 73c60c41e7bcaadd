package creator

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// till has a link in each of two shards.
type till struct {
	fixture
	*ledger.Ledger
	actor   account.Actor
	sources [2]conversion.Source
}

func openTill(t *testing.T, s *store.Store) till {
	f := start(t, s, nil)
	shop := till{fixture: f, Ledger: ledger.New(s, f.cfg.Directory, f.cfg.Guard), actor: must(f.authenticate(f.ctx)).Actor}
	for i := range shop.sources {
		group := must(f.CreateGroup(f.ctx, link.Group{Name: fmt.Sprint("Shop ", i)}, ""))
		draft := to(i)
		draft.GroupID = group.ID
		shop.sources[group.Shard] = conversion.Source{GroupID: group.ID, LinkID: f.create(draft)[0].Link.ID}
	}
	return shop
}

func (s till) order(shard int, id any, fen int64) conversion.Conversion {
	return conversion.Conversion{Source: s.sources[shard], ExternalID: fmt.Sprint(id), Amount: money.Amount{Currency: "CNY", Minor: fen}}
}

func (s till) record(orders ...conversion.Conversion) []conversion.Result {
	return must(s.RecordAll(s.ctx, s.actor, orders))
}

func (s till) want(when, want string) {
	s.Helper()
	var all conversion.Totals
	for _, shard := range s.cfg.Store.Shards() {
		for _, some := range must(conversiondb.ByBucket(s.ctx, shard, conversiondb.Filter{Scope: clickdb.Scope{WorkspaceID: s.actor.WorkspaceID}, Span: clickdb.AllTime()})) {
			all.Add(some)
		}
	}
	if got := fmt.Sprint(all.Conversions, " for ", all.Revenue); got != want {
		s.Errorf("%s: %s; want %s", when, got, want)
	}
}

func TestAnOrderCountsOnceInItsWorkspace(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		shop := openTill(t, s)
		var racers sync.WaitGroup
		var firsts atomic.Int64
		for racer := range 6 {
			racers.Go(func() {
				var orders []conversion.Conversion
				for n := range 600 { // more than a batch, and the last hundred twice
					orders = append(orders, shop.order((racer+n)%2, (n+racer*70)%500, 1))
				}
				for _, result := range shop.record(orders...) {
					if !result.Repeat {
						firsts.Add(1)
					}
				}
			})
		}
		racers.Wait()
		shop.want("after a race", "500 for 5.00 CNY")
		if firsts.Load() != 500 {
			t.Errorf("%d were answered as new", firsts.Load())
		}
		seen := map[string]bool{}
		for q := (ledger.Query{Limit: 130}); ; {
			page := must(shop.List(shop.ctx, shop.actor, q))
			for _, c := range page.Items {
				seen[c.ExternalID] = true
			}
			if q.Cursor = page.Next; q.Cursor == "" {
				break
			}
		}
		if len(seen) != 500 {
			t.Errorf("the pages list %d", len(seen))
		}
	})
}

func TestALateRepeatUndoesNoRefund(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		shop := openTill(t, s)
		id := shop.record(shop.order(0, "A", 5000))[0].ID
		// Corrections go either way, and 38.00 is lowered twice.
		for _, fen := range []int64{3800, 3000, 6000, 3800, 2000} {
			must(0, shop.Delete(shop.ctx, shop.actor, id))
			shop.record(shop.order(0, "A", fen))
			shop.want("after a correction", fmt.Sprintf("1 for %d.00 CNY", fen/100))
		}
		must(0, shop.Delete(shop.ctx, shop.actor, id))
		bare := conversion.Conversion{Source: shop.sources[0], ExternalID: "A"}
		for _, late := range []conversion.Conversion{shop.order(0, "A", 5000), shop.order(1, "A", 3800), bare} {
			if got := shop.record(late)[0]; !got.Repeat || !got.Deleted || got.ID != id {
				t.Errorf("a late repeat with %q: %+v", late.Amount, got)
			}
		}
		shop.want("after the last refund", "0 for ")
	})
}

func TestAnOrderThroughCrashRefundAndDeletion(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		shop := openTill(t, s)
		id := shop.record(shop.order(0, "A", 5990))[0].ID

		must(s.Shard(0).Exec(shop.ctx, "DELETE FROM $.conversions"))
		must(s.Control().Exec(shop.ctx, "UPDATE $.conversion_claims SET link_id = 0")) // as if a restore lacked the link
		if _, err := shop.RecordAll(shop.ctx, shop.actor, []conversion.Conversion{shop.order(0, "A", 5990)}); !problem.Is(err, problem.Unavailable) {
			t.Errorf("a claim for a lost link: %v", err)
		}
		shop.record(shop.order(0, "A", 5990))

		must(s.Shard(0).Exec(shop.ctx, "DELETE FROM $.conversions")) // as if the process died after the claim
		if got := shop.record(shop.order(1, "A", 5990))[0]; got.Repeat || got.Source != shop.sources[0] {
			t.Errorf("the retry of a bare claim: %+v", got)
		}
		shop.want("after the retry", "1 for 59.90 CNY")

		must(0, shop.Delete(shop.ctx, shop.actor, id))
		if got := shop.record(shop.order(1, "A", 5990))[0]; !got.Repeat || !got.Deleted {
			t.Errorf("a late repeat of a refunded order: %+v", got)
		}
		shop.want("after the refund", "0 for ")
		shop.record(shop.order(0, "A", 1000), shop.order(0, "B", 1))
		shop.want("after a part refund", "2 for 10.01 CNY")

		must(0, shop.DeleteGroup(shop.ctx, shop.sources[0].GroupID))
		shop.want("after the group's deletion", "0 for ")
		shop.record(shop.order(1, "A", 7))
		shop.want("with the order in another group", "1 for 0.07 CNY")
		must(groupdb.Clear(shop.ctx, s.Shard(0), shop.sources[0].GroupID, time.Now().Add(time.Minute)))
		must(0, groupdb.Finish(shop.ctx, s.Control(), shop.sources[0].GroupID))
		var claims []string
		if must(0, s.Control().Select(shop.ctx, &claims, "SELECT id FROM $.conversion_claims")); len(claims) != 1 || claims[0] != id {
			t.Errorf("the claims left are %v", claims)
		}
	})
}
