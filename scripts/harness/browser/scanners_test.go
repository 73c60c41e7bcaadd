package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestAPersonBehindAVPNOpensAOneUseLink(t *testing.T) {
	t.Parallel()
	in := rig.Start(t, rig.Single, rig.Flags("--trusted-proxies", "127.0.0.1"))
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "arrived") }))
	defer shop.Close()
	api, b := in.API(t), newTab(t, "http:/") // the shop is another origin
	link := api.CreateLink(rig.JSON{"url": shop.URL + "/", "max_clicks": 1})
	call(b, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"X-Forwarded-For": "54.160.1.1"}})
	b.speak("zh-CN")
	run(b, chromedp.Navigate(link.ShortURL))
	b.await("document.querySelector('button')?.innerText == '继续'")
	evaluate[bool](b, `(button => (button.click(), setTimeout(() => button.click(), 5), true))(document.querySelector('button'))`)
	b.await("document.body.innerText == 'arrived'")
	api.WaitClicks(link.Code, 1, 1)
}

func TestAnEditorOverrulesAScannersVerdict(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--trusted-proxies", "127.0.0.1"))
	b, api := setUp(t, in), in.API(t)
	code := api.CreateLink(rig.JSON{"url": "https://example.com/"}).Code
	in.Open(t, code, rig.From("54.160.1.1"), rig.UserAgent(strings.Replace(rig.Desktop, "131", "79", 1))).Want(302)
	api.WaitClicks(code, 0, 1)

	b.open("/-/analytics/clicks")
	b.see("#log", "Security scanner", "From a data centre", "A very old browser")
	b.follow("[data-overrule=recipient]")
	b.see("#log", "An editor says that this is a person")
	api.WaitClicks(code, 1, 0)
	b.follow("[data-overrule=back]")
	b.see("#log", "Security scanner")

	b.resize(375, 800)
	b.speak("zh-CN")
	b.open("/-/analytics/clicks")
	b.see("#log", "浏览器版本过旧")
	b.wait("document.documentElement.scrollWidth <= innerWidth")
	b.click("[data-overrule=network]")
	b.follow("#confirm [value=yes]")
	b.see("#log", "编辑信任此网络")
	b.open("/-/settings/scanners")
	b.see("#trusted-networks", "Amazon")
	b.follow("#trusted-networks button")
	b.see("#trusted-networks", "还没有受信任的网络")
	api.WaitClicks(code, 0, 1)
	b.click("[name=detect]")
	b.follow("#save-scanners")
	b.wait("document.querySelector('[name=detect]')?.defaultChecked === false")
}
