package link

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/hopline/hopline/services/internal/problem"
)

type someHosts struct{}

func (someHosts) IsOwn(host, _ string) bool  { return host == "go.example" }
func (someHosts) IsBlocked(host string) bool { return host == "xn--bse-sna.example" }

var testPolicy = Policy{Schemes: []string{"shopapp", "javascript"}, Hosts: someHosts{}}

func TestCleanURLChangesOnlyWhatAHeaderCannotHold(t *testing.T) {
	longest := "https://example.com/" + strings.Repeat("a", MaxURLBytes-20)
	for given, want := range map[string]string{
		"https://files.example.com/c%2B%2B/a.png?to=a%2Bb%40example.com": "",
		"https://example.com/find?x+42&q=a+b":                            "",
		"HTTPS://Example.COM:443/a/../b/%zz?#":                           "",
		"http://user:p%40ss@[::1]:8080":                                  "",
		"shopapp://item/open?id=42":                                      "",
		longest:                                                          "",
		"https://bücher.example/a":                                       "https://xn--bcher-kva.example/a",
		"https://ü@BÜCHER.example:0443?ü":                                "https://%C3%BC@xn--bcher-kva.example:0443?%C3%BC",
		"https://faß.example/":                                           "https://xn--fa-hia.example/",
		"https://example.com/文档/a%20b.pdf?q=中":                           "https://example.com/%E6%96%87%E6%A1%A3/a%20b.pdf?q=%E4%B8%AD",
		" \u3000https://example.com/a b\r\n":                             "https://example.com/a%20b",
	} {
		if want == "" {
			want = given
		}
		if got, err := testPolicy.CleanURL("url", given); got != want || err != nil {
			t.Errorf("CleanURL(%.60q) = %.60q, %v; want %.60q", given, got, err, want)
		}
	}
}

func TestCleanURLNamesTheCause(t *testing.T) {
	for given, want := range map[string]string{
		"":                              "missing_url",
		"example.com/sale":              "missing_scheme",
		"example.com:8080/sale":         "missing_scheme",
		"//example.com":                 "missing_scheme",
		"weixin://dl/business":          "scheme_not_allowed",
		"JavaScript:alert(1)":           "scheme_not_allowed",
		"data:text/html,x":              "scheme_not_allowed",
		"https:example.com":             "invalid_url",
		"https://https://example.com/":  "invalid_url",
		"http://HTTPS//example.com/":    "invalid_url",
		"https:///example.com":          "invalid_url",
		"https://a.example\\@b.example": "invalid_url",
		"https://example.com:99999":     "invalid_url",
		"https://example.com/a\r\nX: y": "invalid_url",
		"https://example.com/\x00":      "invalid_url",
		"https://example.com/\xff":      "invalid_url",
		"https://GO.example./x":         "own_domain",
		"https://x@%67o.example:8443/x": "own_domain",
		"https://ｇｏ。example/x":          "own_domain",
		"https://böse.example/":         "blocked_host",
		"https://example.com/" + strings.Repeat("a", MaxURLBytes-19): "url_too_long",
		"https://example.com/" + strings.Repeat("中", 1000):           "url_too_long",
	} {
		got, err := testPolicy.CleanURL("url", given)
		if err == nil || problem.From(err).Code != want || problem.From(err).Field != "url" {
			t.Errorf("CleanURL(%.60q) = %.60q, %v; want %s", given, got, err, want)
		}
	}
}

func TestAppendWithQuery(t *testing.T) {
	for _, c := range [][3]string{
		{"https://e.com/p#faq", "src=sms", "https://e.com/p?src=sms#faq"},
		{"https://e.com/p?a=1", "a=2&b=%2B", "https://e.com/p?a=1&a=2&b=%2B"},
		{"https://e.com/p?", "b", "https://e.com/p?b"},
		{"https://e.com/p?a=what?", "b", "https://e.com/p?a=what?&b"},
		{"https://e.com/#/x?y", "b=中\x7f", "https://e.com/?b=%E4%B8%AD%7F#/x?y"},
		{"https://e.com/p", "", "https://e.com/p"},
	} {
		if got := string(AppendWithQuery(nil, c[0], []byte(c[1]))); got != c[2] {
			t.Errorf("%s with %q gave %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWebPlatformURLs(t *testing.T) {
	corpus := os.Getenv("HOPLINE_CORPUS")
	if corpus == "" {
		t.Skip("HOPLINE_CORPUS is not set, so there are no web-platform-tests cases to read")
	}
	data, err := os.ReadFile(filepath.Join(corpus, "wpt-url", "urltestdata.json"))
	var entries []json.RawMessage
	if err != nil || json.Unmarshal(data, &entries) != nil {
		t.Fatal("cannot read the cases", err)
	}
	refusals := map[string]int{}
	for _, entry := range entries {
		var c struct {
			Input, Href, Protocol string
			Base                  *string
			Failure               bool
		}
		if json.Unmarshal(entry, &c) != nil || c.Base != nil || (!c.Failure && c.Protocol != "http:" && c.Protocol != "https:") {
			continue
		}
		clean, err := Policy{}.CleanURL("url", c.Input)
		switch {
		case err != nil && !c.Failure:
			refusals[problem.From(err).Detail]++
		case err == nil && c.Failure:
			t.Errorf("%q must fail, and gave %q", c.Input, clean)
		case err == nil:
			if parsed, err := whatwg.Parse(clean); err != nil || parsed.Href(false) != c.Href {
				t.Errorf("%q gave %q, which is not %q", c.Input, clean, c.Href)
			}
		}
	}
	t.Log("valid URLs that are refused:", refusals)
}

func FuzzCleanURL(f *testing.F) {
	for _, seed := range []string{"https://bücher.example/文档 a?q=中#f", "http://u:p@0x7f.1:80/", "shopapp://a b", "http://[::1]/", "http://a.b--c./"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		clean, err := testPolicy.CleanURL("url", raw)
		if err != nil {
			return
		}
		if len(clean) > MaxURLBytes || strings.ContainsFunc(clean, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Fatalf("%q cannot stand in a header", clean)
		}
		if again, err := testPolicy.CleanURL("url", clean); again != clean {
			t.Fatalf("%q became %q, and then %q, %v", raw, clean, again, err)
		}
		if !strings.HasPrefix(strings.ToLower(clean), "http") {
			return
		}
		parsed, err := whatwg.Parse(clean)
		if err != nil {
			t.Fatalf("a browser refuses %q: %v", clean, err)
		}
		if host := strings.TrimSuffix(parsed.Hostname(), "."); host == "go.example" || (HostOf(clean) != host && HostOf(clean) != "") {
			t.Fatalf("%q leads to %q, and we read %q", clean, host, HostOf(clean))
		}
	})
}
