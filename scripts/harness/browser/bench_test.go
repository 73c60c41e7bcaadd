package browser

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var manyLinks = flag.Int("links", 1_000_000, "links in the large group of BenchmarkPages")

// BenchmarkPages times the server's answer for each page, on a group of a
// thousand links and then on a large one. x-small is the ratio of the two.
func BenchmarkPages(b *testing.B) {
	pages := []struct{ name, path string }{
		{"links", "links"}, {"group", "links?group=GROUP"}, {"by-clicks", "links?group=GROUP&sort=clicks"},
		{"analytics", "analytics?group=GROUP"}, {"click-log", "analytics/clicks?group=GROUP"}, {"groups", "groups"},
		{"campaign", "campaigns/JOB"}, {"fix", "groups/GROUP/fix"},
		// These read the whole group. All but the first two are loaded after their page shows.
		{"search-for-nothing", "links?group=GROUP&q=absent"}, {"empty-bin", "links?state=deleted"},
		{"tag-filter", "tags/options"}, {"reach", "campaigns/JOB/reach"}, {"who-clicked", "campaigns/JOB/rows?clicked=true"},
	}
	small := map[string]time.Duration{}
	for _, n := range []int{1000, *manyLinks} {
		in := rig.Start(b, rig.Single)
		ids := uploadCampaign(b, in, n)
		for _, page := range pages {
			b.Run(fmt.Sprintf("%d/%s", n, page.name), func(b *testing.B) {
				api, path := in.API(b).Unchecked(), "/-/"+ids.Replace(page.path)
				api.Get(path).Want(http.StatusOK)
				for b.Loop() {
					api.Get(path).Want(http.StatusOK)
				}
				each := b.Elapsed() / time.Duration(b.N)
				if n == 1000 {
					small[page.name] = each
				}
				b.ReportMetric(float64(each)/float64(small[page.name]), "x-small")
			})
		}
		in.Kill()
	}
}

// uploadCampaign makes n tagged links, opens the newest hundred, and returns what fills in JOB and GROUP.
func uploadCampaign(b *testing.B, in *rig.Installation, n int) *strings.Replacer {
	sheet := bytes.NewBufferString("phone,url,tags\n")
	for i := range n {
		fmt.Fprintf(sheet, "%011d,https://example.com/offer?u=%[1]d,wave%d\n", i, i%3)
	}
	api := in.API(b)
	job := api.Upload("/api/v1/campaigns", "recipients.csv", sheet.Bytes(), nil).Want(http.StatusAccepted)
	status := func() rig.JSON { return api.Get("/api/v1/campaigns/" + job.Text("id")).JSON() }
	for last := status(); last["state"] == "running"; last = status() {
		rig.Eventually(b, func() error {
			if now := status(); now["state"] == "running" && now["created"] == last["created"] {
				return fmt.Errorf("the campaign is stuck at %v", now)
			}
			return nil
		})
	}
	var newest rig.Page[rig.Link]
	api.Get("/api/v1/links?limit=100").Decode(&newest)
	for _, link := range newest.Items {
		in.Open(b, link.Code)
	}
	in.WaitForClicks(b)
	return strings.NewReplacer("JOB", job.Text("id"), "GROUP", job.Text("group"))
}
