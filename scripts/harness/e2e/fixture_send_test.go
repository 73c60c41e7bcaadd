package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// sendData is one of each thing that format 2 added, in a workspace of its own.
type sendData struct {
	Key                      string // the workspace's own
	Workspace                string
	Owner, AppSecret         string
	RecoveryCode             string
	Campaign, FollowUp       string
	Offers, Stops            []string // the codes of each row
	Group, Share             string
	Webhook, WebhookSecret   string
	Domain, DeletedGroupCode string
}

// sendFlags let a test choose its visitors' networks, and receive a webhook.
var sendFlags = rig.Flags("--trusted-proxies", "127.0.0.1", "--webhook-networks", "127.0.0.1")

// Ann buys, Bo opts out, a scanner opens Cy's links, Di does nothing and Ed is erased.
func makeSendData(t *testing.T, in *rig.Installation) *sendData {
	admin := in.API(t)
	d := &sendData{Workspace: accountsWorkspace(t, admin), Domain: admin.NewDomain()}
	inIt, owner := accountsIn(d.Workspace), accountsInvite(t, admin, d.Workspace, "owner")
	_, d.Key = owner.newKey(rig.JSON{"workspace_key": true})
	secret, codes := owner.enrol(t)
	d.Owner, d.AppSecret, d.RecoveryCode = owner.name, secret, codes[0]
	admin.Patch("/api/v1/workspace", rig.JSON{"time_zone": "Asia/Shanghai", "viewers_see_recipients": true}, inIt).Want(200)
	admin.Unchecked().Do("PUT", "/api/v1/domains/"+d.Domain+"/files/MP_verify_abc.txt", []byte("proof"), rig.Header("Content-Type", "text/plain")).Want(200)

	api := admin.As(d.Key)
	api.Post("/api/v1/overrules", rig.JSON{"network": "Example Corp"}).Want(204)
	api.CreateLink(rig.JSON{"url": "https://example.com/own", "external_id": "order-7", "metadata": rig.JSON{"crm": 9}, "preview": rig.JSON{"title": "Card"}})
	gone := api.NewGroup()
	d.DeletedGroupCode = api.CreateLink(rig.JSON{"url": "https://example.com/gone", "group": gone}).Code
	api.Delete("/api/v1/groups/" + gone).Want(204)

	job := startSheetJob(api, campaignsPath+"?link=offer=example.com/offer&link=stop=example.com/stop&link=hidden=example.com",
		"name,phone\nAnn,13800138000\nBo,13800138001\nCy,13800138002\nDi,13800138003\nEd,13800138004\n",
		map[string]string{"opt_out": "stop", "trap": "hidden", "bare_code": "true", "click_id_param": "hl", "message": "Hi {name}: {code:offer} Stop: {code:stop}"})
	job.path = campaignsPath + "/" + job.ID
	rows := job.wait(t, 5, 0).sheet(t, "")
	d.Campaign, d.Group, d.Offers, d.Stops = job.ID, job.Group, sheetColumn(t, rows, "code_offer"), sheetColumn(t, rows, "code_stop")
	cloud := rig.From("54.160.1.1")
	order := rig.JSON{"click_id": clickID(t, in, d.Offers[0], rig.From("73.9.9.9")), "external_id": "A-1", "amount": "59.90", "currency": "CNY"}
	api.Post(conversionsPath, order).Want(201)
	in.Open(t, d.Stops[1], rig.From("73.9.8.8")).Want(302)
	in.Open(t, sheetColumn(t, rows, "code_hidden")[2], cloud).Want(302)
	in.Open(t, d.Offers[2], cloud).Want(302)
	rig.Eventually(t, func() error {
		if log := rig.List[rig.JSON](api, "/api/v1/groups/"+d.Group+"/clicks"); len(log) != 4 {
			return fmt.Errorf("the log is %v", log)
		}
		return nil
	})
	api.Post("/api/v1/recipients/erase", rig.JSON{"value": "13800138004"}).Want(200)
	d.FollowUp = api.Post(job.path+"/follow-ups", rig.JSON{"who": "not_clicked"}).Want(202).Text("id")
	(&sheetJob{api: api, path: campaignsPath + "/" + d.FollowUp}).wait(t, 2, 0)
	d.Share = sharedPath(api.Post("/api/v1/shares", rig.JSON{"campaign": d.Campaign}).Want(201).Text("url"))

	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	hook := admin.Post("/api/v1/webhooks", rig.JSON{"url": receiver.URL, "types": []string{"link.restored"}}, inIt).Want(201)
	d.Webhook, d.WebhookSecret = hook.Text("id"), hook.Text("secret")
	return d
}

