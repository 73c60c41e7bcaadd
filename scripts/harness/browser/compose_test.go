package browser

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// look checks the page, and keeps a picture of it if there is a gallery.
func (b *tab) look(name string) {
	b.t.Helper()
	b.settle()
	b.inspect()
	if *gallery != "" {
		b.wait("(scrollTo(0, 0), true)")
		b.save(filepath.Join(*gallery, name+".png"), chromedp.FullScreenshot(100))
	}
}

func TestComposingASend(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	b.open("/-/campaigns/new")
	b.attach("list.csv", "phone,name\n13800138000,Ann\n13800138001,<b>Zoë</b>\n+86 138 0013 8000,Ann again\n")
	b.click("#composer summary")
	b.fill("#message", "Hi {name},\nit’s half price: https://example.com/sale?u={phone} Stop: https://example.com/unsubscribe")
	b.click("[data-offer]")
	b.see(".bubble", "Hi Ann,\nit’s half price: "+in.BaseURL+"/")
	b.see("#characters", "U+2019", "in your text", "ë", "first in row 3")
	b.see("#longest", "<b>Zoë</b>")
	b.see("#parts", "3 messages · 6 parts")
	b.look("compose-offer")
	b.click("[data-saving=plain_text] button")
	b.see("#parts", "3 messages · 4 parts")

	for _, fold := range []string{"more-options", "repeats", "limits", "rules", "variants", "advanced"} {
		b.click("#" + fold + " > summary")
	}
	b.choose("#unique", "phone")
	b.see("#failures", "Row 4", "row 2")
	b.attach("again.csv", "name,phone\nAnn,13800138000\nBob,13800138001\nAnn again,138 0013 8000\n")
	b.see("#preview td", "Bob")
	b.see("#failures", "Row 4 · phone")
	b.choose("[name=expires_at]", "2001-01-01T00:00")
	b.see("#limits #refusal", "passed")
	b.choose("[name=expires_at]", "2099-01-01T00:00")
	b.settle()
	b.choose("[name=max_clicks]", "3")
	b.settle()
	b.click("#rules [data-add-row]")
	b.choose("[name='rules[0].when.country']", "de")
	b.choose("[name='rules[0].url']", "https://example.de/?u={phone}")
	b.settle()
	b.click("#variants [data-add-row]")
	b.click("#variants [data-add-row]")
	b.choose("[name='variants[1].url']", "https://example.com/b?u={phone}")
	b.settle()
	b.click("[name=bare_code]")
	b.look("compose-options")
	b.follow("#start")
	b.see("#job", "Done")

	rows := readSheet(b, "#sheet-csv")
	cell := func(row int, header string) string { return rows[row][slices.Index(rows[0], header)] }
	if want := "Hi Ann,\nit's half price: " + cell(1, "short_url_sale") + " Stop: " + cell(1, "short_url_optout"); cell(1, "message") != want ||
		cell(1, "variant") == cell(2, "variant") || cell(3, "message") != "" {
		t.Errorf("the sheet is %q", rows)
	}
	sale := string(in.API(t).Get("/api/v1/links/" + cell(1, "code_sale")).Want(200).Body)
	for _, want := range []string{"https://example.de/?u=13800138000", `"DE"`, `"max_clicks":3`, `"expires_at":"2098-12-31T16:00:00`} {
		if !strings.Contains(sale, want) {
			t.Errorf("%s is not in %s", want, sale)
		}
	}
	if optOut := in.API(t).Get("/api/v1/links/" + cell(1, "code_optout")).JSON(); optOut["expires_at"] != nil {
		t.Errorf("the opt-out is %v", optOut)
	}

	b.speak("zh-CN")
	b.resize(390, 844)
	b.open("/-/campaigns/new")
	b.attach("名单.csv", "姓名,网址\n张三,https://example.com/1\n欧阳娜娜,https://example.com/2\n")
	b.see("#preview td", "https://example.com/2")
	b.look("compose-plain-zh")
	b.click("#named-links summary")
	b.click("[data-add-link]")
	b.settle()
	b.choose("[name='link[1].name']", "退订")
	b.choose("[name='link[1].url']", "example.com/td")
	b.see("#preview td", "https://example.com/td")
	b.click("#composer summary")
	b.fill("#message", "尊敬的【姓名】您好")
	b.see("#composer #refusal", "像是占位符")
	b.fill("#message", "{姓名}您好，会员日全场八折，数量有限，先到先得，点击 {link:main} 领取。退订 ")
	b.click("[data-insert][value='{link:退订}']")
	b.see(".bubble", "张三您好", "退订 "+in.BaseURL)
	b.see("[data-warning]", "缺少【签名】", "拒收请回复R")
	b.look("compose-zh")
	b.click("#named-links [data-remove-row]")
	b.see("#composer #refusal", "{link:main}")
}
