package browser

import (
	"encoding/csv"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestResultsLeadToAFollowUp(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	file := "name,city\n"
	for i := range 30 {
		file += fmt.Sprintf("Customer %d,%s\n", i, []string{"<b>Leeds</b>", "上海", strings.Repeat("Llanfair", 12)}[i%3])
	}
	id := api.Upload("/api/v1/campaigns?link=stop=example.com/stop", "spring.csv", []byte(file), map[string]string{
		"link": "offer=https://example.com/", "opt_out": "stop", "message": "Hi {name}: {link:offer}",
	}).Want(202).Text("id")
	page := "/-/campaigns/" + id
	b.open(page)
	b.see("#reach", "Nobody has clicked yet")
	rows, err := csv.NewReader(strings.NewReader(string(api.Get("/api/v1/campaigns/" + id + "/sheet").Want(200).Body))).ReadAll()
	b.must(err)
	for _, shortURL := range []string{rows[1][2], rows[4][2], rows[2][2], rows[3][3]} {
		in.Open(t, path.Base(shortURL)).Want(302)
	}
	in.WaitForClicks(t)

	b.open(page)
	b.see("#reach", "10% of recipients")
	b.see("#opted-out", "3.3%")
	b.wait("JSON.parse(document.querySelector('.plot').dataset.points).at(-1)[1] == %s", "3 · 10%")
	b.see("#results tbody tr:first-child", "<b>Leeds</b>", "20%")
	b.see("#clicked thead", "offer")
	b.choose("#results-by", "column:name")
	b.see("#results tbody tr:last-child", "10 other values")
	if all := readSheet(b, "#results-csv"); len(all) != 31 || all[1][0] != "Customer 0" {
		t.Errorf("the download is %q", all)
	}
	b.choose("#results-by", "link")
	b.see("#results tbody tr:last-child", "stop", "Opt-out")

	b.resize(375, 800)
	b.speak("zh-CN")
	b.open(page)
	b.see("#results", "点击率", "上海")
	b.wait("document.documentElement.scrollWidth <= innerWidth")
	b.follow("#follow-up")
	b.see("#audience", "26", "1 位收件人已退订")
	b.fill("[name=message]", "最后一天，{name}：{link:offer}")
	b.click("#try")
	b.see("#composer", "最后一天，Customer 4：", "26 条短信")
	b.follow("#start")
	b.see("#origin", "第 2 轮", "spring")
	b.see("#waves", "spring #2", "26 行")
	b.wait("document.documentElement.scrollWidth <= innerWidth")
	if rows := readSheet(b, "#sheet-csv"); len(rows) != 27 || rows[1][4] != "最后一天，Customer 4："+rows[1][2] {
		t.Errorf("the follow-up's sheet is %q", rows)
	}
}

func TestTheDemoHasAWholeSend(t *testing.T) {
	_, b := startDemo(t)
	b.open("/-/campaigns/1")
	b.see("#results", "voucher", "points")
	b.see("#waves", "Loyalty reminder (sample)")
	b.follow("#waves a")
	b.see("#origin", "Those who did not click in", "Loyalty SMS (sample)")
	b.see("#results", "voucher")
	b.audit()
}
