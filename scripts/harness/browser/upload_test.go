package browser

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestTheUploadPageAsksWhatItCannotKnow(t *testing.T) {
	// In GBK: 姓名,手机号,别名,url and then 张三,无,小李.
	const gbk = "\xd0\xd5\xc3\xfb,\xca\xd6\xbb\xfa\xba\xc5,\xb1\xf0\xc3\xfb,url\n\xd5\xc5\xc8\xfd,\xce\xde,\xd0\xa1\xc0\xee,example.com/1\n" +
		"Bob,13800138001,Bobby,example.com/2\nCy,138001,,#N/A\n"
	b := setUp(t, rig.Start(t, rig.Single))
	b.open("/-/campaigns/new")
	b.attach("western.csv", "name,url\nJos\xe9,example.com/1\n")
	b.see("#encodings button:first-child", "Western European", "José")
	b.click("#encodings button:first-child")
	b.see("#preview td", "José")
	b.attach("unicode.csv", "name,url\nZoë,example.com/1\n") // which the last file's encoding would misread
	b.see("#preview td", "Zoë")

	b.attach("words.csv", "Ann,Leeds\nBob,York\n")
	b.see("#preview td", "Leeds")
	b.click("details:has([name=template]) summary")
	b.choose("[name=template]", "https://example.com/?u=｛A｝")
	b.click("[data-option=header_row][value='0']")
	b.see("#preview td", "https://example.com/?u=Ann")

	b.speak("zh-CN")
	b.resize(390, 844)
	b.open("/-/campaigns/new")
	b.attach("crm.csv", gbk)
	b.see("#encodings button:first-child", "简体中文", "张三")
	b.inspect()
	b.click("#encodings button:first-child")
	b.see(".notice.odd", "手机号", "2 个", "无", "138001")
	b.see(".notice.warning", "别名")
	b.inspect()
	b.click("[data-option=code_column][value=none]")
	b.see("#preview td", "https://example.com/2", "错误值")
	b.follow("#start")
	b.see("#job", "已完成")
	if rows := readSheet(b, "#sheet-csv"); rows[1][0] != "张三" || rows[1][4] == "" || strings.HasSuffix(rows[2][4], "Bobby") {
		t.Errorf("the sheet is %q", rows)
	}
}
