package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/scripts/harness/rig"
)

const conversionsPath = "/api/v1/conversions"

// openShop returns the owner of a new workspace, and its key for conversions.
func openShop(t *testing.T, in *rig.Installation) (owner *rig.Client, key string) {
	admin := in.API(t)
	workspace := accountsIn(accountsWorkspace(t, admin))
	newKey := func(fields rig.JSON) string {
		return admin.Post("/api/v1/keys", fields, workspace).Want(201).Text("key")
	}
	return admin.As(newKey(rig.JSON{"name": "owner"})), newKey(rig.JSON{"name": "shop", "conversions_only": true})
}

// clickID opens a link whose parameter is hl.
func clickID(t *testing.T, in *rig.Installation, code string, tweaks ...rig.Tweak) string {
	t.Helper()
	destination, err := url.Parse(in.Open(t, code, tweaks...).Want(http.StatusFound).Location())
	sheetCheck(t, err)
	return destination.Query().Get("hl")
}

type salesFigures struct {
	Conversions int
	Revenue     []struct{ Currency, Amount string }
}

func (s salesFigures) String() string { return fmt.Sprint(s.Conversions, " ", s.Revenue) }

type salesReport struct {
	Total            salesFigures `json:"-"`
	Previous         salesFigures `json:"previous_sales"`
	Series, Variants []salesFigures
}

func wantSales(t *testing.T, api *rig.Client, path, want string) (report salesReport) {
	t.Helper()
	answer := api.Get(path).Want(200)
	answer.Decode(&report)
	if answer.Decode(&report.Total); report.Total.String() != want {
		t.Errorf("%s has %v; want %s", path, report.Total, want)
	}
	return report
}

