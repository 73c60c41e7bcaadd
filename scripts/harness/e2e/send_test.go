package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestASendFromTheSheetToItsDeletion(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, out := in.API(t), filepath.Join(t.TempDir(), "out.xlsx")
		file := sheetSave(t, "list.csv", []byte("name,phone,url\nAnn,13800138000,example.com/old/1\n,13800138001,example.com/old/2\n"+
			"张三,13800138002,example.com/old/3\nAnn,+86 138 0013 8000,example.com/old/4\n"))
		id := in.Run(t, "campaign", "create", file, "-o", out, "--unique", "phone", "--bare-code", "--opt-out", "stop", "--max-clicks", "1",
			"--link", "offer={url}", "--link", "stop=https://example.com/old/stop?u={phone}", "--fallback-url", "https://example.com/old/late",
			"--message", "Hi {name|there}, {link:offer} Stop: {code:stop}").WantSuccess()
		job, rows := &sheetJob{api: api, path: campaignsPath + "/" + strings.TrimSpace(id)}, sheetLoad(t, out)
		job.wait(t, 3, 1)
		sheetWant(t, rows[0][3:], "short_url_offer", "short_url_stop", "code_offer", "code_stop", "message", "sms_length", "sms_parts", "error")
		offers, stops := sheetColumn(t, rows, "code_offer"), sheetColumn(t, rows, "code_stop")
		text := "Hi there, " + rows[2][3] + " Stop: " + stops[1]
		sheetWant(t, rows[2][7:], text, strconv.Itoa(len(text)), "1", "")
		sheetWant(t, rows[4][3:], "", "", "", "", "", "", "", `row 5, column "phone", value "+86 138 0013 8000": repeats row 2`)

		in.Open(t, offers[0]).WantRedirect("https://example.com/old/1")
		for range 2 { // the opt-out has no click limit
			in.Open(t, stops[1]).WantRedirect("https://example.com/old/stop?u=13800138001")
		}
		in.Open(t, stops[2], rig.UserAgent(rig.Preview)).Want(302)
		api.WaitClicks(offers[0], 1, 0)
		api.WaitClicks(stops[1], 2, 0)
		api.WaitClicks(stops[2], 0, 1)
		report := job.sheet(t, "report=true")
		sheetWant(t, sheetColumn(t, report, "clicks"), "1", "0", "0", "")
		sheetWant(t, sheetColumn(t, report, "clicks_stop"), "0", "2", "0", "")
		sheetWant(t, sheetColumn(t, report, "opted_out"), "false", "true", "false", "")
		sheetWant(t, sheetColumn(t, job.sheet(t, "clicked=false"), "name"), "张三")
		second := rig.List[rig.JSON](api, job.path+"/rows?report=true")[1]
		if links := fmt.Sprint(second["links"]); second["message"] != text || second["opted_out"] != true || !strings.Contains(links, "clicks:2 code:"+stops[1]+" name:stop") {
			t.Errorf("the second row is %v", second)
		}
		in.Open(t, offers[0]).WantRedirect("https://example.com/old/late")

		wantURLs := func(folder string) {
			t.Helper()
			sheetWant(t, []string{api.Link(offers[2]).URL, api.Link(stops[2]).URL}, "https://example.com"+folder+"3", "https://example.com"+folder+"stop?u=13800138002")
		}
		var fix struct {
			ID      string
			Changed int
		}
		api.Post(job.path+"/rewrites", rig.JSON{"find": "/old/", "replace": "/new/"}).Want(200).Decode(&fix)
		sheetWant(t, []string{strconv.Itoa(fix.Changed)}, "6")
		wantURLs("/new/")
		api.Post(job.path+"/rewrites/"+fix.ID+"/undo", nil).Want(200)
		wantURLs("/old/")
		api.Delete(job.path).Want(204)
		for _, code := range []string{offers[2], stops[2]} {
			api.Get(rig.LinkPath(code)).Want(404)
		}
	})
}

func TestARecipientKeepsTheVariantOnEveryDevice(t *testing.T) {
	in := rig.Shared(t, rig.Single)
	job := startSheetJob(in.API(t), campaignsPath, "phone\n13800138000\n13800138001\n13800138002\n13800138003\n", map[string]string{
		"variants": `[{"name":"red","url":"https://example.com/red?u={phone}"},{"name":"blue","url":"https://example.com/blue?u={phone}"}]`,
		"rules":    `[{"when":{"language":["fr"]},"url":"https://example.com/fr?u={phone}"}]`, "forward_query": "true",
	}).wait(t, 4, 0)
	rows := job.sheet(t, "")
	sheetWant(t, rows[0], "phone", "short_url", "variant", "error")
	if variants := strings.Join(sheetColumn(t, rows, "variant"), " "); strings.Count(variants, "red") != 2 {
		t.Errorf("the variants are %s", variants)
	}
	for i, code := range sheetCodes(t, rows) {
		phone, variant := rows[i+1][0], rows[i+1][2]
		for device := range 4 {
			in.Open(t, code+"?a=1", rig.UserAgent(fmt.Sprint("Mozilla/5.0 (X11; Linux x86_64) Firefox/12", device, ".0"))).
				WantRedirect("https://example.com/" + variant + "?u=" + phone + "&a=1")
		}
		in.Open(t, code, rig.Header("Accept-Language", "fr")).WantRedirect("https://example.com/fr?u=" + phone)
	}
}
