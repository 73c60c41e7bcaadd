package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// operate runs an operator's command on an installation's storage.
func operate(t *testing.T, in *rig.Installation, args ...string) rig.Result {
	t.Helper()
	return rig.Run(t, rig.Command(t, slices.Concat(args, in.StorageFlags())...))
}

func writeOrFail(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func readOrFail(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// keepDoing repeats a step in the background, and fails the test if it fails.
// The function that it returns stops it, and says how often it ran.
func keepDoing(t *testing.T, step func(i int) error) (stop func() int) {
	var stopping atomic.Bool
	done := make(chan int)
	go func() {
		i := 0
		for ; !stopping.Load(); i++ {
			if err := step(i); err != nil {
				t.Error(err)
				break
			}
		}
		done <- i
	}()
	stop = sync.OnceValue(func() int {
		stopping.Store(true)
		return <-done
	})
	t.Cleanup(func() { stop() })
	return stop
}

// sampleData is some of everything that users store.
type sampleData struct {
	Plain, Edited, Deleted, UsedUp, Locked rig.Link
	Elsewhere                              rig.Link // on a second domain
	Campaign                               string
	Order                                  rig.JSON // a conversion by click id; format 1 has none
}

const (
	sampleClicks   = 25
	samplePassword = "correct horse battery"
)

func makeSampleData(t *testing.T, in *rig.Installation) (d sampleData) {
	api := in.API(t)
	create := func(fields rig.JSON) rig.Link {
		fields["url"], fields["group"] = "https://example.com/c%2B%2B?"+rig.Unique(""), api.NewGroup()
		return api.CreateLink(fields)
	}
	d.Plain = create(rig.JSON{"code": "春节", "title": "Spring", "tags": []string{"sale"}})
	d.Edited, d.Deleted = create(rig.JSON{}), create(rig.JSON{})
	d.UsedUp, d.Locked = create(rig.JSON{"max_clicks": 1}), create(rig.JSON{"password": samplePassword})
	d.Elsewhere = create(rig.JSON{"code": "春节", "domain": api.NewDomain()})
	api.Patch(rig.LinkPath(d.Edited.Code), rig.JSON{"url": "https://example.com/edited"}).Want(200).Decode(&d.Edited)
	api.Delete(rig.LinkPath(d.Deleted.Code)).Want(204)
	in.Open(t, d.UsedUp.Code).WantRedirect(d.UsedUp.URL)
	for range sampleClicks {
		in.Open(t, d.Plain.Code).WantRedirect(d.Plain.URL)
	}
	d.Order = rig.JSON{"click_id": clickID(t, in, create(rig.JSON{"click_id_param": "hl"}).Code), "external_id": "A-1", "amount": "59.90", "currency": "CNY"}
	api.Post(conversionsPath, d.Order).Want(201)
	sheet := "name,url\nAda,https://example.com/ada\n李雷,https://example.com/li\n"
	d.Campaign = api.Upload("/api/v1/campaigns", "people.csv", []byte(sheet), nil).Want(202).Text("id")
	rig.Eventually(t, func() error {
		if state := api.Get("/api/v1/campaigns/" + d.Campaign).Text("state"); state != "done" {
			return errors.New("the campaign is " + state)
		}
		return nil
	})
	in.WaitForClicks(t)
	return d
}

// want records no click of a person on d.Plain, so that it can be repeated.
func (d sampleData) want(t *testing.T, in *rig.Installation) {
	t.Helper()
	api := in.API(t)
	got := api.Link(d.Plain.Code)
	if got.URL != d.Plain.URL || got.Title != "Spring" || !reflect.DeepEqual(got.Tags, []string{"sale"}) || got.Clicks != sampleClicks {
		t.Errorf("got %+v", got)
	}
	path := rig.LinkPath(d.Plain.Code)
	if total, rows := api.Get(path + "/stats").JSON()["clicks"], rig.List[rig.JSON](api, path+"/clicks"); total != float64(sampleClicks) || len(rows) != sampleClicks {
		t.Errorf("the statistics have %v clicks, and the log %d", total, len(rows))
	}
	if d.Order != nil {
		api.Post(conversionsPath, d.Order).Want(200)
		wantSales(t, api, "/api/v1/workspace/stats", "1 [{CNY 59.90}]")
	}
	in.Open(t, d.Edited.Code).WantRedirect("https://example.com/edited")
	in.Open(t, d.Elsewhere.Code, rig.Host(d.Elsewhere.Domain)).WantRedirect(d.Elsewhere.URL)
	in.Open(t, d.Deleted.Code).Want(410)
	in.Open(t, d.UsedUp.Code).Want(410)
	in.Node(0).Submit(t, d.Locked.Code, map[string][]string{"password": {samplePassword}}).Want(303)
	api.Post("/api/v1/links", rig.JSON{"url": d.Plain.URL, "code": d.Deleted.Code}).WantProblem(409)
	if sheet := string(api.Get("/api/v1/campaigns/" + d.Campaign + "/sheet?format=csv").Want(200).Body); !strings.Contains(sheet, "李雷,https://example.com/li,http") {
		t.Errorf("the campaign's sheet is %q", sheet)
	}
	fresh := api.CreateLink(rig.JSON{"url": "https://example.com/fresh", "group": api.NewGroup()})
	in.Open(t, fresh.Code).WantRedirect(fresh.URL)
	api.WaitClicks(fresh.Code, 1, 0)
	operate(t, in, "check").WantSuccess()
}

func TestBackupMovesAnInstallationToMySQLAndBack(t *testing.T) {
	single := rig.Start(t, rig.Single)
	data, file := makeSampleData(t, single), filepath.Join(t.TempDir(), "hopline.backup")
	api, node := single.API(t).Unchecked(), single.Node(0)
	stop := keepDoing(t, func(i int) error {
		link, err := api.TryCreateLink(rig.JSON{"url": fmt.Sprint("https://example.com/", i)})
		return errors.Join(err, node.CheckRedirect(link.Code, link.URL))
	})
	operate(t, single, "backup", file).WantSuccess()
	operate(t, single, "check").WantSuccess()
	stop()
	operate(t, single, "restore", file).WantFailure("not empty")

	cluster := rig.Start(t, rig.Cluster, rig.Stopped(), rig.Copies(1))
	operate(t, cluster, "restore", file, "--shards", "3").WantSuccess()
	cluster.Start(t)
	data.want(t, cluster)

	piped := operate(t, cluster, "backup", "-")
	piped.WantSuccess()
	again := rig.Start(t, rig.Single, rig.Stopped())
	restore := rig.Command(t, append([]string{"restore", "-"}, again.StorageFlags()...)...)
	restore.Stdin = strings.NewReader(piped.Stdout)
	rig.Run(t, restore).WantSuccess()
	again.Start(t)
	data.want(t, again)
}

func TestABadBackupIsRefusedBeforeAnythingChanges(t *testing.T) {
	file, data := filepath.Join(t.TempDir(), "hopline.backup"), filepath.Join(t.TempDir(), "data")
	operate(t, rig.Shared(t, rig.Single), "backup", file).WantSuccess()
	whole := string(readOrFail(t, file))
	for _, c := range []struct{ content, cause string }{
		{whole[:len(whole)-1], "damaged"},
		{whole[:len(whole)/2], "damaged"},
		{whole[:len(whole)/2] + "damage" + whole[len(whole)/2+6:], "damaged"},
		{strings.Replace(whole, "format 1", "format 2", 1), "newer"},
		{"code,url\n", "not a file that"},
	} {
		writeOrFail(t, file, []byte(c.content))
		rig.Run(t, rig.Command(t, "restore", file, "--data", data)).WantFailure(c.cause)
	}
	for _, command := range [][]string{{"backup", file}, {"check"}, {"recover"}} {
		rig.Run(t, rig.Command(t, append(command, "--data", data)...)).WantFailure("no installation")
	}
	rig.Run(t, rig.Command(t, "spool", "drain", "--data", data)).WantFailure("no spool")
	if _, err := os.Stat(data); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the data folder was touched: %v", err)
	}
	if got := string(readOrFail(t, file)); got != "code,url\n" {
		t.Errorf("a failed backup replaced the file with %.40q", got)
	}
}

func TestARestoredClusterReadsTheLaterClicksFromKafkaAgain(t *testing.T) {
	small := []rig.Option{rig.Copies(1), rig.Flags("--shards", "2")}
	lost, file := rig.Start(t, rig.Cluster, small...), filepath.Join(t.TempDir(), "hopline.backup")
	api := lost.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/kept"})
	lost.Open(t, link.Code).WantRedirect(link.URL)
	lost.WaitForClicks(t)
	operate(t, lost, "backup", file).WantSuccess()
	late := api.CreateLink(rig.JSON{"url": "https://example.com/late"})
	lost.Open(t, late.Code).WantRedirect(late.URL)
	lost.Open(t, link.Code).WantRedirect(link.URL)
	lost.WaitForClicks(t)
	lost.Kill()

	restored := rig.Start(t, rig.Cluster, append(small, rig.Stopped(), rig.Flags("--kafka-topic", lost.Topic))...)
	restored.Topic = lost.Topic
	operate(t, restored, "restore", file, "--shards", "2").WantSuccess()
	restored.Start(t)
	restored.Open(t, late.Code).Want(404)
	wantFinalClicks(t, restored, link.Code, 2, 0)

	restored.Analytics[0].Stop(t)
	restored.Open(t, link.Code).WantRedirect(link.URL)
	operate(t, restored, "recover").WantSuccess()
	restored.Start(t)
	wantFinalClicks(t, restored, link.Code, 3, 0)
}

func TestRecoverAfterAShardFileWasPutBack(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--shards", "2"))
	node, api := in.Node(0), in.API(t)
	// Groups take the shards in turn, and the default group has the first.
	second, first := api.NewGroup(), api.NewGroup()
	shard := filepath.Join(node.DataDir, "shard-01.db")
	node.Stop(t)
	old := readOrFail(t, shard)
	node.Start(t)
	kept, lost := api.CreateLinks(first, 40), api.CreateLinks(second, 40)
	node.Stop(t)
	writeOrFail(t, shard, old)

	operate(t, in, "check").WantFailure("hopline recover")
	operate(t, in, "recover").WantSuccess()
	operate(t, in, "check").WantSuccess()
	node.Start(t)
	for _, link := range kept {
		in.Open(t, link.Code).WantRedirect(link.URL)
	}
	retired := 0
	for _, link := range lost {
		if in.Open(t, link.Code).Status == 410 {
			retired++
			api.Post("/api/v1/links", rig.JSON{"url": link.URL, "code": link.Code, "group": second}).WantProblem(409)
		}
	}
	if retired == 0 {
		t.Error("no code of a lost link was retired")
	}
}
