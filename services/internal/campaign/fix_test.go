package campaign

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/link"
)

func TestFindIsWrittenAsPeopleReadAURL(t *testing.T) {
	const shop = "https://xn--bcher-kva.example"
	for _, c := range []struct{ url, find, replace, want string }{
		{shop + "/a?u=1", "bücher.example", "books.example", "https://books.example/a?u=1"},
		{shop + ":8443/A%2Bb", "https://Bücher.Example:8443/A", "https://bücher.example/B", shop + "/B%2Bb"},
		{shop + "/b%C3%BCcher", "bücher", "böcher", "https://xn--bcher-jua.example/b%C3%B6cher"},
		{shop + "/a", "xn--bcher-kva", "books", "https://books.example/a"},
		{"https://ann@xn--fsqu00a.cn/%E6%97%A7", "例子.cn/旧", "例子.cn/新", "https://ann@xn--fsqu00a.cn/%E6%96%B0"},
		{"https://XN--BCHER-KVA.example/%e6%97%a7%20a/%E6%97%A7%20a/%e4%b8%ad", "旧 a", "b", "https://XN--BCHER-KVA.example/b/b/%e4%b8%ad"},
		{"https://a.com/old%20page", "old page", "new", "https://a.com/new"},
		{shop + "/b%C3%BCcher", "/bÜcher/", "/x", ""},
		{"https://a.com/b%C3%BCcher", "Bücher", "x", ""},
		{"https://a.com/a%2Fb", "a/b", "x", ""},
	} {
		r, before := Replacement{Find: c.find, Replace: c.replace}, link.Settings{URL: c.url}
		after, matched, err := r.Apply(link.Policy{}, before)
		if err != nil || matched != (c.want != "") || matched && after.URL != c.want {
			t.Errorf("%q in %s gave %s (%v, %v), want %q", c.find, c.url, after.URL, matched, err, c.want)
		}
		if back, ok := r.Undo(before, after); !ok || back.URL != c.url {
			t.Errorf("undoing %q in %s gave %s, %v", c.find, c.url, back.URL, ok)
		}
	}
}

func TestUndoNeedsNoSchemeToBeAllowedStill(t *testing.T) {
	r := Replacement{Find: "https://a.com/", Replace: "shopapp://"}
	if back, ok := r.Undo(link.Settings{URL: "https://a.com/item"}, link.Settings{URL: "shopapp://item"}); !ok || back.URL != "https://a.com/item" {
		t.Errorf("undo gave %s, %v", back.URL, ok)
	}
}

func TestUndoRestoresEveryByteUnlessEdited(t *testing.T) {
	piece := rapid.StringMatching(`(a|ab|%41|/|中| ){0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		r := Replacement{Find: piece.Draw(t, "find") + "a", Replace: piece.Draw(t, "replace")}
		before := link.Settings{URL: "https://x.io/p" + piece.Draw(t, "url"), Variants: []link.Variant{{URL: "https://x.io/p" + piece.Draw(t, "variant"), Weight: 1}}}
		if err := (link.Policy{}).Clean(&before); err != nil {
			t.Fatal(err)
		}
		after, _, err := r.Apply(link.Policy{}, before)
		if err != nil {
			t.Fatal(err)
		}
		after.Title = "edited"
		if back, ok := r.Undo(before, after); !ok || !slices.Equal(destinations(back), destinations(before)) || back.Title != "edited" {
			t.Fatalf("undo gave %+v, %v", back, ok)
		}
		after.Variants[0].URL += "x"
		if _, ok := r.Undo(before, after); ok {
			t.Fatal("undo would lose a later edit")
		}
	})
}
