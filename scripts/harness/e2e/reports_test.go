package e2e

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var twoVariants = []rig.JSON{{"url": "https://example.com/a", "weight": 3}, {"url": "https://example.com/b", "weight": 1}}

// prepareReport makes the A/B test or the share that an example of the reference needs.
func (r *exampleReader) prepareReport(operation string) {
	var tested, winner string
	switch {
	case operation == "deleteShare":
		r.values["SHARE_ID"] = r.admin.Post("/api/v1/shares", rig.JSON{"group": r.value("GROUP_ID")}).Want(201).Text("id")
	case strings.Contains(operation, "Link"):
		r.values["LINK_CODE"] = r.admin.CreateLink(rig.JSON{"url": "https://example.com/", "variants": twoVariants}).Code
		tested, winner = rig.LinkPath(r.values["LINK_CODE"]), "1"
	default:
		r.values["CAMPAIGN_ID"] = finishedJob(r.t, r.admin, campaignsPath+"?code_column=none&variants="+url.QueryEscape(`[{"url":"example.com/a"},{"url":"example.com/b"}]`))
		tested, winner = campaignsPath+"/"+r.values["CAMPAIGN_ID"], "A"
	}
	if strings.HasPrefix(operation, "undo") {
		r.admin.Post(tested+"/winner", rig.JSON{"variant": winner})
	}
}

// sharedPath returns what Process.Open takes for a share's address.
func sharedPath(address string) string { return "-/shared/" + path.Base(strings.TrimSpace(address)) }

func wantOnPage(t *testing.T, page *rig.Response, shown, hidden []string) {
	t.Helper()
	for i, text := range append(shown, hidden...) {
		if want := i < len(shown); strings.Contains(string(page.Body), text) != want {
			t.Errorf("%q should be on the page: %v\n%s", text, want, page.Body)
		}
	}
}

func TestASharedReportHasTotalsOnly(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, console := in.API(t), in.Consoles[len(in.Consoles)-1]
		file := "name,phone,city,tier,agent,plan\n"
		for i := range 11 {
			file += fmt.Sprintf("Customer%d,138001380%02d,%s,goldtier,agent@example.org,%s\n", i, i, []string{"<i>Leeds</i>", fmt.Sprint("Tinyton", i)}[i/6], []string{"allbutone", "justone"}[i/10])
		}
		job := startSheetJob(api, campaignsPath, file, map[string]string{"template": "https://example.com/personal?u={phone}"}).wait(t, 11, 0)
		code := sheetCodes(t, job.sheet(t, ""))[0]
		in.Open(t, code, rig.Header("Referer", "https://mail.example/inbox/ann")).Want(302)
		api.WaitClicks(code, 1, 0)
		orders := sheetSave(t, "orders.csv", fmt.Appendf(nil, "order,phone,total\n%s,+8613800138000,\"¥1,200.50\"\nx,13900000000,5\n", rig.Unique("order")))
		printed := in.Run(t, "campaign", "orders", job.ID, orders, "--match", "phone", "--amount-column", "total", "--currency", "CNY").WantSuccess()
		sheetWant(t, strings.Fields(printed)[5:10], "clicked", "1", "1", "1200.50", "CNY")
		api.Upload(job.path+"/conversions", "orders.csv", []byte("order;phone;total\ny;13800138001;1,200\n"),
			map[string]string{"match": "phone", "id_column": "order", "amount_column": "total", "currency": "CNY"}).WantProblem(422, "ambiguous", "row 2")

		private := []string{"Customer", "138001380", code, "example.com/personal", "mail.example", "Tinyton", "goldtier", "agent@", "<i>Leeds", "allbutone", "justone"}
		address := in.Run(t, "share", "create", "--campaign", job.ID, "--column", "city", "--column", "phone", "--column", "agent", "--column", "plan", "--expires-in", "1d").WantSuccess()
		page := console.Open(t, sharedPath(address)).Want(200)
		wantOnPage(t, page, []string{"Leeds", "1,200.50 CNY", "11 other values"}, private)
		sheetWant(t, []string{page.Header.Get("X-Robots-Tag")}, "noindex, nofollow, noarchive")
		api.Post("/api/v1/shares", rig.JSON{"code": code}).WantProblem(422, "one person")
		api.Post("/api/v1/shares", rig.JSON{"campaign": job.ID, "group": job.Group}).WantProblem(422, "exactly one")
		api.Post("/api/v1/shares", rig.JSON{"group": job.Group, "expires_at": "2020-01-01T00:00:00Z"}).WantProblem(422, "expires_at")

		body, once := rig.JSON{"group": job.Group, "password": "open sesame"}, rig.Header("Idempotency-Key", rig.Unique("key"))
		made := api.Post("/api/v1/shares", body, once).Want(201)
		sheetWant(t, []string{api.Post("/api/v1/shares", body, once).Want(201).Text("url")}, made.Text("url"))
		locked := sharedPath(made.Text("url"))
		wantOnPage(t, console.Open(t, locked, rig.Header("Cookie", "hopline_report=99999999999999.00")), []string{`type="password"`}, []string{"1,200.50"})
		console.Submit(t, locked, url.Values{"password": {"guess"}}).Want(403)
		pass, _, _ := strings.Cut(console.Submit(t, locked, url.Values{"password": {"open sesame"}}).Want(200).Header.Get("Set-Cookie"), ";")
		wantOnPage(t, console.Open(t, locked, rig.Header("Cookie", pass)).Want(200), []string{"1,200.50 CNY"}, private)
		in.Run(t, "share", "delete", made.Text("id")).WantSuccess()
		console.Open(t, locked, rig.Header("Cookie", pass)).Want(404)

		audit := string(api.Get("/api/v1/audit?limit=1000").Want(200).Body)
		for _, action := range []string{"share.create", "share.open", "share.end", "campaign.add_orders"} {
			if !strings.Contains(audit, action) {
				t.Errorf("the audit log lacks %s", action)
			}
		}
		api.Delete(job.path).Want(204)
		console.Open(t, sharedPath(address)).Want(404)
	})
}