func TestFromClickToRefund(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, key := openShop(t, in)
		shop, group := api.As(key), api.NewGroup()
		link := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": group, "click_id_param": "hl", "variants": []rig.JSON{{"url": "https://example.com/b#top", "weight": 1}}})
		other := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": api.NewGroup()})
		in.Open(t, other.Code).WantRedirect(other.URL)
		api.Post("/api/v1/links", rig.JSON{"url": other.URL, "click_id_param": "hl="}).WantProblem(422, "click_id_param")

		id := clickID(t, in, link.Code)
		order := rig.JSON{"click_id": id, "event": "purchase", "external_id": "订单 1", "amount": "59.9", "currency": "cny"}
		var created atomic.Int64
		rig.Concurrently(t, 8, 8, func(i int) error {
			answer, err := in.Consoles[i%len(in.Consoles)].API(t).As(key).Try("POST", conversionsPath, order)
			if err != nil || answer.Status == 200 {
				return err
			}
			created.Add(1)
			return answer.Check(201)
		})
		first := shop.Post(conversionsPath, rig.JSON{"code": other.Code, "event": "Purchase", "external_id": "订单 1"}).Want(200)
		if created.Load() != 1 || first.Text("code") != link.Code || first.Text("amount") != "59.90" {
			t.Errorf("%d were new, and a repeat for another link gets %v", created.Load(), first)
		}

		in.API(t).Post(conversionsPath, order).WantProblem(422, "click_id", "this workspace")
		for words, change := range map[string]rig.JSON{
			"this workspace": {"click_id": strings.Repeat("A", 20) + id[20:]}, "send it whole": {"click_id": id[:40]},
			"one or the other": {"code": link.Code}, "order's own id": {"external_id": " "}, "must be a string": {"amount": 59.9},
			"decimal places": {"amount": "1.005", "currency": "USD"}, "ISO 4217": {"amount": "1"}, "future": {"at": "2999-01-01T00:00:00Z"},
		} {
			body := rig.JSON{"click_id": id, "external_id": "refused"}
			for name, value := range change {
				body[name] = value
			}
			shop.Post(conversionsPath, body).WantProblem(422, words)
		}

		earlier := time.Now().AddDate(0, 0, -10).UTC()
		shop.Post(conversionsPath, rig.JSON{"code": other.Code, "external_id": "2", "amount": "1200", "currency": "JPY", "at": earlier.Format(time.RFC3339)}).Want(201)
		rpc := kitexClient(t, in, key)
		made, err := rpc.CreateConversion(t.Context(), &hoplinev1.CreateConversionRequest{ClickId: id, ExternalId: "3", Amount: "0.10", Currency: "CNY"})
		wantRPC(t, err, "")
		shop.Post(conversionsPath, rig.JSON{"code": link.Code, "event": "sign-up", "external_id": "3"}).Want(201)

		if got := wantSales(t, api, rig.LinkPath(link.Code)+"/stats", "3 [{CNY 60.00}]").Variants[0].String(); got != "2 [{CNY 60.00}]" {
			t.Errorf("the variant has %s", got)
		}
		series := wantSales(t, api, "/api/v1/workspace/stats?tz=UTC", "4 [{CNY 60.00} {JPY 1200}]").Series
		if len(series) < 11 || series[0].String() != "1 [{JPY 1200}]" || series[1].String() != "0 []" {
			t.Errorf("the series is %v", series)
		}
		lately := "?tz=UTC&from=" + earlier.AddDate(0, 0, 3).Format(time.DateOnly)
		if got := wantSales(t, api, "/api/v1/workspace/stats"+lately+"&compare=true", "3 [{CNY 60.00}]").Previous.String(); got != "1 [{JPY 1200}]" {
			t.Errorf("the period before has %s", got)
		}
		sheetWant(t, sheetColumn(t, sheetCells(t, api.Get("/api/v1/workspace/stats.csv?tz=UTC").Body), "revenue_JPY")[:3], "1200", "1200", "0")
		in.WaitForClicks(t)
		wantSales(t, api, "/api/v1/workspace/stats?referrer=(none)", "2 [{CNY 60.00}]")
		wantSales(t, api, "/api/v1/workspace/stats?referrer=example.org", "0 []")
		wantSales(t, api, "/api/v1/workspace/stats?event=sign-up", "1 []")
		for query, want := range map[string]int{"?limit=1": 4, lately: 3, "?group=" + group: 3, "?code=" + other.Code: 1, "?external_id=3": 2, "?event=Sign-up": 1} {
			if got := len(rig.List[rig.JSON](shop, conversionsPath+query)); got != want {
				t.Errorf("%s lists %d; want %d", query, got, want)
			}
		}

		shop.Delete(conversionsPath + "/" + first.Text("id")).Want(204)
		shop.Delete(conversionsPath + "/" + first.Text("id")).WantProblem(404)
		if late := shop.Post(conversionsPath, order).Want(200); late.JSON()["deleted"] != true {
			t.Errorf("a repeat after the refund gets %v", late)
		}
		_, err = rpc.DeleteConversion(t.Context(), &hoplinev1.DeleteConversionRequest{Id: made.GetConversion().GetId()})
		wantRPC(t, err, "")
		left, err := rpc.ListConversions(t.Context(), &hoplinev1.ListConversionsRequest{Group: group})
		if wantRPC(t, err, ""); len(left.GetConversions()) != 1 {
			t.Errorf("RPC lists %v", left)
		}
		wantSales(t, api, "/api/v1/groups/"+group+"/stats", "1 []")
		api.Delete("/api/v1/groups/" + group).Want(204)
		wantSales(t, api, "/api/v1/workspace/stats", "1 [{JPY 1200}]")
		shop.Post(conversionsPath, order).WantProblem(422, "has been deleted")
	})
}

