package linkdb

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func codesOf(t *testing.T, s *store.Store, workspace int64, filter Filter) (codes []string) {
	t.Helper()
	links, err := List(t.Context(), Scope{WorkspaceID: workspace, Shards: s.Shards()}, filter, Page{Limit: 100})
	check(t, err)
	for _, l := range slices.Backward(links) {
		codes = append(codes, l.Code)
	}
	return codes
}

func TestSearchFindsWhatPeopleRead(t *testing.T) {
	const plain = "https://example.com/"
	links := []link.Link{
		{Code: "title", Settings: link.Settings{URL: plain, Title: "École Straße ΟΔΟΣ"}},
		{Code: "path", Settings: link.Settings{URL: plain + "%C3%89cole"}},
		{Code: "ascii", Settings: link.Settings{URL: plain + "ECOLE?c=spring+sale&p=+8613800000001"}},
		{Code: "host", Settings: link.Settings{URL: "https://xn--fsqu00a.xn--fiqs8s/a"}},
		{Code: "rule", Settings: link.Settings{URL: plain, Rules: []link.Rule{{URL: "https://apps.example/IOS"}}}},
		{Code: "split", Settings: link.Settings{URL: plain, Variants: []link.Variant{{URL: plain + "%E6%98%A5%E8%8A%82", Weight: 1}}}},
		{Code: "fall", Settings: link.Settings{URL: plain, FallbackURL: "https://xn--fsqu00a.xn--fiqs8s/over"}},
		{Code: "phone", Settings: link.Settings{URL: plain + "?p=%2B8613800000002&m=ann%40x.org"}},
		{Code: "nest", Settings: link.Settings{URL: plain + "?to=https%3A%2F%2Fx.org%2F%3Fp%3D%252B8613800000003"}},
		{Code: "gbk", Settings: link.Settings{URL: plain + "?n=%B4%BA%00z"}},
		{Code: "Ärger", Settings: link.Settings{URL: plain, Tags: []string{"tagged"}}},
	}
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var rows []New
		for i, l := range links {
			l.ID, l.GroupID, l.WorkspaceID, l.Key = int64(i+1), 1, 1, link.Key{DomainID: 1, Code: l.Code}
			rows = append(rows, New{Link: &l})
		}
		check(t, s.Shard(0).Tx(t.Context(), func(tx store.DB) error { return Insert(t.Context(), tx, rows) }))
		schools := []string{"title", "path", "ascii"}
		for text, want := range map[string][]string{
			"école": schools, "ÉCOLE": schools, "e\u0301cole": schools, "ecole": schools, "ＥＣＯＬＥ": schools, "%C3%A9cole": schools,
			"STRASSE": {"title"}, "οδός": {"title"}, "ärger": {"Ärger"},
			"例子.中国": {"host", "fall"}, "例子。中国": {"host", "fall"}, "例子": {"host", "fall"}, "xn--fsqu": {"host", "fall"},
			"https://例子.中国/over": {"fall"}, "apps.example/ios": {"rule"}, "春节": {"split"}, "%e6%98%a5": {"split"},
			"+8613800000002": {"phone"}, "%2B8613800000002": {"phone"}, "ann@x.org": {"phone"}, "+8613800000003": {"nest"},
			"+86138": {"ascii", "phone", "nest"}, "spring sale": {"ascii"}, "%B4%BA%00Z": {"gbk"}, "%C3%8": {"path"},
			// Neither the inside of an escape, nor a stored link's JSON, nor a pattern.
			"98": nil, "2b86": nil, "weight": nil, "tagged": nil, "e_ole": nil, "\u0301": nil,
		} {
			if got := codesOf(t, s, 1, Filter{Text: text}); !slices.Equal(got, want) {
				t.Errorf("%q found %v, want %v", text, got, want)
			}
		}

		edit := []Change{{Before: *rows[0].Link, After: *rows[0].Link}}
		edit[0].After.Title = "Lycée"
		check(t, s.Shard(0).Tx(t.Context(), func(tx store.DB) error { return Save(t.Context(), tx, edit, Cause{}) }))
		if got := fmt.Sprint(codesOf(t, s, 1, Filter{Text: "LYCÉE"}), codesOf(t, s, 1, Filter{Text: "école"})); got != "[title] [path ascii]" {
			t.Errorf("after an edit the searches found %s", got)
		}
	})
}

func TestBlockedLinksOfAllWorkspacesAreListed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		links := make([]link.Link, 6)
		change := func(i int, at int64, edit func(*link.Link)) {
			changes := []Change{{links[i], links[i]}}
			edit(&changes[0].After)
			check(t, s.Shard(i%2).Tx(t.Context(), func(tx store.DB) error { return Save(t.Context(), tx, changes, Cause{At: at, By: 7}) }))
			links[i] = changes[0].After
		}
		for i := range links {
			id := int64(i + 1)
			links[i] = link.Link{ID: id, GroupID: id, WorkspaceID: id, Key: link.Key{DomainID: 1, Code: fmt.Sprint(id)}, Blocked: i == 5, UpdatedAt: 1}
			check(t, s.Shard(i%2).Tx(t.Context(), func(tx store.DB) error { return Insert(t.Context(), tx, []New{{Link: &links[i]}}) }))
			change(i, 100-id, func(l *link.Link) { l.Blocked = true })
		}
		change(0, 200, func(l *link.Link) { l.Life = link.Binned })
		change(1, 200, func(l *link.Link) { l.Blocked = false })
		change(2, 200, func(l *link.Link) { l.Life = link.Purged })
		var got []string
		for after := (Cursor{}); len(got) < 10; {
			page, err := Blocked(t.Context(), s, after, 1)
			if check(t, err); len(page) == 0 {
				break
			}
			got, after = append(got, fmt.Sprint(page[0].WorkspaceID, page[0].BlockedAt, page[0].BlockedBy)), Cursor{page[0].BlockedAt, page[0].ID}
		}
		if want := []string{"1 99 7", "4 96 7", "5 95 7", "6 1 0"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
