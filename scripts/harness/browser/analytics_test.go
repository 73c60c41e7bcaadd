package browser

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestReportOfALink(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	variants := []rig.JSON{{"url": "https://example.com/a", "weight": 1}}
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "split", "variants": variants, "rules": []rig.JSON{
		{"when": rig.JSON{"os": []string{"android"}, "language": []string{"de"}}, "url": "https://example.com/de"},
	}})
	open := func(n int, want string, options ...rig.Tweak) {
		for range n {
			in.Open(t, "split", append(options, rig.Header("Referer", "https://m"+strconv.Itoa(n)+".facebook.com/"))...).WantRedirect(want)
		}
	}
	open(4, "https://example.com/a")
	open(5, "https://example.com/de", rig.UserAgent(rig.Android), rig.Header("Accept-Language", "de"))
	api.Patch(rig.LinkPath("split"), rig.JSON{"variants": []rig.JSON{{"url": "https://example.com/b", "weight": 1}}}).Want(http.StatusOK)
	rig.Eventually(t, func() error {
		return in.Node(0).CheckRedirect("split", "https://example.com/b", rig.UserAgent(rig.Preview))
	})
	open(1, "https://example.com/b")
	in.WaitForClicks(t)

	b.open("/-/analytics?code=split")
	b.see("#list-variants .rank:first-child", "example.com/b", "20%")
	b.see("#list-variants .rank:last-child", "Removed", "example.com/a", "80%")
	b.see("#list-referrers", "facebook.com", "100%")
	b.click("#tab-rules")
	b.see("#list-rules", "Android · de", "example.com/de", "50%")
	if report := b.download("#download a"); !strings.Contains(report, `https://example.com/de,"os: android; language: de"`) {
		t.Errorf("the report lacks the rule's condition:\n%s", report)
	}
	if *gallery != "" {
		b.shoot("report-of-a-link", func() { b.open("/-/analytics?code=split&tz=UTC"); b.click("#tab-rules") })
	}

	b.open("/-/analytics?code=split&tz=Asia/Kathmandu")
	b.see("#report .notice", "Asia/Shanghai")
	b.choose("[name=range]", "7d")
	b.wait("location.search.includes('range=7d')")
	b.follow("#link-tabs a[href*=clicks]")
	b.wait("document.querySelector('[name=range]').value == '7d' && document.querySelector('[name=tz]').value == 'Asia/Kathmandu'")

	b.open("/-/analytics")
	b.follow("#list-referrers a")
	b.follow("#scope-tabs a[href*=clicks]")
	b.see("#chips a", "facebook.com")
	b.count("#log tbody a", 10)

	api.Delete(rig.LinkPath("split")).Want(http.StatusNoContent)
	api.Post(rig.LinkPath("split")+"/purge", nil).Want(http.StatusNoContent)
	b.open("/-/analytics")
	b.see("#list-links", "/split", "Deleted for good")
	b.see("#feed", "/split", "Deleted for good")
	b.count("#list-links a, #feed a", 0)
}