func TestARecipientsOrderIsGuardedAndErased(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, key := openShop(t, in)
		job := startSheetJob(api, campaignsPath, "phone\n13866660001\n13866660002\n", map[string]string{"template": "https://example.com/o?u={phone}", "click_id_param": "hl"}).wait(t, 2, 0)
		codes := sheetCodes(t, job.sheet(t, ""))
		ids := []string{clickID(t, in, codes[0]), clickID(t, in, codes[1])}
		post := func(i int, order string) *rig.Response {
			return api.As(key).Post(conversionsPath, rig.JSON{"click_id": ids[i], "external_id": order, "amount": "10", "currency": "CNY"})
		}
		wantNone(t, "the answer to the shop", string(post(0, "ORDER-ONE").Want(201).Body), codes[0])
		post(1, "ORDER-TWO").Want(201)
		workspace := api.Get("/api/v1/workspace").Text("id")
		viewer := api.As(in.API(t).Post("/api/v1/keys", rig.JSON{"name": "reads", "read_only": true}, accountsIn(workspace)).Text("key"))
		wantNone(t, "a reader's list", string(viewer.Get(conversionsPath).Want(200).Body), codes[0], "ORDER-")
		viewer.Get(conversionsPath + "?external_id=ORDER-ONE").WantProblem(403)
		person := rig.JSON{"value": "13866660001"}
		if file := api.Post(recipientsPath+"/download", person).Want(200); !strings.Contains(string(file.Body), "ORDER-ONE") {
			t.Errorf("the person's file lacks their order: %s", file.Body)
		}

		wantOrders := func(want string) {
			t.Helper()
			rig.Eventually(t, func() error {
				var got string
				for _, c := range rig.List[rig.JSON](api, conversionsPath) {
					got += fmt.Sprint(c["external_id"])
				}
				if got != want {
					return fmt.Errorf("the orders are %q; want %q", got, want)
				}
				return nil
			})
		}
		api.Post(recipientsPath+"/erase", person).Want(200)
		wantOrders("ORDER-TWO")
		post(0, "ORDER-ONE").Want(200)
		post(0, "ORDER-LATE").Want(201)
		wantOrders("ORDER-TWO")
		wantNone(t, "the audit log", string(in.API(t).Get("/api/v1/audit", accountsIn(workspace)).Want(200).Body), "ORDER-")
		api.Post(job.path+"/erase", nil).Want(200)
		post(1, "ORDER-LATER").Want(201)
		wantOrders("")

		job = startSheetJob(api, campaignsPath, "url\nhttps://example.com/\n", map[string]string{"group": job.Group}).wait(t, 1, 0)
		api.Post(conversionsPath, rig.JSON{"code": sheetCodes(t, job.sheet(t, ""))[0], "external_id": "ORDER-LAST"}).Want(201)
		api.Delete(job.path).Want(204)
		wantOrders("")
		wantSales(t, api, "/api/v1/groups/"+job.Group+"/stats", "5 [{CNY 40.00}]")
	})
}

func TestTheShopOfTheGuideWorks(t *testing.T) {
	t.Parallel()
	in, address := rig.Shared(t, rig.Single), rig.FreeAddr(t)
	api, key := openShop(t, in)
	program := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(readOrFail(t, rig.Path("docs/conversions.md")))[1]
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.CommandContext(t.Context(), rig.Tool(t, "python3"), sheetSave(t, "shop.py", program))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOPLINE_URL=" + in.Consoles[0].URL(), "HOPLINE_KEY=" + key, "PORT=" + port}
	sheetCheck(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed when the test ends

	link := api.CreateLink(rig.JSON{"url": "http://" + address + "/offer", "click_id_param": "hl"})
	destination := in.Open(t, link.Code).Want(http.StatusFound).Location()
	var page *rig.Response
	rig.Eventually(t, func() (err error) {
		page, err = rig.TrySend("GET", destination, nil)
		return err
	})
	cookie, _, _ := strings.Cut(page.Header.Get("Set-Cookie"), ";")
	receipt, err := rig.TrySend("POST", "http://"+address+"/checkout", nil, rig.Header("Cookie", cookie))
	sheetCheck(t, err)
	wantSales(t, api, rig.LinkPath(link.Code)+"/stats", "1 [{CNY 59.90}]")
	if found := rig.List[json.RawMessage](api, conversionsPath+"?external_id="+string(receipt.Body)); len(found) != 1 {
		t.Errorf("the order %s has the conversions %s", receipt.Body, found)
	}
}

func TestAConversionProvesItsClickAPersons(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": api.NewGroup(), "click_id_param": "hl"})
		asBot := func() string { return clickID(t, in, link.Code, rig.UserAgent("curl/8.11.1")) }
		buy := func(id string) { api.Post(conversionsPath, rig.JSON{"click_id": id, "external_id": id}).Want(201) }
		stored := asBot()
		other := asBot()
		api.WaitClicks(link.Code, 0, 2)
		buy(stored)
		buy(asBot())
		api.WaitClicks(link.Code, 2, 1)
		order := rig.Unique("order")
		api.Post(conversionsPath, rig.JSON{"code": link.Code, "external_id": order, "amount": "5", "currency": "UYU"}).Want(201)
		api.Post(conversionsPath, rig.JSON{"click_id": other, "external_id": order}).Want(200)
		api.WaitClicks(link.Code, 3, 0)
		top := rig.List[salesFigures](api, "/api/v1/groups/"+link.Group+"/top-links")
		sheetWant(t, []string{fmt.Sprint(top)}, "[3 [{UYU 5.00}]]")
	})
}

