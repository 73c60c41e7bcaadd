package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// TestReplication puts one cluster on a primary and a real replica.
func TestReplication(t *testing.T) {
	servers := rig.StartServers(t, "mysql", "--binlog")
	pair := rig.Replicate(t, servers.Addr(t, "mysql0"), servers.Addr(t, "mysql1"))
	servers.MySQL = []string{pair.DSN}
	in := rig.Start(t, rig.Cluster, rig.On(servers), rig.Copies(1), rig.Flags("--shards", "2", "--mysql-replicas", pair.ReplicaDSN))
	for _, step := range []struct {
		name string
		test func(*testing.T, *rig.Installation, *rig.Pair)
	}{
		{"a replica that is behind", replicaBehind},
		{"a silent replica", replicaSilent},
		{"a switchover", switchover},
		{"a failover to a replica that is behind", failoverWithLoss},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.test(t, in, pair) }) {
			return
		}
	}
}

func awaitGauge(t *testing.T, p *rig.Process, name string, want float64) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got := p.Metric(t, name); got != want {
			return fmt.Errorf("%s of %s is %v, want %v", name, p.Name, got, want)
		}
		return nil
	})
}

func awaitListed(t *testing.T, in *rig.Installation, link rig.Link) {
	t.Helper()
	rig.Eventually(t, func() error {
		listed := rig.List[rig.Link](in.API(t), "/api/v1/links?group="+link.Group)
		if !slices.ContainsFunc(listed, func(l rig.Link) bool { return l.Code == link.Code }) {
			return fmt.Errorf("%s is not listed", link.Code)
		}
		return nil
	})
}

func replicaBehind(t *testing.T, in *rig.Installation, pair *rig.Pair) {
	pair.AwaitReplica(t)
	awaitGauge(t, in.Consoles[0], "hopline_replica_passed_over", 0)
	pair.Lag(t)
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/fresh"})
	in.Open(t, link.Code).WantRedirect(link.URL)
	in.API(t).Link(link.Code)
	awaitListed(t, in, link)
	// So the list did not have the link until it left the replica.
	if in.Consoles[0].Metric(t, "hopline_replica_passed_over") != 1 {
		t.Error("lists do not use the replica")
	}
	pair.Resume(t)
	awaitGauge(t, in.Consoles[0], "hopline_replica_passed_over", 0)
}

func replicaSilent(t *testing.T, in *rig.Installation, _ *rig.Pair) {
	in.Servers.Freeze(t, "mysql1")
	defer in.Servers.Thaw(t, "mysql1")
	for _, path := range []string{"/api/v1/links", "/api/v1/workspace/stats", "/api/v1/export"} {
		in.API(t).Get(path).Want(http.StatusOK)
	}
}

func switchover(t *testing.T, in *rig.Installation, pair *rig.Pair) {
	api := in.API(t)
	links := api.CreateLinks(api.NewGroup(), 2)
	for _, link := range links {
		in.Open(t, link.Code).WantRedirect(link.URL)
	}
	switchAndCreate := func() (made rig.Link) {
		pair.Switch(t)
		rig.Eventually(t, func() (err error) {
			made, err = api.TryCreateLink(rig.JSON{"url": "https://example.com/after"})
			return err
		})
		return made
	}
	made := switchAndCreate()
	rig.Eventually(t, func() error {
		answer := in.Open(t, made.Code)
		if answer.Status == http.StatusNotFound {
			t.Fatal("an acknowledged link was not found")
		}
		return answer.CheckRedirect(made.URL)
	})
	api.Delete(rig.LinkPath(links[1].Code)).Want(http.StatusNoContent)
	awaitStatus(t, in, links[1].Code, http.StatusGone)
	wantFinalClicks(t, in, made.Code, 1, 0)

	switchAndCreate()
	pair.Resume(t)
	awaitStatus(t, in, rig.Unique("absent"), http.StatusNotFound)
	for _, p := range in.Processes {
		awaitGauge(t, p, "hopline_database_went_back", 0)
	}
}

func failoverWithLoss(t *testing.T, in *rig.Installation, pair *rig.Pair) {
	wantHeldUntilRecovered(t, in, func() (goBack func()) {
		pair.AwaitReplica(t)
		pair.Lag(t)
		return func() { pair.FailOver(t) }
	})
}
