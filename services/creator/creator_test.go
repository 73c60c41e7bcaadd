package creator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const adminKey = "a-key-for-the-creator-tests-0123456789"

type fixture struct {
	testing.TB
	*Service
	ctx context.Context
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// start runs a creator as a process of its own would.
func start(tb testing.TB, s *store.Store, now func() time.Time) fixture {
	log := slog.New(slog.DiscardHandler)
	must(0, directory.SetBaseURL(tb.Context(), s, "https://go.example", true))
	dir := must(directory.Open(tb.Context(), s))
	guard := must(auth.New(tb.Context(), auth.Config{Store: s, AdminKey: adminKey, Log: log}))
	follower := changelog.New(changelog.Config{Store: s, Log: log})
	var following sync.WaitGroup
	following.Go(func() { must(0, follower.Run(tb.Context())) })
	tb.Cleanup(func() {
		following.Wait()
		must(0, guard.Close(context.Background()))
	})
	service := must(New(Config{
		Store: s, Directory: dir, Follower: follower, Guard: guard, Limiter: ratelimit.New(ratelimit.Config{Off: true}), Now: now, Log: log,
	}))
	return fixture{tb, service, account.WithCredential(tb.Context(), account.Credential{Token: adminKey})}
}

func to(path any) link.Draft {
	return link.Draft{Settings: link.Settings{URL: fmt.Sprint("https://example.com/", path)}}
}

func (f fixture) create(drafts ...link.Draft) []link.Result {
	return must(f.CreateLinks(f.ctx, link.CreateRequest{Drafts: drafts}))
}

func (f fixture) stored() (n int) {
	for _, shard := range f.cfg.Store.Shards() {
		var some int
		must(0, shard.Get(f.ctx, &some, "SELECT COUNT(*) FROM $.links"))
		n += some
	}
	return n
}

// outcome spells results as letters: new, reused, taken, or another error.
func outcome(results []link.Result) (letters string) {
	for _, r := range results {
		switch {
		case r.Err != nil && r.Err.Code == "code_taken":
			letters += "T"
		case r.Err != nil:
			letters += "E"
		case r.Reused:
			letters += "R"
		default:
			letters += "N"
		}
	}
	return letters
}

func TestCreatorsNeverShareACodeInASmallSpace(t *testing.T) {
	const space = 62 * 62
	for _, strategy := range []link.Strategy{link.Snowflake, link.Random, link.Hash, link.Counter} {
		t.Run(string(strategy), func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, s *store.Store) {
				creators := []fixture{start(t, s, nil), start(t, s, nil)}
				var groups [2]int64
				for i := range groups {
					groups[i] = must(creators[0].CreateGroup(creators[0].ctx, link.Group{Name: "small", Strategy: strategy, CodeLength: 2}, "")).ID
				}
				var mu sync.Mutex
				given, full := map[string]string{}, 0
				var wg sync.WaitGroup
				for worker := range 8 {
					wg.Go(func() {
						// Sizes on both sides of maxShared.
						size := []int{5, 25}[worker/4]
						for n := 0; n < 500; n += size {
							drafts := make([]link.Draft, size)
							for i := range drafts {
								drafts[i] = to(fmt.Sprint(worker, "/", n+i))
								drafts[i].GroupID = groups[worker/2%2]
							}
							results := creators[worker%2].create(drafts...)
							mu.Lock()
							for i, r := range results {
								if r.Err != nil && r.Err.Code == "code_space_full" {
									full++
								} else if r.Err != nil || given[r.Link.Code] != "" {
									t.Errorf("code %q is also that of %q; error %v", r.Link.Code, given[r.Link.Code], r.Err)
								} else {
									given[r.Link.Code] = drafts[i].URL
								}
							}
							mu.Unlock()
						}
					})
				}
				wg.Wait()
				// The counter goes on to longer codes. The others get nearly all.
				if grows := strategy == link.Counter; grows == (full > 0) || len(given) < space*9/10 || (!grows && len(given) > space) {
					t.Errorf("%d links made and %d refused", len(given), full)
				}
				stored := 0
				for _, id := range groups {
					group := must(creators[0].cfg.Directory.Current().Group(t.Context(), id))
					for _, l := range must(linkdb.Scan(t.Context(), s.Shard(group.Shard), id, linkdb.Filter{}, 0, 5000)) {
						owner := must(linkdb.Owners(t.Context(), []linkdb.Place{linkdb.RoutePlace(s, l.Key)}))[0]
						if stored++; given[l.Code] != l.URL || owner != id {
							t.Fatalf("%q leads to %s in group %d, not to %s in %d", l.Code, l.URL, owner, given[l.Code], id)
						}
					}
				}
				if stored != len(given) {
					t.Errorf("%d links are stored and %d were acknowledged", stored, len(given))
				}
			})
		})
	}
}