// renew changes, in a stopped installation, what ties the data to the day and the machine
// that wrote it: the age of the events, the app's last code and the webhook's address.
// It returns whether each request to the webhook was rightly signed.
func (d *sendData) renew(t *testing.T, dir string) (signed <-chan bool) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(d.WebhookSecret, "whsec_"))
	sheetCheck(t, err)
	verdicts := make(chan bool, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(r.Header.Get("Webhook-Id") + "." + r.Header.Get("Webhook-Timestamp") + "." + string(body)))
		verdicts <- r.Header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}))
	t.Cleanup(receiver.Close)
	change := func(file, statement string, args ...any) {
		db, err := sql.Open("sqlite", file)
		sheetCheck(t, err)
		_, err = db.ExecContext(t.Context(), statement, args...)
		sheetCheck(t, err, db.Close())
	}
	change(filepath.Join(dir, "control.db"), "UPDATE webhooks SET url = ?", receiver.URL)
	change(filepath.Join(dir, "control.db"), "UPDATE second_factors SET last_step = 0")
	shards, _ := filepath.Glob(filepath.Join(dir, "shard-*.db"))
	for _, shard := range shards {
		change(shard, "UPDATE event_log SET at = ?", time.Now().UnixMilli())
	}
	return verdicts
}

func (d *sendData) want(t *testing.T, in *rig.Installation, signed <-chan bool) {
	admin, api, inIt := in.API(t), in.API(t).As(d.Key), accountsIn(d.Workspace)
	wantFields := func(got rig.JSON, want string, names ...string) {
		t.Helper()
		var values []string
		for _, name := range names {
			values = append(values, fmt.Sprint(got[name]))
		}
		if strings.Join(values, " ") != want {
			t.Errorf("%v are %q, want %q", names, values, want)
		}
	}
	wantFields(api.Get("/api/v1/workspace").Want(200).JSON(), "Asia/Shanghai true", "time_zone", "viewers_see_recipients")
	wantFields(api.Get("/api/v1/workspace/scanners").JSON(), "true [Example Corp]", "detect", "trusted_networks")
	wantFields(rig.List[rig.JSON](api, "/api/v1/links?external_id=order-7")[0], "map[crm:9] map[description: image: title:Card]", "metadata", "preview")
	api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "external_id": "order-7"}).WantProblem(409)
	in.Open(t, d.DeletedGroupCode).Want(410)
	sheetWant(t, []string{string(in.Open(t, "MP_verify_abc.txt", rig.Host(d.Domain)).Want(200).Body)}, "proof")

	job := &sheetJob{api: api, path: campaignsPath + "/" + d.Campaign}
	report := job.sheet(t, "report=true")
	sheetWant(t, sheetColumn(t, report, "name")[:4], "Ann", "Bo", "Cy", "Di")
	sheetWant(t, sheetColumn(t, report, "message")[:1], "Hi Ann: "+d.Offers[0]+" Stop: "+d.Stops[0])
	sheetWant(t, sheetColumn(t, report, "opted_out")[:4], "false", "true", "false", "false")
	wantFields(api.Get(job.path+"/reach").JSON(), "1 1 1 1", "clicked", "opted_out", "scanner_only", "converted")
	wantFields(rig.List[rig.JSON](api, rig.LinkPath(d.Offers[2])+"/clicks")[0], "scanner [network near_trap]", "bot_reason", "bot_signals")
	api.Post(conversionsPath, rig.JSON{"code": d.Offers[3], "external_id": "A-1"}).Want(200)
	wantSales(t, api, "/api/v1/workspace/stats", "1 [{CNY 59.90}]")
	wantOnPage(t, in.Open(t, d.Share).Want(200), []string{"59.90"}, []string{"13800138000"})

	followUp := &sheetJob{api: api, path: campaignsPath + "/" + d.FollowUp}
	sheetWant(t, sheetColumn(t, followUp.sheet(t, ""), "name"), "Cy", "Di")
	for phone, rows := range map[string]int{"+86 138 0013 8003": 2, "13800138004": 0} {
		var found struct{ Items []rig.JSON }
		if api.Post("/api/v1/recipients/search", rig.JSON{"value": phone}).Want(200).Decode(&found); len(found.Items) != rows {
			t.Errorf("%s is in %v, want %d rows", phone, found.Items, rows)
		}
	}

	wantFields(admin.Post("/api/v1/webhooks/"+d.Webhook+"/test", nil, inIt).Want(200).JSON(), "true", "ok")
	if len(signed) != 1 || !<-signed {
		t.Error("the webhook's test did not come once, signed with its secret")
	}
	login := rig.JSON{"name": d.Owner, "password": accountsPassword}
	accountsWantCode(t, api.As("").Post("/api/v1/session", login), 422, "code_required")
	for _, login["code"] = range []string{rig.AppCode(t, d.AppSecret, 0), d.RecoveryCode} {
		api.As("").Post("/api/v1/session", login).Want(201)
	}
}

// wantEvents is for a data folder, since a backup holds none.
func (d *sendData) wantEvents(t *testing.T, in *rig.Installation) {
	var page rig.Page[feedEvent]
	in.API(t).As(d.Key).Get(eventsPath + "?limit=1000").Want(200).Decode(&page)
	var types []string
	for _, e := range page.Items {
		types = append(types, e.Type)
	}
	slices.Sort(types)
	sheetWant(t, slices.Compact(types), "campaign.finished", "conversion.created", "group.deleted", "link.clicked", "link.created", "link.deleted")
}
