package browser

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestErasingAPersonAndThenACampaign(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	file := "姓名,手机号,city\n<b>Ann</b>,13800138000,Leeds\nBob,13800138001,York\n"
	fields := map[string]string{"template": "https://example.com/o?u={手机号}&c={city}", "message": "Hi {姓名} {link}"}
	page := "/-/campaigns/" + in.API(t).Upload("/api/v1/campaigns", "spring.csv", []byte(file), fields).Want(202).Text("id")
	b.open(page)
	b.count("#sheet-csv", 1)

	b.speak("zh-CN")
	b.resize(390, 844)
	b.open("/-/campaigns")
	b.follow("#person")
	b.fill("[name=value]", "+86 138-0013-8000")
	b.click("#search")
	b.see("#found", "在 1 行中找到", "Hi <b>Ann</b>", "example.com/o?u=13800138000")
	b.look("recipients-person")
	if !strings.HasPrefix(b.download("#download"), "PK") {
		t.Error("the download is no workbook")
	}
	b.wait("location.search == ''")
	b.click("#erase")
	b.follow("#confirm [value=yes]")
	b.toast("已清除 1 行")
	b.open(page)
	b.click("#job .menu summary")
	b.click("#erase")
	b.see("#stays", "网站首页")
	b.look("recipients-erase-zh")

	b.speak("en")
	b.resize(1280, 900)
	b.open(page)
	b.click("#job .menu summary")
	b.click("#erase")
	b.click(".choices label:last-child input")
	b.click("#keep-links")
	b.wait("/columns ticked[^]*any name or number/.test(document.querySelector('#stays').innerText) && !/home page/.test(document.querySelector('#stays').innerText)")
	b.look("recipients-erase-en")
	b.click("#keep-links")
	b.follow("#erase-now")
	b.see("#job", "details erased on")
	if rows := readSheet(b, "#sheet-csv"); strings.Join(rows[1][:3], "")+strings.Join(rows[2][:3], "") != "York" {
		t.Errorf("the sheet is %q", rows)
	}

	b.resize(390, 844)
	b.open("/-/settings")
	b.fill("[name=erase_after_days]", "90")
	b.look("recipients-settings")
	b.click("#save-recipients")
	b.see("#question", "more than 90 days old")
	b.follow("#confirm [value=yes]")
	b.open("/-/settings/audit")
	b.see("main", "Erased a person", "Columns kept: city", "Days until erasure: 90", "Downloaded from a campaign")
}
