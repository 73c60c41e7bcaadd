package upgrade

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// load opens links without a pause. They are in a workspace of their own, so the sample's figures stay as they were.
type load struct {
	in        *rig.Installation
	workspace rig.Tweak
	group     string
	links     []rig.Link
	stop      func()
	// begun numbers the visits. Each has its number as its referrer, so a loss cannot hide a double.
	begun atomic.Int64
}

func startLoad(t *testing.T, in *rig.Installation) *load {
	api := in.API(t).Unchecked()
	workspace := api.Post("/api/v1/workspaces", rig.JSON{"name": "Load"}).Want(201)
	l := &load{in: in, workspace: rig.Header("Hopline-Workspace", workspace.Text("id")), group: workspace.Text("default_group")}
	batch := make([]rig.JSON, 2000) // so many that first visits go on throughout
	for i := range batch {
		batch[i] = rig.JSON{"url": fmt.Sprint(site, "load/", i)}
	}
	var made struct{ Results []struct{ Link rig.Link } }
	api.Post("/api/v1/links/batch", rig.JSON{"links": batch}, l.workspace).Want(200).Decode(&made)
	for _, result := range made.Results {
		l.links = append(l.links, result.Link)
	}

	var visitors sync.WaitGroup
	var stopping atomic.Bool
	for range 4 {
		visitors.Go(func() {
			for ; !stopping.Load(); time.Sleep(20 * time.Millisecond) {
				if err := l.open(int(l.begun.Add(1))); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	l.stop = func() {
		stopping.Store(true)
		visitors.Wait()
	}
	t.Cleanup(l.stop)
	return l
}

// open tries the other node if one gives no answer at all, as the proxy in deploy/ does.
func (l *load) open(n int) error {
	link, referrer := l.links[n%len(l.links)], rig.Header("Referer", fmt.Sprint(site, n))
	answer, err := l.in.Node(n).TryOpen(link.Code, referrer)
	if err != nil {
		return l.in.Node(n+1).CheckRedirect(link.Code, link.URL, referrer)
	}
	return answer.CheckRedirect(link.URL)
}

// await returns after a hundred more visits.
func (l *load) await(t *testing.T) {
	t.Helper()
	goal := l.begun.Load() + 100
	rig.Eventually(t, func() error {
		if left := goal - l.begun.Load(); left > 0 {
			return fmt.Errorf("%d visits are still to come", left)
		}
		return nil
	})
}

const campaignRows = 2500

// uploadCampaign returns the path of a campaign, which waits while there is no creator.
func (l *load) uploadCampaign(t *testing.T) string {
	sheet := "name,url\n" + strings.Repeat("Ada,"+site+"waiting\n", campaignRows)
	job := l.in.API(t).Unchecked().Upload("/api/v1/campaigns", "waiting.csv", []byte(sheet), map[string]string{"group": l.group}, l.workspace)
	return "/api/v1/campaigns/" + job.Want(202).Text("id")
}

func (l *load) wantCampaignDone(t *testing.T, path string) {
	t.Helper()
	rig.Eventually(t, func() error {
		job := l.in.API(t).Get(path, l.workspace)
		if job.Text("state") != "done" || job.JSON()["created"] != float64(campaignRows) {
			return fmt.Errorf("want %d links: %v", campaignRows, job)
		}
		return nil
	})
}

// wantChangesServed checks that the nodes, of either version, follow what the new creators write.
func (l *load) wantChangesServed(t *testing.T) {
	t.Helper()
	api := l.in.API(t)
	group := api.Post("/api/v1/groups", rig.JSON{"name": rig.Unique("changes ")}, l.workspace).Want(201).Text("id")
	code := api.Post("/api/v1/links", rig.JSON{"url": site + "made", "group": group}, l.workspace).Want(201).Text("code")
	onEachNode := func(check func(*rig.Process) error) {
		t.Helper()
		for _, node := range l.in.Redirects {
			rig.Eventually(t, func() error { return check(node) })
		}
	}
	for _, node := range l.in.Redirects {
		node.Open(t, code).WantRedirect(site + "made")
	}
	api.Patch(rig.LinkPath(code), rig.JSON{"variants": []rig.JSON{{"url": site + "edited", "weight": 1}}}, l.workspace).Want(200)
	onEachNode(func(node *rig.Process) error { return node.CheckRedirect(code, site+"edited") })
	api.Post("/api/v1/groups/"+group+"/rewrites", rig.JSON{"find": "edited", "replace": "fixed"}, l.workspace).Want(200)
	onEachNode(func(node *rig.Process) error { return node.CheckRedirect(code, site+"fixed") })
	api.Delete(rig.LinkPath(code), l.workspace).Want(204)
	onEachNode(func(node *rig.Process) error { return node.CheckStatus(code, 410) })
	l.await(t)
}

// wantCountedOnce stops the load, and holds the click log and the totals to it.
func (l *load) wantCountedOnce(t *testing.T) {
	t.Helper()
	l.stop()
	l.in.WaitForClicks(t)
	api, path, visits := l.in.API(t), "/api/v1/groups/"+l.group, int(l.begun.Load())
	log := string(api.Get(path+"/clicks.csv", l.workspace).Want(200).Body)
	rows := map[string]int{}
	for cell := range strings.SplitSeq(log, ",") {
		rows[cell]++
	}
	for n := 1; n <= visits; n++ {
		if count := rows[fmt.Sprint(site, n)]; count != 1 {
			t.Fatalf("visit %d of %d has %d rows in the log", n, visits, count)
		}
	}
	if total := api.Get(path+"/stats", l.workspace).Want(200).JSON()["clicks"]; total != float64(visits) {
		t.Errorf("%d visits count as %v clicks", visits, total)
	}
	t.Logf("%d visits were made during the upgrade", visits)
}
