// Package e2e tests the built program from outside, as one process and as a cluster.
package e2e

import (
	"slices"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// onEveryNode waits until each redirect node passes check, as after an edit.
func onEveryNode(t *testing.T, in *rig.Installation, check func(node *rig.Process) error) {
	t.Helper()
	for _, node := range in.Redirects {
		rig.Eventually(t, func() error { return check(node) })
	}
}

func awaitRedirect(t *testing.T, in *rig.Installation, code, destination string, tweaks ...rig.Tweak) {
	t.Helper()
	onEveryNode(t, in, func(node *rig.Process) error { return node.CheckRedirect(code, destination, tweaks...) })
}

func awaitStatus(t *testing.T, in *rig.Installation, code string, status int, tweaks ...rig.Tweak) {
	t.Helper()
	onEveryNode(t, in, func(node *rig.Process) error { return node.CheckStatus(code, status, tweaks...) })
}

// wantCodes ends the test unless a list of links holds exactly these, in this order.
func wantCodes(t *testing.T, api *rig.Client, query string, want ...string) {
	t.Helper()
	var got []string
	for _, link := range rig.List[rig.Link](api, "/api/v1/links?"+query) {
		got = append(got, link.Code)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the list %s has %q; want %q", query, got, want)
	}
}

// wantFinalClicks checks a link's counts once every click so far has been stored.
func wantFinalClicks(t *testing.T, in *rig.Installation, code string, clicks, botClicks int64) {
	t.Helper()
	in.WaitForClicks(t)
	if link := in.API(t).Link(code); link.Clicks != clicks || link.BotClicks != botClicks {
		t.Fatalf("%s has %d clicks and %d bot clicks; want %d and %d", code, link.Clicks, link.BotClicks, clicks, botClicks)
	}
}
