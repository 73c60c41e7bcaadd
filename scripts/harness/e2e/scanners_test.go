package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// The process is killed while the scanners' clicks wait for their verdicts. The fault
// test does that to a cluster.
func TestScannersDoNotCountOrSpendALink(t *testing.T) {
	t.Parallel()
	in := rig.Start(t, rig.Single, rig.Flags("--ip-storage", "none", "--trusted-proxies", "127.0.0.1"))
	api, home, cloud := in.API(t), rig.From("73.9.9.9"), rig.From("54.160.1.1")
	links := "?link=hidden=example.com&link=offer=example.com/offer&link=stop=example.com/stop"
	api.Upload(campaignsPath+links, "list.csv", []byte("name\nAnn\n"), map[string]string{"trap": "stop", "opt_out": "stop"}).WantProblem(422, "trap")
	job := startSheetJob(api, campaignsPath+links, "name\nAnn\nBo\nCy\nDi\n", map[string]string{"trap": "Hidden", "opt_out": "stop", "bare_code": "true"})
	job.path = campaignsPath + "/" + job.ID
	rows := job.wait(t, 4, 0).sheet(t, "")
	offers, stops, traps := sheetColumn(t, rows, "code_offer"), sheetColumn(t, rows, "code_stop"), sheetColumn(t, rows, "code_hidden")

	in.Open(t, offers[0], home).Want(302)
	in.Open(t, stops[0], home).Want(302)
	in.Open(t, traps[1], cloud).Want(302)
	in.Open(t, offers[1], cloud).Want(302)
	in.Open(t, offers[2], rig.From("40.94.1.1"), rig.Method(http.MethodHead), rig.UserAgent("")).Want(302)
	in.Open(t, offers[2], cloud).Want(302)
	in.Open(t, offers[3], cloud).Want(302) // a person behind a VPN
	in.WaitForClicks(t)
	in.Kill()
	in.Start(t)

	type logged struct {
		Code, Network string
		Reason        string   `json:"bot_reason"`
		Signals       []string `json:"bot_signals"`
	}
	var log []logged
	rig.Eventually(t, func() error {
		if log = rig.List[logged](api, "/api/v1/groups/"+job.Group+"/clicks"); len(log) != 7 {
			return fmt.Errorf("the log is %v", log)
		}
		return nil
	})
	var verdicts []string
	for _, c := range log {
		verdicts = append(verdicts, c.Reason+":"+strings.Join(c.Signals, "+"))
	}
	slices.Sort(verdicts)
	sheetWant(t, verdicts, ":network", "head_request:network", "scanner:burst", "scanner:burst",
		"scanner:network+head_first", "scanner:network+near_trap", "scanner:network+trap")
	wantReach := func(want string) {
		t.Helper()
		reach := api.Get(job.path + "/reach").Want(200).JSON()
		sheetWant(t, []string{fmt.Sprint(reach["clicked"], reach["opted_out"], reach["scanner_only"])}, want)
	}
	wantReach("1 0 3")
	in.Run(t, "scanners", "overrule", offers[0]).WantSuccess()
	wantReach("2 1 2")
	api.Post("/api/v1/overrules", rig.JSON{"code": stops[0], "people": false}).Want(204)
	api.Post("/api/v1/overrules", rig.JSON{}).WantProblem(422, "network")

	amazon := log[slices.IndexFunc(log, func(c logged) bool { return c.Code == offers[3] })].Network
	oneUse := func() string { return api.CreateLink(rig.JSON{"url": "https://example.com/", "max_clicks": 1}).Code }
	code := oneUse()
	in.Open(t, code, cloud).Want(200)
	in.Open(t, code, home).Want(302)
	api.WaitClicks(code, 1, 1)

	// A person there goes on by hand. A script's post and a known bot's do not.
	code, onward := oneUse(), url.Values{"onward": {"1"}}
	in.Node(0).Submit(t, code, url.Values{"proof": {""}}, cloud).Want(200)
	in.Node(0).Submit(t, code, onward, cloud, rig.UserAgent(rig.Preview)).Want(200)
	in.Node(0).Submit(t, code, onward, cloud).Want(303)
	in.Node(0).Submit(t, code, onward, cloud).Want(410)
	api.WaitClicks(code, 1, 2)
	code = api.CreateLink(rig.JSON{"url": "https://example.com/", "max_clicks": 1, "password": "sesame"}).Code
	in.Node(0).Submit(t, code, onward, cloud).Want(403)
	in.Node(0).Submit(t, code, url.Values{"password": {"sesame"}}, cloud).Want(303)

	in.Run(t, "scanners", "trust", amazon).WantSuccess()
	wantReach("3 0 1")
	in.Open(t, oneUse(), cloud).Want(302)
	in.Run(t, "scanners", "trust", amazon, "--undo").WantSuccess()
	wantReach("1 0 3")

	in.Run(t, "scanners", "off").WantSuccess()
	code = oneUse()
	in.Open(t, code, cloud, rig.UserAgent(strings.Replace(rig.Desktop, "131", "79", 1))).Want(302)
	api.WaitClicks(code, 1, 0)
}
