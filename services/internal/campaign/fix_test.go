package campaign

import (
	"slices"
	"strings"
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
		{"https://example.com/%E6%98%A5%E8%8A%82/item98", "98", "88", "https://example.com/%E6%98%A5%E8%8A%82/item88"},
		{"https://a.com/%E6%98%A5%E8%8A%82", "%E6%98%A5", "x", "https://a.com/x%E8%8A%82"},
		{"https://a.com/%E6%98%A5", "%98", "%88", ""},
		{"https://a.com/%E6%98%A5", "/%E6", "/%E7", ""},
		{"https://a.com/%E6%98%A5%E8%8A%82", "5节", "x", ""},
		{"https://a.com/a%20b?y=2025", "20", "30", "https://a.com/a%20b?y=3025"},
		{"https://a.com/a%202020", "2020", "x", "https://a.com/a%20x"},
		{"https://a.com/a%2Fb", "%2F", "/", "https://a.com/a/b"},
		{"https://a.com/a%2Fb", "a%", "x%", ""},
		{"https://a.com/?to=%252F%25E6%2598%25A5&n=98", "98", "88", "https://a.com/?to=%252F%25E6%2598%25A5&n=88"},
		{"https://a.com/?gbk=%B4%BA%BD%DA", "%BA", "%BB", ""},
		{"https://a.com/cafe%CC%81/cafe", "cafe", "bar", "https://a.com/cafe%CC%81/bar"},
		{"https://a.com/100%/x", "100%", "all", "https://a.com/all/x"},
		{shop + "/cher", "cher", "x", shop + "/x"},
		{shop + "/a-b", "-", "_", shop + "/a_b"},
		{shop + "/%E6%97%A7", "kva.example/旧", "x", ""},
		{shop + "/a", ".example", ".test", "https://xn--bcher-kva.test/a"},
		{"https://a.com/?to=https%3A%2F%2Fxn--bcher-kva.example", "kva", "x", ""},
	} {
		r, before := Replacement{Find: c.find, Replace: c.replace}, link.Settings{URL: c.url}
		after, matched, err := r.Apply(link.Policy{}, before)
		if err != nil || matched != (c.want != "") || matched && after.URL != c.want {
			t.Errorf("%q in %s gave %s (%v, %v), want %q", c.find, c.url, after.URL, matched, err, c.want)
		}
		if back, ok := Undo(before, after, after); !ok || back.URL != c.url {
			t.Errorf("undoing %q in %s gave %s, %v", c.find, c.url, back.URL, ok)
		}
	}
}

func TestUndoNeedsNoSchemeToBeAllowedStill(t *testing.T) {
	fixed := link.Settings{URL: "shopapp://item"}
	if back, ok := Undo(link.Settings{URL: "https://a.com/item"}, fixed, fixed); !ok || back.URL != "https://a.com/item" {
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
		fixed := after.Clone()
		after.Title = "edited"
		if back, ok := Undo(before, fixed, after); !ok || !slices.Equal(destinations(back), destinations(before)) || back.Title != "edited" {
			t.Fatalf("undo gave %+v, %v", back, ok)
		}
		after.Variants[0].URL += "x"
		if _, ok := Undo(before, fixed, after); ok {
			t.Fatal("undo would lose a later edit")
		}
	})
}

func TestReadableURLs(t *testing.T) {
	for stored, want := range map[string]string{
		"https://xn--bcher-kva.example/%E6%98%A5%e8%8a%82?a=%2B%20": "https://bücher.example/春节?a=%2B%20",
		"https://a.com/%B4%BA%BD%DA/%E2%80%AE%E3%80%80/100%":        "https://a.com/%B4%BA%BD%DA/%E2%80%AE%E3%80%80/100%",
		"https://a.com/?to=%25E6%2598%25A5":                         "https://a.com/?to=%25E6%2598%25A5",
	} {
		if got := Readable(stored); got != want {
			t.Errorf("%s reads %s, want %s", stored, got, want)
		}
	}
}

func TestAFixDoesWhatItWouldToTheReadableURL(t *testing.T) {
	text := rapid.StringMatching(`[春节é98EA5]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		path, r := text.Draw(t, "path"), Replacement{Find: rapid.StringMatching(`[春节é98EA5]{1,2}`).Draw(t, "find"), Replace: text.Draw(t, "replace")}
		after, _, err := r.Apply(link.Policy{}, link.Settings{URL: "https://x.io/" + string(link.AppendEscaped(nil, path))})
		if want := "https://x.io/" + strings.ReplaceAll(path, r.Find, r.Replace); err != nil || Readable(after.URL) != want {
			t.Fatalf("got %s, %v; want %s", Readable(after.URL), err, want)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("https://xn--bcher-kva.example/%E6%98%A5%25%2598%", "98")
	f.Fuzz(func(t *testing.T, url, find string) {
		Readable(url)
		r := Replacement{Find: find}
		if r.Check() != nil || len(url) > link.MaxURLBytes {
			return
		}
		if kept := r.split(url); r.Needle() != "" && strings.Join(kept, r.Needle()) != url {
			t.Fatalf("%q around %q does not give %q", kept, find, url)
		}
	})
}
