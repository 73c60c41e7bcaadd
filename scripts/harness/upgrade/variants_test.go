package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// abTest is a link whose variants keep changing places. The first release counted clicks by
// position, so its figures were wrong for such a link. This version's must be what visitors got.
type abTest struct {
	api       *rig.Client
	workspace rig.Tweak // of its own, to stay out of the sample's figures
	variants  []rig.JSON
	swaps     int
	served    map[string]int // by destination
}

func startABTest(t *testing.T, in *rig.Installation) *abTest {
	a := &abTest{api: in.API(t).Unchecked(), served: map[string]int{}}
	a.variants = []rig.JSON{{"url": site + "common", "weight": 9}, {"url": site + "rare", "weight": 1}}
	a.workspace = rig.Header("Hopline-Workspace", a.api.Post("/api/v1/workspaces", rig.JSON{"name": "Test"}).Want(201).Text("id"))
	_, rules := a.marker()
	a.api.Post("/api/v1/links", rig.JSON{"url": site, "code": "swapped", "variants": a.variants, "rules": rules}, a.workspace).Want(201)
	return a
}

// marker returns a rule that shows when a node has the latest edit. Its clicks are no variant's.
func (a *abTest) marker() (url string, rules []rig.JSON) {
	url = fmt.Sprint(site, "swap/", a.swaps)
	return url, []rig.JSON{{"when": rig.JSON{"os": []string{"ios"}}, "url": url}}
}

// swapAndVisit makes a different number of visits each time, so that errors cannot cancel out.
func (a *abTest) swapAndVisit(t *testing.T, nodes ...*rig.Process) {
	t.Helper()
	slices.Reverse(a.variants)
	a.swaps++
	marker, rules := a.marker()
	a.api.Patch(rig.LinkPath("swapped"), rig.JSON{"variants": a.variants, "rules": rules}, a.workspace).Want(200)
	// The first release stored nothing that tells the clicks after an edit from those before it in the same millisecond.
	time.Sleep(time.Millisecond)
	for _, node := range nodes {
		rig.Eventually(t, func() error { return node.Open(t, "swapped", rig.UserAgent(rig.IPhone)).CheckRedirect(marker) })
		for i := range 10 * a.swaps {
			a.served[node.Open(t, "swapped", rig.From(fmt.Sprint("198.51.100.", i))).Want(302).Location()]++
		}
	}
}

func (a *abTest) wantResults(t *testing.T) {
	t.Helper()
	rig.Eventually(t, func() error {
		var stats struct{ Variants []rig.Link }
		a.api.Get(rig.LinkPath("swapped")+"/stats", a.workspace).Want(200).Decode(&stats)
		counted, missing := map[string]int{}, 0
		for _, variant := range stats.Variants {
			if variant.Clicks > 0 {
				counted[variant.URL] += int(variant.Clicks)
			}
			missing += a.served[variant.URL] - int(variant.Clicks)
		}
		if missing > 0 {
			return fmt.Errorf("%d clicks of the variants are not counted", missing)
		}
		if !maps.Equal(counted, a.served) {
			t.Errorf("the variants' clicks are %v, and visitors got %v", counted, a.served)
		}
		return nil
	})
}
