package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// The steps are those of "Moving a shard" in docs/operations.md.
func TestAShardMovesToANewServerWhileRedirectsGoOn(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Stopped(), rig.Copies(1), rig.Flags("--shards", "1"))
	servers := in.Servers.DSNs(in.Prefix)
	for _, p := range in.Processes {
		p.Args = withFlagValue(p.Args, "--mysql", servers[0])
	}
	in.Start(t)
	api, node := in.API(t).Unchecked(), in.Node(0)
	cold := api.CreateLinks(api.NewGroup(), 3000)
	hot := api.CreateLink(rig.JSON{"url": "https://example.com/hot"})
	for _, link := range []rig.Link{hot, cold[0]} {
		api.Post(conversionsPath, rig.JSON{"code": link.Code, "external_id": link.Code, "amount": "5", "currency": "EUR"}).Want(201)
	}
	for _, p := range in.Processes {
		p.Args = withFlagValue(p.Args, "--mysql", strings.Join(servers, ","))
		p.Restart(t)
	}

	stopVisits := keepDoing(t, func(i int) error {
		time.Sleep(3 * time.Millisecond) // so that the cold links last
		if err := node.CheckRedirect(cold[i%len(cold)].Code, cold[i%len(cold)].URL); err != nil {
			return err
		}
		return node.CheckRedirect(hot.Code, hot.URL)
	})
	var created []string
	stopCreates := keepDoing(t, func(i int) error {
		time.Sleep(10 * time.Millisecond)
		code := fmt.Sprint("during-", i)
		answer, err := api.Try("POST", "/api/v1/links", rig.JSON{"url": hot.URL, "code": code})
		if err != nil || answer.Status == 503 {
			return err
		}
		created = append(created, code)
		return answer.Check(201)
	})
	operate(t, in, "shard", "move", "0", "--to", "2").WantSuccess()
	stopCreates()
	visits := stopVisits()

	if list := operate(t, in, "shard", "list").WantSuccess(); !strings.Contains(strings.Join(strings.Fields(list), " "), "ADDRESS 0 2 ") {
		t.Errorf("the map is now\n%s", list)
	}
	for _, code := range created {
		in.Open(t, code).WantRedirect(hot.URL)
	}
	api.WaitClicks(hot.Code, int64(visits), 0)
	wantSales(t, api, "/api/v1/workspace/stats", "2 [{EUR 10.00}]")
	api.Patch(rig.LinkPath(hot.Code), rig.JSON{"url": "https://example.com/moved"}).Want(200)
	rig.Eventually(t, func() error { return node.CheckRedirect(hot.Code, "https://example.com/moved") })
	operate(t, in, "check").WantSuccess()
}

// withFlagValue replaces the value of a flag that is a list, which would grow
// if the flag were repeated.
func withFlagValue(args []string, flag, value string) []string {
	args = slices.Clone(args)
	args[slices.Index(args, flag)+1] = value
	return args
}
