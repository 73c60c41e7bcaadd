package redirect

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// requestWithID adds a link with the parameter hl, and returns a request for it.
func (n *testNode) requestWithID(s link.Settings) *app.RequestContext {
	l := n.add(fmt.Sprint("id", n.ids), s.URL)
	after := l
	after.Settings, after.ClickIDParam = s, "hl"
	must(0, n.shard.Tx(n.ctx, func(tx store.DB) error {
		return linkdb.Save(n.ctx, tx, []linkdb.Change{{Before: l, After: after}}, linkdb.Cause{})
	}))
	c := app.NewContext(0)
	c.Request.SetRequestURI("http://go.example/" + l.Code + "?from=sms")
	c.Request.Header.Set("User-Agent", "Mozilla/5.0")
	return c
}

func TestAClickIDEndsTheQuery(t *testing.T) {
	n := newTestNode(t)
	for want, s := range map[string]link.Settings{
		"https://a.com/?hl=ID":                {URL: "https://a.com/"},
		"https://a.com/b?hl=ID":               {URL: "https://a.com/b?"},
		"https://a.com/?q=a%2Bb+c&hl=ID#x?y#": {URL: "https://a.com/?q=a%2Bb+c#x?y#"},
		"https://a.com/?hl=ID#/cart?a=1":      {URL: "https://a.com/#/cart?a=1"},
		"https://a.com/?a=1&from=sms&hl=ID":   {URL: "https://a.com/?a=1&", ForwardQuery: true},
		"https://b.com/?hl=ID":                {URL: "https://a.com/", Variants: []link.Variant{{ID: 7, URL: "https://b.com/", Weight: 1}}, LastVariantID: 7},
	} {
		c := n.requestWithID(s)
		n.Handle(n.ctx, c)
		before, after, _ := strings.Cut(want, "ID")
		id := strings.TrimSuffix(strings.TrimPrefix(c.Response.Header.Get("Location"), before), after)
		source, err := n.clickIDs.Open(id)
		if err != nil || source.LinkID != n.ids || source.GroupID != 1 || source.Variant != s.LastVariantID || source.Nonce == 0 {
			t.Errorf("%s holds %+v, %v; want %s", c.Response.Header.Get("Location"), source, err, want)
		}
	}
}

func TestAClickIDAllocatesNothing(t *testing.T) {
	n := newTestNode(t)
	const url = "https://example.com/sale?u=13800138000"
	c := n.requestWithID(link.Settings{URL: url})
	allocations := testing.AllocsPerRun(1000, func() {
		c.Response.Reset()
		n.Handle(n.ctx, c)
	})
	if location := c.Response.Header.Get("Location"); allocations != 0 || len(location) != len(url+"&hl=")+conversion.ClickIDLength {
		t.Errorf("%v allocations to redirect to %q", allocations, location)
	}
}

// Compare it with BenchmarkCachedRedirect.
func BenchmarkCachedRedirectWithClickID(b *testing.B) {
	n := newTestNode(b)
	c := n.requestWithID(link.Settings{URL: "https://example.com/sale"})
	for b.Loop() {
		c.Response.Reset()
		n.Handle(n.ctx, c)
	}
}
