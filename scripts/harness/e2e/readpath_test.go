package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestStampedeCausesOneLoadANode(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/stampede"})
		for _, node := range in.Redirects {
			before := node.Metric(t, "hopline_redirect_loads_total")
			rig.Concurrently(t, 1000, 1000, func(int) error { return node.CheckRedirect(link.Code, link.URL) })
			if loads := node.Metric(t, "hopline_redirect_loads_total") - before; loads != 1 {
				t.Errorf("1,000 requests made %s load the link %.0f times", node.Name, loads)
			}
		}
	})
}

func TestMadeUpCodesCostQueriesByTimeNotByNumber(t *testing.T) {
	const requests, queriesPerSecond = 100_000, 500
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		node, api := in.Node(0), in.API(t)
		links := api.CreateLinks(api.NewGroup(), 100)
		prefix := rig.Unique("made-up")
		before, began := node.Metric(t, "hopline_sql_queries_total"), time.Now()
		rig.Concurrently(t, requests, 250, func(i int) error {
			if link := links[i/1000]; i%1000 == 0 {
				return node.CheckRedirect(link.Code, link.URL)
			}
			return node.CheckStatus(fmt.Sprint(prefix, i), http.StatusNotFound)
		})
		queries, seconds := node.Metric(t, "hopline_sql_queries_total")-before, time.Since(began).Seconds()
		t.Logf("%d requests in %.1f s caused %.0f queries", requests, seconds, queries)
		// Each real link is loaded once, and in single mode its click is stored by this process.
		if allowed := queriesPerSecond*seconds + 20*float64(len(links)); queries > allowed {
			t.Errorf("want at most %.0f queries", allowed)
		}
	})
}
