package analytics

import (
	"testing"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
)

func TestABatchThatNamesNoInstallationCountsOnlyOnLinksWithItsCodes(t *testing.T) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		group := site.Group(site.Workspace())
		l, w := site.Links(group, 1)[0], newWriter(site, Config{})
		own := open(l, func(c *click.Click) { c.Code = l.Key.Code })
		foreign := open(l, func(c *click.Click) { c.Code = "elsewhere" })
		for i, clicks := range [][]click.Click{{foreign, foreign}, {own, foreign, own, own}} {
			batch := click.Sources{"": 0}.Take("", click.Batch{Segment: [16]byte{byte(i)}, Clicks: clicks})
			site.Must(w.Write(t.Context(), []click.Batch{batch}))
		}
		if got := site.Counters(group, l.ID).Clicks; got != 3 {
			t.Errorf("the link has %d clicks, want its own 3", got)
		}
		if findings := site.Findings(); len(findings) > 0 {
			t.Error(findings)
		}
	})
}
