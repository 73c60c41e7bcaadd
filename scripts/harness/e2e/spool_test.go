package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestSpoolTroubleNeverStopsRedirects(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "1"))
	node, usual := in.Node(0), slices.Clone(in.Node(0).Args)
	for _, trouble := range []struct {
		name string
		test func(*testing.T, *rig.Installation, rig.Link)
	}{
		{"retired node", spoolOfRetiredNode},
		{"full spool", spoolFull},
		{"full disk", spoolOnFullDisk},
		{"damaged segment", spoolDamaged},
	} {
		node.Stop(t)
		node.Args, node.Wrapper = slices.Clone(usual), nil
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/" + rig.Unique("")})
		if !t.Run(trouble.name, func(t *testing.T) { trouble.test(t, in, link) }) {
			break
		}
	}
}

// spoolClicks starts the node with no Kafka to reach, and opens a link.
func spoolClicks(t *testing.T, node *rig.Process, link rig.Link, clicks int, flags ...string) {
	usual := node.Args
	node.Args = append(withFlagValue(usual, "--kafka", rig.FreeAddr(t)), flags...)
	node.Start(t)
	node.Args = usual
	rig.Concurrently(t, clicks, 4, func(int) error { return node.CheckRedirect(link.Code, link.URL) })
}

func spoolOfRetiredNode(t *testing.T, in *rig.Installation, link rig.Link) {
	node := in.Node(0)
	spoolClicks(t, node, link, 100)
	drain := func(flags ...string) rig.Result {
		return rig.Run(t, rig.Command(t, slices.Concat([]string{"spool", "drain", "--data", node.DataDir, "--kafka-topic", in.Topic}, flags)...))
	}
	drain("--kafka", in.Servers.Kafka).WantFailure("another process")
	node.Kill()
	drain("--kafka", rig.FreeAddr(t), "--timeout", "500ms").WantFailure("refused")
	drain().WantFailure("no installation")
	drain("--kafka", in.Servers.Kafka, "--kafka-topic", in.Topic+"-mistyped").WantFailure("reads " + in.Topic)
	for _, want := range []string{"100 clicks", "0 clicks"} {
		if got := drain("--kafka", in.Servers.Kafka).WantSuccess(); !strings.Contains(got, " "+want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	in.API(t).WaitClicks(link.Code, 100, 0)
	node.Start(t)
}

func spoolFull(t *testing.T, in *rig.Installation, link rig.Link) {
	node := in.Node(0)
	spoolClicks(t, node, link, 1000, "--spool-size", "64KiB")
	dropped := int64(node.Metric(t, "hopline_spool_dropped_total", "reason=full"))
	if dropped == 0 || dropped > 700 {
		t.Fatalf("%d of 1000 clicks were dropped", dropped)
	}
	node.Kill()
	node.Start(t)
	in.API(t).WaitClicks(link.Code, 1000-dropped, 0)
}

// A limit on the size of files makes the kernel refuse space, as a full disk does.
func spoolOnFullDisk(t *testing.T, in *rig.Installation, link rig.Link) {
	node := in.Node(0)
	node.Wrapper = []string{rig.Tool(t, "prlimit"), "--fsize=1000000"}
	spoolClicks(t, node, link, 100)
	if dropped := node.Metric(t, "hopline_spool_dropped_total", "reason=disk"); dropped != 100 {
		t.Errorf("%v of 100 clicks were counted as dropped", dropped)
	}
	rig.Eventually(t, func() error {
		if !strings.Contains(node.Log(), "file too large") {
			return fmt.Errorf("the log does not give the cause")
		}
		return nil
	})
}

func spoolDamaged(t *testing.T, in *rig.Installation, link rig.Link) {
	node := in.Node(0)
	spoolClicks(t, node, link, 100)
	node.Kill()
	files, _ := filepath.Glob(filepath.Join(node.DataDir, "spool", "*-0000000000.v1"))
	if len(files) != 1 {
		t.Fatalf("the spool has %v", files)
	}
	records := bytes.Split(readOrFail(t, files[0]), []byte(link.Code))
	records[50][0]++
	writeOrFail(t, files[0], bytes.Join(records, []byte(link.Code)))

	node.Start(t)
	in.Open(t, link.Code).WantRedirect(link.URL)
	in.API(t).WaitClicks(link.Code, 100, 0)
	if lost, gaps := node.Metric(t, "hopline_spool_lost_total"), in.Analytics[0].Metric(t, "hopline_click_gaps_total"); lost != 1 || gaps != 1 {
		t.Errorf("counted %v lost clicks and %v gaps", lost, gaps)
	}
}

func TestADamagedFilterSnapshotIsRebuilt(t *testing.T) {
	in := rig.Start(t, rig.Single)
	node, api := in.Node(0), in.API(t)
	links := api.CreateLinks(api.NewGroup(), 200)
	in.Open(t, "unknown").Want(404)
	node.Stop(t)
	path := filepath.Join(node.DataDir, "filter", "shard-00.bloom")
	snapshot := readOrFail(t, path)
	clear(snapshot[len(snapshot)/4 : len(snapshot)/2])
	writeOrFail(t, path, snapshot)

	node.Start(t)
	for _, link := range links {
		in.Open(t, link.Code).WantRedirect(link.URL)
	}
	if !strings.Contains(node.Log(), "snapshot is damaged") {
		t.Error("the log does not mention the damage")
	}
}
