package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/golang/snappy"
	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// topicBytes returns every message of the click topic, uncompressed.
func topicBytes(t *testing.T, in *rig.Installation) (all []byte) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	client := in.Kafka(t)
	ends, err := in.TopicEnds(client)
	check(err)
	for partition, end := range ends {
		if end == 0 {
			continue
		}
		reply, err := client.Fetch(t.Context(), &kafka.FetchRequest{Topic: in.Topic, Partition: partition, MaxBytes: 1 << 20})
		check(err)
		for range end {
			record, err := reply.Records.ReadRecord()
			check(err)
			message, err := io.ReadAll(record.Value)
			check(err)
			plain, err := snappy.Decode(nil, message)
			check(err)
			all = append(all, plain...)
		}
	}
	return all
}

func TestNoMoreOfAnAddressThanIsKeptReachesTheSpoolOrTheTopic(t *testing.T) {
	// The test database puts these in London, and their /24's first address nowhere.
	visitors := []string{"81.2.69.142", "81.2.69.143", "81.2.69.142"}
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "1", "--trusted-proxies", "127.0.0.1"))
	node, api := in.Node(0), in.API(t)
	var places []string
	if os.Getenv("HOPLINE_CORPUS") != "" {
		node.Args = append(node.Args, "--geo-db", rig.Corpus(t, "maxmind/GeoLite2-City-Test.mmdb"))
	}
	for _, c := range []struct{ mode, hidden string }{{"none", "81.2.69.0"}, {"truncated", ""}} {
		node.Args = append(node.Args, "--ip-storage", c.mode)
		node.Restart(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/", "code": c.mode + "-kept"})
		for _, address := range visitors {
			in.Open(t, link.Code, rig.From(address)).WantRedirect(link.URL)
		}
		wantFinalClicks(t, in, link.Code, 3, 0)

		files, _ := filepath.Glob(filepath.Join(node.DataDir, "spool", "*-0000000000.v1"))
		for name, data := range map[string][]byte{"spool": readOrFail(t, files[0]), "topic": topicBytes(t, in)} {
			if !bytes.Contains(data, []byte(link.Code)) {
				t.Fatalf("the %s lacks the clicks", name)
			}
			for _, address := range append(visitors, c.hidden) {
				if addr, err := netip.ParseAddr(address); err == nil && bytes.Contains(data, addr.AsSlice()) {
					t.Errorf("with %s, the %s has %s", c.mode, name, address)
				}
			}
		}
		stats, log := api.Get(rig.LinkPath(link.Code)+"/stats").JSON(), rig.List[rig.JSON](api, rig.LinkPath(link.Code)+"/clicks")
		if stats["visitors"] != 2.0 {
			t.Errorf("with %s, there are %v visitors", c.mode, stats["visitors"])
		}
		places = append(places, fmt.Sprint(log[0]["country"], " ", log[0]["city"]))
	}
	t.Run("they are still located", func(t *testing.T) {
		rig.Corpus(t, "maxmind/GeoLite2-City-Test.mmdb")
		if places[0] != "GB London" || places[1] != "GB London" {
			t.Errorf("the places are %q", places)
		}
	})
}
