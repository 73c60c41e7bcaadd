package e2e

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestResultsAndAFollowUpOfRealClicks(t *testing.T) {
	in := rig.Start(t, rig.Single)
	api, folder := in.API(t), t.TempDir()
	list := sheetSave(t, "spring.csv", []byte("name,city\nAnn,上海\nBob,上海\nCy,Leeds\nDi,Leeds\n"))
	id := strings.TrimSpace(in.Run(t, "campaign", "create", list, "-o", filepath.Join(folder, "1.csv"), "--opt-out", "stop", "--message", "Hi {name} {link:offer}",
		"--link", "offer=https://example.com/o?u={name}", "--link", "stop=https://example.com/stop?u={name}").WantSuccess())
	first, rows := campaignsPath+"/"+id, sheetLoad(t, filepath.Join(folder, "1.csv"))
	for range 2 {
		in.Open(t, path.Base(sheetColumn(t, rows, "short_url_offer")[0])).WantRedirect("https://example.com/o?u=Ann")
	}
	in.Open(t, path.Base(sheetColumn(t, rows, "short_url_stop")[2])).WantRedirect("https://example.com/stop?u=Cy")
	in.WaitForClicks(t)

	const unsold = `"converted":0,"converted_without_click":0,"conversions":0,"revenue":[]`
	reach := api.Get(first + "/reach").Want(200).JSON()
	sheetWant(t, []string{fmt.Sprint(reach["recipients"], reach["clicked"], reach["clicks"], reach["opted_out"], reach["curve"])}, "4 1 2 1 [map[clicked:1 hours:1]]")
	sheetWant(t, []string{strings.TrimSpace(string(api.Get(first + "/results?by=column:city&limit=1").Want(200).Body))},
		`{"items":[{"value":"上海","recipients":2,"clicked":1,"click_rate":0.5,"clicks":2,`+unsold+`},{"value":"(other)","recipients":2,"clicked":0,"click_rate":0,"clicks":0,`+unsold+`,"other_values":1}]}`)
	sheetWant(t, strings.Fields(in.Run(t, "campaign", "results", id).WantSuccess())[7:], "4", "1", "25.00%", "2", "0", "-", "offer", "4", "1", "25.00%", "1", "0", "-", "stop", "(opt-out)")
	in.Run(t, "campaign", "results", id, "--by", "column:city", "-o", filepath.Join(folder, "cities.xlsx")).WantSuccess()
	sheetWant(t, sheetLoad(t, filepath.Join(folder, "cities.xlsx"))[1], "上海", "2", "1", "0.5", "2", "0", "0")
	in.Run(t, "campaign", "results", id, "--by", "column:town").WantFailure("--by", `"city"`)

	in.Run(t, "campaign", "follow-up", id, "--message", "", "--link", "stop=https://example.com/stop", "--link", "sale=https://example.com/sale", "-o", filepath.Join(folder, "2.csv")).WantSuccess()
	rows = sheetLoad(t, filepath.Join(folder, "2.csv"))
	sheetWant(t, rows[0], "name", "city", "short_url_stop", "short_url_sale", "error")
	sheetWant(t, sheetColumn(t, rows, "name"), "Bob", "Di")

	thanks := &sheetJob{api: api}
	answer := api.Post(first+"/follow-ups", rig.JSON{
		"who": "clicked", "message": "Thanks {name} {link:offer}", "bare_links": true, "max_clicks": 1, "tags": []string{"a", "b"},
		"variants": []rig.JSON{{"name": "new", "url": "https://example.com/new", "weight": 1}},
		"metadata": rig.JSON{"wave": "thanks"}, "preview": rig.JSON{"title": "Thank you"},
	}).Want(202)
	answer.Decode(thanks)
	sheetWant(t, []string{fmt.Sprint(answer.JSON()["follows"])}, "map[campaign:"+id+" name:spring wave:2 who:clicked]")
	thanks.path = campaignsPath + "/" + thanks.ID
	rows = thanks.wait(t, 1, 0).sheet(t, "")
	offer := sheetColumn(t, rows, "short_url_offer")[0]
	sheetWant(t, sheetColumn(t, rows, "message"), "Thanks Ann "+offer[strings.Index(offer, "//")+2:])
	made := api.Get(rig.LinkPath(path.Base(offer))).Want(200).JSON()
	sheetWant(t, []string{fmt.Sprint(made["metadata"]), fmt.Sprint(made["preview"].(map[string]any)["title"])}, "map[wave:thanks]", "Thank you")
	in.Open(t, path.Base(offer)).WantRedirect("https://example.com/new")
	in.Open(t, path.Base(offer)).Want(410)
	for _, body := range []rig.JSON{{"who": "everyone"}, {"who": "clicked", "message": 5}, {"who": "clicked", "mesage": "Hi"}, {"who": "clicked", "link": rig.JSON{}}} {
		api.Unchecked().Post(first+"/follow-ups", body).WantProblem(422)
	}
}