func TestAShareEndsWithItsKeyItsTimeOrItsGroupAndIsRationed(t *testing.T) {
	t.Parallel()
	in := rig.Start(t, rig.Single, rig.Flags("--rate-limits", "on"))
	api := in.API(t)
	group, key := api.NewGroup(), api.Post("/api/v1/keys", rig.JSON{"name": "agency"}).Want(201)
	share := func(as *rig.Client, body rig.JSON) string {
		body["group"] = group
		return sharedPath(as.Post("/api/v1/shares", body).Want(201).Text("url"))
	}
	end := time.Now().Add(2 * time.Second)
	brief, byKey := share(api, rig.JSON{"expires_at": end}), share(api.As(key.Text("key")), rig.JSON{})
	in.Open(t, byKey).Want(200)
	api.Delete("/api/v1/keys/" + key.Text("id")).Want(204)
	in.Open(t, byKey).Want(404)
	workspace := api.Get("/api/v1/workspace").Want(200).Text("id")
	maker := accountsInvite(t, api, workspace, "editor")
	byMember := sharedPath(maker.do("POST", "/api/v1/shares", rig.JSON{"group": group}).Want(201).Text("url"))
	in.Open(t, byMember).Want(200)
	api.Delete("/api/v1/members/" + maker.do("GET", "/api/v1/account", nil).Text("id")).Want(204)
	in.Open(t, byMember).Want(404)
	locked := share(api, rig.JSON{"password": "open sesame"})
	accountsUntilLimited(t, 403, func(int) *rig.Response { return in.Consoles[0].Submit(t, locked, url.Values{"password": {"guess"}}) })
	in.Consoles[0].Submit(t, locked, url.Values{"password": {"open sesame"}}).Want(429)
	time.Sleep(time.Until(end))
	in.Open(t, brief).Want(404)
	share(api, rig.JSON{})
	api.Delete("/api/v1/groups/" + group)
	if left := rig.List[rig.JSON](api, "/api/v1/shares"); len(left) != 0 {
		t.Errorf("these shares are left: %v", left)
	}
	rig.Eventually(t, func() error { return in.Consoles[0].CheckStatus(brief, 429) })
}

func TestALinksWinnerGetsEveryoneUntilThatIsUndone(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		code := api.CreateLink(rig.JSON{"url": "https://example.com/", "variants": twoVariants, "click_id_param": "hl"}).Code
		address := rig.LinkPath(code)
		api.Post(address+"/winner", rig.JSON{"variant": "3"}).WantProblem(422, "variant")
		api.Delete(address + "/winner").WantProblem(409)
		api.Post(address+"/winner", rig.JSON{"variant": "2"}, rig.Header("If-Match", `"9"`)).WantProblem(412)
		chosen := api.Post(address+"/winner", rig.JSON{"variant": "2"}, rig.Header("If-Match", `"1"`)).Want(200)
		sheetWant(t, []string{chosen.Header.Get("ETag"), fmt.Sprint(len(chosen.JSON()["variants"].([]any)))}, `"2"`, "1")
		api.Delete(address+"/winner", rig.Header("If-Match", `"1"`)).WantProblem(412)
		destination, clickID, _ := strings.Cut(in.Open(t, code).Want(302).Location(), "?hl=")
		sheetWant(t, []string{destination}, "https://example.com/b")
		for range 2 {
			api.Post("/api/v1/conversions", rig.JSON{"click_id": clickID, "event": "purchase", "external_id": rig.Unique("order")}).Want(201)
		}
		test := api.Get(address + "/ab-test").Want(200).JSON()
		sheetWant(t, []string{fmt.Sprint(test["winner"], " ", test["summary"], test["variants"].([]any)[0])},
			"2 It is too early to tell.map[high:1 low:0.2065 name:2 rate:1 successes:1 trials:1 url:https://example.com/b]")

		api.Patch(address, rig.JSON{"title": "Kept"}).Want(200)
		api.Delete(address + "/winner").Want(200)
		link := api.Get(address).JSON()
		sheetWant(t, []string{fmt.Sprint(link["title"], link["variants"])}, "Kept[map[id:1 url:https://example.com/a weight:3] map[id:2 url:https://example.com/b weight:1]]")
		shared := api.Post("/api/v1/shares", rig.JSON{"code": code}).Want(201).Text("url")
		wantOnPage(t, in.Consoles[0].Open(t, sharedPath(shared)).Want(200), []string{"1 of 1 bought"}, []string{"example.com/b", "Send everyone"})
	})
}
