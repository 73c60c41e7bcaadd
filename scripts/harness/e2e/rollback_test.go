package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// dumpServer dumps an installation's schemas on one server, and returns what loads them back.
func dumpServer(t *testing.T, in *rig.Installation, server int, schemas ...string) (load func()) {
	dsn, err := mysql.ParseDSN(in.Servers.MySQL[server])
	if err != nil {
		t.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(dsn.Addr)
	login := []string{"--no-defaults", "--host", host, "--port", port, "--user", dsn.User, "--password=" + dsn.Passwd}
	args := append(slices.Clone(login), "--single-transaction", "--hex-blob", "--databases")
	for _, schema := range schemas {
		args = append(args, in.Prefix+"_"+schema)
	}
	dump := rig.Run(t, exec.Command(rig.Tool(t, "mariadb-dump"), args...)).WantSuccess()
	return func() {
		client := exec.Command(rig.Tool(t, "mariadb"), login...)
		client.Stdin = strings.NewReader(dump)
		rig.Run(t, client).WantSuccess()
	}
}

// wantHeldUntilRecovered loses what follows a call of save on the first server,
// which has the control schema and the first shard.
func wantHeldUntilRecovered(t *testing.T, in *rig.Installation, save func() (goBack func())) {
	api := in.API(t)
	var groups []string
	var old, lost []rig.Link
	for range 2 {
		group := api.Post("/api/v1/groups", rig.JSON{"name": rig.Unique("counted"), "code_strategy": "counter"}).Want(http.StatusCreated).Text("id")
		groups, old = append(groups, group), append(old, api.CreateLinks(group, 2)...)
	}
	click := func() {
		for _, link := range old {
			in.Open(t, link.Code).WantRedirect(link.URL)
		}
	}
	goBack := save()
	for _, group := range groups {
		lost = append(lost, api.CreateLinks(group, 10)...)
	}
	click()
	in.WaitForClicks(t)
	goBack()

	wantNo404 := func() {
		for _, link := range lost {
			if answer := in.Open(t, link.Code); answer.Status != http.StatusServiceUnavailable {
				answer.WantRedirect(link.URL)
			}
		}
	}
	wantNo404()
	for _, p := range in.Processes {
		awaitGauge(t, p, "hopline_database_went_back", 1)
	}
	wantNo404()
	click()
	api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/held"}).WantProblem(http.StatusServiceUnavailable, "hopline recover")
	in.Creators[0].Ops(t, "/readyz").Want(http.StatusServiceUnavailable)

	in.Creators[0].Stop(t)
	operate(t, in, "recover").WantSuccess()
	in.Start(t)
	for _, link := range old {
		api.WaitClicks(link.Code, 2, 0)
	}
	if err := wantMetric(t, in.Analytics[0], "hopline_click_gaps_total", 0); err != nil {
		t.Error(err)
	}
	for _, group := range groups {
		for _, link := range api.CreateLinks(group, 20) {
			if slices.ContainsFunc(lost, func(l rig.Link) bool { return l.Code == link.Code }) {
				t.Errorf("the code %s was given out again", link.Code)
			}
			in.Open(t, link.Code).WantRedirect(link.URL)
		}
	}
	for _, p := range in.Processes {
		awaitGauge(t, p, "hopline_database_went_back", 0)
	}
}

func TestAServerThatWentBackInTime(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "2"))
	t.Run("by a dump, while all runs", func(t *testing.T) {
		wantHeldUntilRecovered(t, in, func() func() { return dumpServer(t, in, 0, "control", "s00") })
	})
	t.Run("while nothing runs", func(t *testing.T) {
		api := in.API(t)
		groups := []string{api.NewGroup(), api.NewGroup()}
		load := dumpServer(t, in, 1, "s01")
		lost := slices.Concat(api.CreateLinks(groups[0], 5), api.CreateLinks(groups[1], 5))
		for _, p := range in.Processes {
			p.Stop(t)
		}
		load()
		in.Node(0).Start(t)
		in.Consoles[0].Start(t)
		held := 0
		for _, link := range lost {
			if answer := in.Open(t, link.Code); answer.Status == http.StatusServiceUnavailable {
				held++
			} else {
				answer.WantRedirect(link.URL)
			}
		}
		if held < 5 {
			t.Errorf("%d links gave 503, though five are lost", held)
		}
		rig.Eventually(t, func() error {
			var status struct {
				Warnings []struct{ Code, Server string }
			}
			api.Get("/api/v1/admin/status").Want(http.StatusOK).Decode(&status)
			if len(status.Warnings) == 0 {
				return errors.New("the status has no warning")
			}
			if w := status.Warnings[0]; w.Code != "database_went_back" || !strings.Contains(in.Servers.MySQL[1], w.Server) {
				return fmt.Errorf("the warning is %+v", w)
			}
			return nil
		})
	})
}
