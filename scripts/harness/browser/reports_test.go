package browser

import (
	"fmt"
	"path"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestOrdersLeadToAWinnerAndASharedReport(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	file := "手机号,city\n"
	for i := range 80 {
		file += fmt.Sprintf("138001380%02d,%s\n", i, []string{"Leeds", "上海"}[i%2])
	}
	id := api.Upload("/api/v1/campaigns", "spring.csv", []byte(file), map[string]string{"variants": `[{"url":"example.com/a"},{"url":"example.com/b"}]`}).Want(202).Text("id")
	page := "/-/campaigns/" + id
	b.open(page)
	b.see("#verdict", "It is too early to tell.")
	orders, bought, loser := "订单号;电话;实付\nx;13900000000;1.200\n", 0, ""
	for _, row := range rig.List[struct {
		Cells     []string
		Variant   string
		ShortURLs []string `json:"short_urls"`
	}](api, "/api/v1/campaigns/"+id+"/rows") {
		if code := path.Base(row.ShortURLs[0]); row.Variant == "A" {
			loser = code
		} else if bought++; bought <= 12 {
			orders += fmt.Sprintf("no%d;+86 %s;¥100\n", bought, row.Cells[0])
		} else if bought == 13 {
			orders += fmt.Sprintf("no%d;%s;1.200\n", bought, row.Cells[0])
			in.Open(t, code).Want(302)
		}
	}
	in.WaitForClicks(t)

	b.follow("#upload-orders")
	b.attach("orders.csv", orders)
	for _, step := range [][3]string{
		{"both sheets have", "match", "手机号"}, {"no column", "match_column", "电话"}, {"", "amount_column", "实付"},
		{"name no currency", "currency", "CNY"}, {"1.200 is ambiguous", "decimal_mark", ","},
	} {
		b.see("#orders", step[0])
		b.wait("!document.querySelector('[data-sending]')")
		b.choose("[name="+step[1]+"]", step[2])
	}
	b.see("#matched", "1,200.00 CNY", "12 orders", "Not a recipient")
	b.see("#unmatched", "Row 2", "13900000000")
	b.look("reports-orders")
	b.click("#record")
	b.follow("#see")
	b.see("#bought", "13", "12 of them without clicking")
	b.see("#earned", "2,400.00 CNY")
	b.see("#verdict", "Variant B is ahead", "13 of 40 bought")
	b.see("#results", "2,400.00 CNY")
	b.see("#clicked", "1,200.00 CNY")
	b.click("#verdict .primary")
	b.follow("#confirm [value=yes]")
	b.see("#verdict", "Gets everyone")
	in.Open(t, loser).WantRedirect("https://example.com/b")
	b.follow("#undo-winner")
	in.Open(t, loser).WantRedirect("https://example.com/a")

	b.resize(375, 800)
	b.speak("zh-CN")
	b.open(page)
	b.see("#verdict", "版本 B 领先")
	b.wait("document.documentElement.scrollWidth <= innerWidth")
	b.click(".heading .menu summary")
	b.click("#share-report")
	b.click("[name=columns][value=city]")
	b.fill("#remote [name=password]", "open sesame")
	b.look("reports-dialog-zh")
	b.click("#remote .primary")
	b.see("#secret", "/-/shared/")
	shared := "/-/shared/" + path.Base(b.text("#secret"))
	b.open(shared)
	b.fill("[name=password]", "open sesame")
	b.follow("main .primary")
	b.see(".shared", "spring", "上海", "2,400.00 CNY", "版本 B 领先")
	b.wait("document.documentElement.scrollWidth <= innerWidth")
	b.look("reports-shared-zh")
	b.resize(720, 1000)
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	b.wait("!document.querySelector('[data-print]').checkVisibility()")
	b.look("reports-printed")
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
	b.open("/-/settings/shares")
	b.click("#shares li button")
	b.follow("#confirm [value=yes]")
	in.Open(t, shared[1:]).Want(404)

	tested := api.CreateLink(rig.JSON{"url": "https://example.com/", "variants": []rig.JSON{{"url": "https://example.com/a", "weight": 1}, {"url": "https://example.com/b", "weight": 1}}})
	b.open("/-/analytics?code=" + tested.Code)
	b.click("#verdict [value='2']")
	b.follow("#confirm [value=yes]")
	in.Open(t, tested.Code).WantRedirect("https://example.com/b")
	b.follow("#undo-winner")
	b.count("#verdict li", 2)
	b.open("/-/analytics?group=" + tested.Group)
	b.click("#share-report")
	b.click("#remote .primary")
	b.see("#secret", "/-/shared/")
	b.open("/-/shared/" + path.Base(b.text("#secret")))
	b.look("reports-group")
}