func TestAClockThatGoesBackBreaksNothing(t *testing.T) {
	var clock atomic.Int64
	clock.Store(time.Now().UnixMilli())
	f := start(t, storetest.Open(t, storetest.SQLite(t)), func() time.Time { return time.UnixMilli(clock.Load()) })
	last := uint64(0)
	for _, step := range []int64{0, -1, -3_600_000, 3_600_001} {
		clock.Add(step)
		for range 3 << sequenceBits {
			id := must(f.codes.snowflake.next(f.ctx))
			if id <= last {
				t.Fatalf("id %d came after %d", id, last)
			}
			last = id
		}
		made := f.create(to(step))[0]
		if got := must(f.GetLink(f.ctx, link.Ref{Code: made.Link.Code})); got.URL != to(step).URL || len(got.Code) != 7 {
			t.Errorf("%q leads to %s", got.Code, got.URL)
		}
	}
}

func TestThePermutationIsOneToOne(t *testing.T) {
	f := start(t, storetest.Open(t, storetest.SQLite(t)), nil)
	for _, space := range []uint64{36, 62, 62 * 62, 36 * 36 * 36} {
		seen := make([]bool, space)
		for n := range space {
			if p := f.codes.permute(n, space); seen[p] {
				t.Fatalf("%d comes twice in a space of %d", p, space)
			} else {
				seen[p] = true
			}
		}
	}
}

func TestOneBatchWithRepeatsAndRefusals(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		named, reuse := to("named"), to("reused")
		named.Code, reuse.Reuse = "promo", true
		other := reuse
		other.Title = "another title"
		drafts := []link.Draft{named, reuse, {}, named, reuse, other, to("reused")}
		first, second := f.create(drafts...), f.create(drafts...)
		if a, b := outcome(first), outcome(second); a != "NNETRNN" || b != "TRETRRN" || f.stored() != 5 {
			t.Errorf("outcomes %s and %s, with %d links stored", a, b, f.stored())
		}
		if code := first[1].Link.Code; first[4].Link.Code != code || second[1].Link.Code != code {
			t.Error("reuse gave different links")
		}
	})
}

func TestEditingDeletingAndExpiryReleaseAReusedLink(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var ahead atomic.Int64
		f := start(t, s, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
		draft := to("x")
		draft.Reuse, draft.ExpiresAt = true, time.Now().Add(time.Hour).UnixMilli()
		current := f.create(draft)[0]
		for _, release := range []func(link.Ref){
			func(ref link.Ref) {
				must(f.UpdateLink(f.ctx, ref, link.Patch{Fields: []string{"url"}, Settings: to("y").Settings}))
			},
			func(ref link.Ref) { must(f.ChangeLink(f.ctx, ref, link.Delete, 0)) },
			func(link.Ref) { ahead.Store(int64(2 * time.Hour)) },
		} {
			before := outcome(f.create(draft))
			release(link.Ref{Code: current.Link.Code})
			next := f.create(draft)
			if before+outcome(next) != "RN" || next[0].Link.Code == current.Link.Code {
				t.Errorf("before %s, after %s", before, outcome(next))
			}
			current = next[0]
		}
	})
}

