package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const urlLimit = 8192

func urlOfLength(n int) string {
	const start = "https://example.com/?q="
	return start + strings.Repeat("x", n-len(start))
}

func TestDestinationComesBackAsGiven(t *testing.T) {
	cases := map[string]struct{ given, want string }{
		"escaped plus signs":  {given: "https://files.example.com/c%2B%2B/a.png?to=a%2Bb%40example.com"},
		"bare plus signs":     {given: "https://example.com/find?x+42&q=a+b"},
		"what parsers tidy":   {given: "HTTPS://Example.COM:443/a/../b//./%7e%2f?b=2&&a=1&a=%zz#"},
		"no path":             {given: "http://example.com"},
		"a user and brackets": {given: "https://me:p%40ss@example.com/a[1]?f={x}|y#/route?z"},
		"5,000 bytes":         {given: urlOfLength(5000)},
		"at the limit":        {given: urlOfLength(urlLimit)},
		"a Unicode host":      {"https://bücher.example/a", "https://xn--bcher-kva.example/a"},
		"a Unicode path":      {"https://example.com/文档/a%20b.pdf?q=中", "https://example.com/%E6%96%87%E6%A1%A3/a%20b.pdf?q=%E4%B8%AD"},
		"blanks at the ends":  {" https://example.com/a ", "https://example.com/a"},
		"a blank inside":      {"https://example.com/a b", "https://example.com/a%20b"},
	}
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				if c.want == "" {
					c.want = c.given
				}
				api := in.API(t)
				link := api.CreateLink(rig.JSON{"url": c.given})
				if stored := api.Link(link.Code).URL; link.URL != c.want || stored != c.want {
					t.Errorf("the API gives %q and then %q; want %q", link.URL, stored, c.want)
				}
				// In a cluster these come from the database, from Redis and from the local cache.
				for i := range 3 {
					in.Node(i).Open(t, link.Code).WantRedirect(c.want)
				}
			})
		}
	})
}

func TestBadDestinationIsRefusedWithItsCause(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		group := in.API(t).NewGroup()
		for name, c := range map[string]struct{ url, cause string }{
			"nothing":               {"", "url"},
			"no scheme":             {"example.com/sale", "scheme"},
			"an unlisted scheme":    {"shopapp://item/open?id=42", "scheme"},
			"javascript":            {"JavaScript:alert(1)", "scheme"},
			"data":                  {"data:text/html,hello", "scheme"},
			"no host":               {"https:///path", "host"},
			"a line break":          {"https://example.com/a\r\nX-Extra: 1", "control"},
			"a zero byte":           {"https://example.com/a\x00b", "control"},
			"a byte over the limit": {urlOfLength(urlLimit + 1), "8192"},
			"too long once escaped": {"https://example.com/" + strings.Repeat("中", 1000), "8192"},
			"our own domain":        {in.BaseURL + "/abc", "own"},
		} {
			t.Run(name, func(t *testing.T) {
				api, code := in.API(t), rig.Unique("bad")
				api.Post("/api/v1/links", rig.JSON{"url": c.url, "code": code, "group": group}).
					WantProblem(http.StatusUnprocessableEntity, c.cause)
				wantCodes(t, api, "group="+group)
				api.CreateLink(rig.JSON{"url": "https://example.com/", "code": code})
			})
		}
	})
}

func TestOperatorCanAllowAScheme(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		const app = "shopapp://item/open?id=42"
		in.Open(t, api.CreateLink(rig.JSON{"url": app}).Code).WantRedirect(app)
		api.Post("/api/v1/links", rig.JSON{"url": "otherapp://item"}).WantProblem(http.StatusUnprocessableEntity, "scheme")
	}, rig.Flags("--schemes", "shopapp,weixin"), rig.Copies(1))
}

func TestQueryIsForwardedOnlyWhenAskedFor(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		for _, c := range []struct {
			url         string
			forward     bool
			query, want string
		}{
			{"https://example.com/p#faq", true, "?src=sms", "https://example.com/p?src=sms#faq"},
			{"https://example.com/p?a=%2B", true, "?b=x+y&b=%2f&c", "https://example.com/p?a=%2B&b=x+y&b=%2f&c"},
			{"https://example.com/#/page?tab=2", true, "?src=sms", "https://example.com/?src=sms#/page?tab=2"},
			{"https://example.com/p#faq", true, "", "https://example.com/p#faq"},
			{"https://example.com/p#faq", false, "?fbclid=XYZ", "https://example.com/p#faq"},
		} {
			link := in.API(t).CreateLink(rig.JSON{"url": c.url, "forward_query": c.forward})
			in.Open(t, link.Code+c.query).WantRedirect(c.want)
		}
	})
}
