package linkdb

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const testNow = 1000

var testGroups = []link.Group{{ID: 1, WorkspaceID: 1, Shard: 0}, {ID: 2, WorkspaceID: 1, Shard: 1}, {ID: 3, WorkspaceID: 1, Shard: 0}, {ID: 4, WorkspaceID: 2, Shard: 0}}

// blockedHosts blocks the hosts and their subdomains.
type blockedHosts []string

func (b blockedHosts) BlockedHosts() []string { return b }

func (b blockedHosts) IsBlocked(host string) bool {
	return slices.ContainsFunc(b, func(blocked string) bool { return strings.HasSuffix("."+host, "."+blocked) })
}

// randomLinks puts more than probeRows into the first group, with many ties.
func randomLinks(random *rand.Rand) (links []link.Link) {
	for id := range int64(probeRows + 1500) {
		rarely := func() bool { return random.IntN(60) == 0 }
		l := link.Link{ID: id + 1, GroupID: max(1, 4-random.Int64N(14)), DomainID: 1, Code: fmt.Sprint("c", id), Version: 1, CreatedAt: 1 + random.Int64N(300)}
		l.Key, l.URL, l.Clicks = link.Key{DomainID: 1, Code: l.Code}, fmt.Sprint("https://example.com/", id), max(0, random.Int64N(20)-15)
		l.WorkspaceID = testGroups[l.GroupID-1].WorkspaceID
		for _, change := range []func(){
			func() { l.URL = "https://www.bad.example/" }, func() { l.URL = "https://notbad.example/" },
			func() { l.Rules = []link.Rule{{URL: "https://bad.example/"}} }, func() { l.Rules = []link.Rule{{URL: "https://good.example/"}} },
			func() { l.Title = "Spring 100% 春节" }, func() { l.URL += "/SPRING_x" }, func() { l.URL += "/%E6%98%A5" },
			func() { l.Tags = []string{"a<b", "other"} }, func() { l.Disabled = true }, func() { l.Blocked = true },
			func() { l.ExpiresAt = testNow }, func() { l.StartsAt = testNow + 1 }, func() { l.MaxClicks, l.Uses = 2, 2 },
		} {
			if rarely() {
				change()
			}
		}
		links = append(links, l)
	}
	return links
}

func (f Filter) passes(l *link.Link) bool {
	has := func(s, part string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(part)) }
	l.NoteBlockedHost(f.Hosts.IsBlocked)
	state := l.State(testNow)
	return (state == f.State || (f.State == "" && state != link.StateDeleted)) && (f.Tag == "" || slices.Contains(l.Tags, f.Tag)) &&
		(has(l.Code, f.Text) || has(l.Title, f.Text) || has(l.URL, string(link.AppendEscaped(nil, f.Text))) || (l.Rules != nil && has(l.Rules[0].URL, f.Text)))
}

func TestEveryListEqualsASortOfItsMatches(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		links := randomLinks(rand.New(rand.NewPCG(3, 4)))
		for _, group := range testGroups {
			err := s.Shard(group.Shard).Tx(t.Context(), func(tx store.DB) error {
				var rows []New
				var deletions []Change
				for i, l := range links {
					if l.GroupID == group.ID {
						if rows = append(rows, New{Link: &l}); i%7 == 0 {
							links[i].Life = link.Binned
							deletions = append(deletions, Change{l, links[i]})
						}
					}
				}
				return cmp.Or(Insert(t.Context(), tx, rows), Save(t.Context(), tx, deletions, Cause{Action: link.Delete}))
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		filters := []Filter{{}, {Text: "spring"}, {Text: "g_x"}, {Text: "0%"}, {Text: "春"}, {Text: "C12"}, {Text: "example"}, {Tag: "a<b"}, {Tag: "a<b", State: link.StateDeleted}}
		for _, state := range link.States() {
			filters = append(filters, Filter{State: state})
		}
		for _, filter := range filters {
			filter.Now, filter.Hosts = testNow, blockedHosts{"bad.example", "x.test"}
			for _, scope := range []Scope{{WorkspaceID: 1, Shards: s.Shards()}, GroupScope(s, testGroups[0])} {
				checkList(t, scope, links, filter, Page{})
				checkWalk(t, scope, filter, checkList(t, scope, links, filter, Page{ByClicks: true}))
			}
		}
	})
}

func checkWalk(t *testing.T, scope Scope, filter Filter, want int) {
	seen, got := map[int64]bool{}, 0
	for _, shard := range scope.Shards {
		for after, more := (Cursor{}), true; more; more = after != (Cursor{}) {
			links, next, err := Walk(t.Context(), shard, scope, filter, after, want/3+1)
			if err != nil {
				t.Fatal(err)
			}
			for _, l := range links {
				seen[l.ID] = true
			}
			after, got = next, got+len(links)
		}
	}
	if got != want || len(seen) != want {
		t.Errorf("%+v: a walk met %d links %d times, want %d", filter, len(seen), got, want)
	}
}

// checkList returns how many links the list should have.
func checkList(t *testing.T, scope Scope, links []link.Link, filter Filter, page Page) int {
	var want, got []Cursor
	for i := range links {
		if l := &links[i]; l.WorkspaceID == scope.WorkspaceID && (scope.GroupID == 0 || l.GroupID == scope.GroupID) && filter.passes(l) {
			want = append(want, page.CursorOf(&links[i]))
		}
	}
	slices.SortFunc(want, func(a, b Cursor) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(b.ID, a.ID)) })
	for page.Limit = len(want)/6 + 1; len(got) <= len(want); page.After = got[len(got)-1] {
		some, err := List(t.Context(), scope, filter, page)
		if err != nil {
			t.Fatalf("%+v: %v", filter, err)
		}
		if len(some) == 0 {
			break
		}
		for i := range some {
			got = append(got, page.CursorOf(&some[i]))
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%+v, by clicks %v: got %d links, want %d in order", filter, page.ByClicks, len(got), len(want))
	}
	return len(want)
}