func TestSimultaneousRepeatsMakeOneLinkEach(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		creators := []fixture{start(t, s, nil), start(t, s, nil)}
		named, reuse := to("named"), to("reused")
		named.Code, reuse.Reuse = "promo", true
		for name, request := range map[string]link.CreateRequest{
			"idempotency key": {Drafts: []link.Draft{to(1), named}, IdempotencyKey: "once"},
			"retry key":       {Drafts: []link.Draft{to(2), to(2)}, RetryKey: link.NewRetryKey(time.Now())},
			"reuse":           {Drafts: []link.Draft{reuse}},
		} {
			before := creators[0].stored()
			answers := make([]string, 12)
			var wg sync.WaitGroup
			for i := range answers {
				wg.Go(func() {
					for _, r := range must(creators[i%2].CreateLinks(creators[0].ctx, request)) {
						answers[i] += fmt.Sprint(r.Link.ShortURL, r.Err)
					}
				})
			}
			wg.Wait()
			if made := creators[0].stored() - before; made != len(request.Drafts) || strings.Join(answers, "") != strings.Repeat(answers[0], len(answers)) {
				t.Errorf("%s: %d links made, answers %q", name, made, answers)
			}
		}
		_, err := creators[0].CreateLinks(creators[0].ctx, link.CreateRequest{Drafts: []link.Draft{to(3)}, IdempotencyKey: "once"})
		if problem.From(err).Code != "idempotency_key_reused" {
			t.Errorf("the same key with another body gave %v", err)
		}
	})
}

func TestOldKeysExpireAndReuseKeysDoNot(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var ahead atomic.Int64
		f := start(t, s, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
		reuse := to(1)
		reuse.Reuse = true
		request := link.CreateRequest{Drafts: []link.Draft{to(1), reuse}, IdempotencyKey: "k"}
		first := must(f.CreateLinks(f.ctx, request))
		for _, step := range []struct {
			hours int
			want  string
			same  bool
		}{{25, "NN", true}, {100, "NR", false}} {
			ahead.Store(int64(step.hours) * int64(time.Hour))
			must(0, f.expireKeys(f.ctx))
			again := must(f.CreateLinks(f.ctx, request))
			if outcome(again) != step.want || (again[0].Link.Code == first[0].Link.Code) != step.same {
				t.Errorf("after %d hours: %s, with code %s after %s", step.hours, outcome(again), again[0].Link.Code, first[0].Link.Code)
			}
		}
	})
}

func TestARouteLeftByACrashIsCompletedOnlyByItsGroup(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		ours := must(f.CreateGroup(f.ctx, link.Group{Name: "ours"}, ""))
		place := linkdb.RoutePlace(s, link.Key{DomainID: link.DefaultDomainID, Code: "half"})
		must(linkdb.ClaimRoutes(f.ctx, []linkdb.Route{{Place: place, GroupID: ours.ID}}))
		if _, err := f.GetLink(f.ctx, link.Ref{Code: "half"}); !problem.Is(err, problem.NotFound) {
			t.Errorf("a route with no link gave %v", err)
		}
		draft := to("x")
		draft.Code = "half"
		got := outcome(f.create(draft))
		draft.GroupID = ours.ID
		got += outcome(f.create(draft))
		must(f.ChangeLink(f.ctx, link.Ref{Code: "half"}, link.Delete, 0))
		must(f.ChangeLink(f.ctx, link.Ref{Code: "half"}, link.Purge, 0))
		if got += outcome(f.create(draft)); got != "TNT" {
			t.Errorf("another group, its own, and its own after a purge got %s", got)
		}
	})
}

func TestBulkCommitsWithItsCallbackOrNotAtAll(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		var seen []string
		failure := errors.New("lost the lease")
		bulk := Bulk{Group: must(f.CreateGroup(f.ctx, link.Group{Name: "job"}, "")), Drafts: []link.Draft{to(1), {}}}
		bulk.Commit = func(_ store.DB, results []link.Result) error {
			seen = append(seen, outcome(results))
			return failure
		}
		if _, err := f.CreateBulk(f.ctx, bulk); !errors.Is(err, failure) || f.stored() != 0 {
			t.Errorf("error %v, with %d links stored", err, f.stored())
		}
		failure = nil
		must(f.CreateBulk(f.ctx, bulk))
		bulk.Drafts = bulk.Drafts[1:]
		must(f.CreateBulk(f.ctx, bulk))
		if got := strings.Join(seen, " "); got != "NE NE E" || f.stored() != 1 {
			t.Errorf("the callback saw %s, and %d links are stored", got, f.stored())
		}
	})
}
