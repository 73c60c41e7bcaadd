package redirect

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
)

// request does to the cache what a redirect does, and reports a hit.
func request(c *cache, code string, at time.Duration, urlBytes int) bool {
	key := link.Key{DomainID: 1, Code: code}
	if e := c.get(key, key.Hash()); e != nil {
		e.heat.add(momentOf(at).half, 1)
		return true
	}
	e := newEntry(key, &link.Link{Settings: link.Settings{URL: strings.Repeat("u", urlBytes)}}, changelog.Stamp{})
	c.offer(e, key.Hash(), momentOf(at))
	return false
}

func hits(c *cache, prefix string, n int, at time.Duration) (count int) {
	for i := range n {
		if request(c, fmt.Sprint(prefix, i), at, 60) {
			count++
		}
	}
	return count
}

func TestAScanOfColdLinksEvictsNoHotOne(t *testing.T) {
	c := newCache(256 << 10) // about a thousand links
	for range 10 {
		hits(c, "hot", 500, 0)
	}
	hits(c, "cold", 100_000, time.Second)
	if got := hits(c, "hot", 500, 2*time.Second); got != 500 {
		t.Errorf("%d of 500 hot links are left", got)
	}
	if top := c.hottest(3, momentOf(2*time.Second)); len(top) != 3 || !strings.HasPrefix(top[2].Key.Code, "hot") || top[0].Requests != 11 {
		t.Errorf("the hottest are %+v", top)
	}
}

func TestLinksThatTurnHotReplaceThoseThatCooled(t *testing.T) {
	c := newCache(256 << 10)
	for range 50 {
		hits(c, "yesterday", 2000, 0)
	}
	later := 2 * windowHalf
	for range 3 {
		hits(c, "today", 500, later)
	}
	if got := hits(c, "today", 500, later); got < 490 {
		t.Errorf("%d of 500 newly hot links are cached", got)
	}
}

func TestTheCacheStaysWithinItsBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, budget := range []int{0, 5000, 3 << 20} {
		c := newCache(budget)
		for i := range 20_000 {
			request(c, fmt.Sprint(random.IntN(3000)), time.Duration(i)*10*time.Millisecond, 1+random.IntN(link.MaxURLBytes))
		}
		counted := 0
		for i := range c.stripes {
			for _, e := range c.stripes[i].entries {
				counted += int(e.size)
			}
		}
		if _, bytes := c.size(); bytes != counted || bytes > budget || bytes < budget-64<<10 {
			t.Errorf("a cache of %d bytes says that it holds %d, and holds %d", budget, bytes, counted)
		}
	}
}

func TestAnEntryKeepsAllThatARedirectNeeds(t *testing.T) {
	l := link.Link{ID: 7, GroupID: 3, Life: link.Binned, Blocked: true, Settings: link.Settings{
		URL: "https://example.com/", ForwardQuery: true, RedirectStatus: 307, Disabled: true, StartsAt: 1, ExpiresAt: 2, FallbackURL: "f",
		MaxClicks: 3, PasswordHash: "h", Rules: []link.Rule{{When: link.Condition{OS: []string{"ios"}}, URL: "a&b"}}, Variants: []link.Variant{{URL: "v", Weight: 1}},
	}}
	stamp := changelog.Stamp{Shard: 5, Epoch: 1 << 62, Position: 9}
	e, err := decode(link.Key{DomainID: 1, Code: "c"}, newEntry(link.Key{}, &l, stamp).encode())
	if err != nil {
		t.Fatal(err)
	}
	got := *e.options
	got.ID, got.GroupID, got.URL = e.linkID, e.groupID, e.url
	if !reflect.DeepEqual(got, l) || e.stamp != stamp {
		t.Errorf("got %+v with %+v", got, e.stamp)
	}
}

func FuzzDecodeEntry(f *testing.F) {
	f.Add(newEntry(link.Key{}, &link.Link{ID: 1, Settings: link.Settings{URL: "https://example.com/", MaxClicks: 1}}, changelog.Stamp{Epoch: 5}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		key := link.Key{DomainID: 1, Code: "code"}
		if e, err := decode(key, data); err == nil && (e.key != key || !strings.Contains(string(data), e.url)) {
			t.Errorf("decoded %+v and %q", e.key, e.url)
		}
	})
}