func TestConversionsOnTheCommandLine(t *testing.T) {
	t.Parallel()
	in, order := rig.Shared(t, rig.Single), rig.Unique("order")
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/", "group": in.API(t).NewGroup()})
	id := strings.TrimSpace(in.Run(t, "conversion", "add", order, "--code", link.Code, "--amount", "5", "--currency", "eur").WantSuccess())
	in.Run(t, "conversion", "add", order, "--code", link.Code, "--amount", "5,00", "--currency", "EUR").WantFailure("--amount", "decimal point")
	if list := strings.Fields(in.Run(t, "conversion", "list", "--external-id", order).WantSuccess()); len(list) != 14 || list[7] != id || list[9] != "5.00" {
		t.Errorf("the list is %q", list)
	}
	in.Run(t, "conversion", "list", "--external-id", "").WantFailure("--external-id", "is empty")
	in.Run(t, "conversion", "delete", id).WantSuccess()
	wantSales(t, in.API(t), rig.LinkPath(link.Code)+"/stats", "0 []")
}

func TestACartIsNotShownAsAPurchase(t *testing.T) {
	t.Parallel()
	in := rig.Shared(t, rig.Single)
	api := in.API(t)
	id := finishedJob(t, api, "/api/v1/campaigns")
	job, editor := "/campaigns/"+id, accountsInvite(t, api, "1", "editor")
	group := api.Get("/api/v1" + job).Text("group")
	code := rig.List[rig.JSON](api, "/api/v1/links?group="+group)[0]["code"]
	post := func(event string) {
		api.Post(conversionsPath, rig.JSON{"code": code, "event": event, "external_id": rig.Unique("order"), "amount": "59.90", "currency": "CNY"}).Want(201)
	}
	editor.Client = editor.Unchecked()
	see := func(path, words string) {
		t.Helper()
		if page := string(editor.do("GET", path, nil).Want(200).Body); !strings.Contains(page, words) || strings.Contains(page, "119.80") {
			t.Errorf("%s lacks %q, or doubles the revenue:\n%s", path, words, page)
		}
	}
	post("add_to_cart")
	see("/-"+job+"/reach", "No event is named")
	see("/-"+job+"/follow-up", "Have no conversion of any event")
	post("purchase")
	see("/-"+job+"/reach", "count only the event “purchase”")
	for _, page := range []string{"/-/analytics", "/-/analytics/conversions"} {
		see(page+"?group="+group, "add_to_cart")
	}
	see(api.Post("/api/v1/shares", rig.JSON{"group": group}).Want(201).Text("url")[len(in.BaseURL):], "add_to_cart")
	for query, want := range map[string]string{"": "[2 [{CNY 119.80}]]", "?event=purchase": "[1 [{CNY 59.90}]]"} {
		sheetWant(t, []string{fmt.Sprint(rig.List[salesFigures](api, "/api/v1"+job+"/results"+query))}, want)
	}
	api.Get("/api/v1" + job + "/reach?event=purchase").Want(200)
	api.Post("/api/v1"+job+"/follow-ups", rig.JSON{"who": "not_converted", "event": "renewal"}).Want(202)
}
