package browser

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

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
