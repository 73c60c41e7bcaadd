package analytics

import (
	"cmp"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
)

// Most links gain one click in a write, which may be their first, their latest or neither.
func TestEachLinkKeepsTheTimesOfItsOwnClicks(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		group := site.Group(site.Workspace())
		links, w, r := site.Links(group, 40), newWriter(site, Config{}), rand.New(rand.NewPCG(1, 2))
		want := map[int64]clickdb.Counters{}
		for write, clicks := range []int{1, 30, 30, 3, 30} {
			batch := click.Batch{Segment: [16]byte{byte(write)}}
			for range clicks {
				l, when := links[r.IntN(len(links))], noon.Add(time.Duration(r.IntN(1e6))*time.Millisecond)
				batch.Clicks = append(batch.Clicks, open(l, at(when)))
				c, ms := want[l.ID], when.UnixMilli()
				want[l.ID] = clickdb.Counters{Clicks: c.Clicks + 1, FirstClick: min(cmp.Or(c.FirstClick, ms), ms), LastClick: max(c.LastClick, ms)}
			}
			site.Must(w.Write(t.Context(), []click.Batch{batch}))
		}
		for _, l := range links {
			c := want[l.ID]
			if c.LinkID = l.ID; site.Counters(group, l.ID) != c {
				t.Errorf("got %+v, want %+v", site.Counters(group, l.ID), c)
			}
		}
	})
}
