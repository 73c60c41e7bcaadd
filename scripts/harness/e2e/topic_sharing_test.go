package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// beside plans a stopped installation on another's topic.
func beside(t *testing.T, other *rig.Installation) *rig.Installation {
	in := rig.Start(t, rig.Cluster, rig.Stopped(), rig.Copies(1), rig.Flags("--shards", "1", "--kafka-topic", other.Topic))
	in.Topic = other.Topic
	return in
}

func TestInstallationsOnOneTopicCountOnlyTheirOwnClicks(t *testing.T) {
	original, file := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "1")), filepath.Join(t.TempDir(), "hopline.backup")
	fields := rig.JSON{"url": "https://example.com/", "code": "same"}
	link := original.API(t).CreateLink(fields)
	openTimes(t, original, link, 1)
	original.WaitForClicks(t)
	operate(t, original, "backup", file).WantSuccess()
	openTimes(t, original, link, 2)

	restored, stranger := beside(t, original), beside(t, original)
	operate(t, restored, "restore", file, "--shards", "1").WantSuccess()
	restored.Start(t)
	stranger.Start(t)
	stranger.API(t).CreateLink(fields)
	openTimes(t, original, link, 10)
	openTimes(t, restored, link, 20)
	openTimes(t, stranger, link, 40)
	for _, in := range []*rig.Installation{original, restored, stranger} {
		in.WaitForClicks(t)
	}
	for in, clicks := range map[*rig.Installation]int64{original: 13, restored: 23, stranger: 40} {
		wantFinalClicks(t, in, link.Code, clicks, 0)
		if gaps := in.Analytics[0].Metric(t, "hopline_click_gaps_total"); gaps != 0 {
			t.Errorf("the one with %d clicks found %v gaps", clicks, gaps)
		}
	}

	t.Run("a spool stays with its installation", func(t *testing.T) {
		node := original.Node(0)
		node.Stop(t)
		spoolClicks(t, node, link, 5)
		node.Kill()
		drain := func(in *rig.Installation, flags ...string) rig.Result {
			return rig.Run(t, rig.Command(t, slices.Concat([]string{"spool", "drain"}, in.StorageFlags(), []string{"--data", node.DataDir}, flags)...))
		}
		drain(stranger).WantFailure("another installation")
		drain(original, "--kafka-topic", original.Topic+"x").WantFailure("reads " + original.Topic)
		drain(original).WantSuccess()
		original.API(t).WaitClicks(link.Code, 18, 0)
	})
}

func TestANodeThatMovesToARestoredInstallationBringsItsClicks(t *testing.T) {
	original, file := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "1")), filepath.Join(t.TempDir(), "hopline.backup")
	link := original.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	openTimes(t, original, link, 1)
	operate(t, original, "backup", file).WantSuccess()
	restored := beside(t, original)
	operate(t, restored, "restore", file, "--shards", "1").WantSuccess()
	restored.Start(t)

	openTimes(t, original, link, 10)
	original.WaitForClicks(t)
	wantFinalClicks(t, restored, link.Code, 1, 0)
	old, next := original.Node(0), restored.Node(0)
	old.Stop(t)
	spoolClicks(t, old, link, 20)
	old.Kill()
	next.Stop(t)
	next.Args = append(next.Args, "--data", old.DataDir)
	next.Start(t)
	openTimes(t, restored, link, 40)
	wantFinalClicks(t, restored, link.Code, 71, 0)
	if err := wantMetric(t, restored.Analytics[0], "hopline_click_gaps_total", 0); err != nil {
		t.Error(err)
	}
}

func TestTheClicksOfOneMySQLServerDoNotWaitForAnother(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.On(rig.StartServers(t, "mysql")), rig.Copies(1), rig.Flags("--shards", "2"))
	api, consumer := in.API(t), in.Analytics[0]
	for _, outage := range []struct {
		server     string
		begin, end func(string)
	}{
		{"mysql1", func(name string) { in.Servers.Kill(t, name) }, func(string) { in.Servers.Revive(t) }},
		// This one has the control schema too.
		{"mysql0", func(name string) { in.Servers.Freeze(t, name) }, func(name string) { in.Servers.Thaw(t, name) }},
	} {
		// Groups take the shards in turn.
		var links []rig.Link
		for range 2 {
			links = append(links, api.CreateLinks(api.NewGroup(), 1)[0])
			openTimes(t, in, links[len(links)-1], 1)
		}
		in.WaitForClicks(t)
		consumer.Restart(t) // so that it has seen no click of either
		rig.Eventually(t, func() error { return wantMetric(t, consumer, "hopline_consumer_partitions", 8) })

		outage.begin(outage.server)
		for round := 1; round <= 2; round++ {
			for _, link := range links {
				openTimes(t, in, link, 100)
			}
			rig.Eventually(t, func() error { return wantMetric(t, consumer, "hopline_analytics_stored_total", 100*round) })
		}
		outage.end(outage.server)
		for _, link := range links {
			wantFinalClicks(t, in, link.Code, 201, 0)
		}
		if err := wantMetric(t, consumer, "hopline_click_gaps_total", 0); err != nil {
			t.Error(err)
		}
	}
}

func wantMetric(t *testing.T, p *rig.Process, name string, want int) error {
	if got := int(p.Metric(t, name)); got != want {
		return fmt.Errorf("%s is %d, want %d", name, got, want)
	}
	return nil
}
