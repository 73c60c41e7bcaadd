package link

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever a template puts into a destination can be found as it was typed.
func FuzzSearchFindsAnEscapedValue(f *testing.F) {
	for _, seed := range []string{"+8613800000002", "École", "春 节", "100%", "%2541", "a&b=c", "ß", "%E6%98", "%ff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if read := unescape(value); utf8.ValidString(value) && !utf8.ValidString(read) {
			t.Fatalf("%q was read as %q", value, read)
		}
		if CheckText("q", value, 200) != nil || Fold(value) == "" || strings.ContainsRune(value, utf8.RuneError) || unescape(value) != unescapeOnce(value) {
			return
		}
		l := Link{Settings: Settings{URL: "https://example.com/?v_" + url.PathEscape(value)}}
		text := Fold(l.URL)
		if stored := l.SearchText(); stored != "" {
			text = stored
		}
		if !slices.ContainsFunc(SearchTerms(value), func(term string) bool { return strings.Contains(text, term) }) {
			t.Errorf("%q is not found in %q", value, text)
		}
	})
}
