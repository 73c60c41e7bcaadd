package browser

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestDomainFilesAndPreviewCards(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--shards", "1"))
	b, api := setUp(t, in), in.API(t)
	b.open("/-/settings/domains")
	b.follow(".items a.button")
	b.see("#certificate", "Not managed here")
	b.click("[data-open=new-file]")
	b.attach("apple-app-site-association", `{"applinks": {}}`)
	b.follow("#new-file .primary")
	b.see("#files", "/.well-known/apple-app-site-association", "application/json")
	in.Open(t, ".well-known/apple-app-site-association").Want(200)

	b.speak("zh-CN")
	b.resize(390, 844)
	b.open("/-/settings/domains/show?host=127.0.0.1")
	b.inspect()
	b.click("#files [data-confirm]")
	b.follow("#confirm [value=yes]")
	in.Open(t, ".well-known/apple-app-site-association").Want(404)

	wantCard := func(code, title string) {
		t.Helper()
		if page := in.Open(t, code, rig.UserAgent("Twitterbot/1.0")).Want(200); !strings.Contains(string(page.Body), `content="`+title) {
			t.Error(page)
		}
	}
	api.CreateLink(rig.JSON{"url": page, "code": "card"})
	b.open("/-/links/edit?code=card")
	b.click("#preview-card summary")
	b.fill(`[name="preview.title"]`, "春季大促")
	b.inspect()
	b.follow(".save .primary")
	wantCard("card", "春季大促")

	b.open("/-/campaigns/new")
	b.attach("list.csv", "code,url\nrow,https://example.com/1\n")
	b.see("#preview td", "example.com/1")
	b.click("#more-options > summary")
	b.click("#preview-card summary")
	b.choose(`[name="preview.title"]`, "会员专享")
	b.follow("#start")
	b.see("#job", "已完成")
	wantCard("row", "会员专享")
}
