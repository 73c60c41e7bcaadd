package browser

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestARowFiltersTheWholeReport(t *testing.T) {
	t.Parallel()
	in := rig.Start(t, rig.Single, rig.Flags("--trusted-proxies", "127.0.0.1"))
	b := setUp(t, in)
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	open := func(from, agent string) {
		in.Open(t, link.Code, rig.From(from), rig.UserAgent(agent)).WantRedirect(link.URL)
	}
	open("117.136.0.9", rig.Android)
	open("117.136.0.9", rig.Android)
	open("117.136.0.9", rig.IPhone)
	open("2003:e0::1", rig.IPhone)
	in.WaitForClicks(t)

	b.open("/-/analytics")
	b.see(".credit a[href='https://db-ip.com']", "DB-IP")
	b.follow("#list-countries a")
	b.see("#figure-0 b", "3")
	b.follow("#list-referrers a")
	b.click("#tab-systems")
	b.follow("#list-systems a")
	b.choose("[name=range]", "7d")
	b.wait("['range=7d', 'country=CN', 'os=android'].every(part => location.search.includes(part))")
	b.see("#chips a", "China", "Direct", "Android")
	b.see("#figure-0 b", "2")
	b.see("#list-links", link.Code, "100%")
	b.count("#feed tr", 2)
	if report := b.download("#download a"); !strings.Contains(report, "total,,,2,") {
		t.Errorf("the file is not filtered:\n%s", report)
	}
	b.wait("document.querySelector('.connected')")
	open("2003:e0::1", rig.Android)
	open("117.136.0.9", rig.Android)
	b.see("#feed .fresh", "China")
	b.count("#feed tr", 3)
	if *gallery != "" {
		b.shoot("filtered-report", func() { b.open("/-/analytics?country=CN&os=android&site=(none)") })
	}

	b.open("/-/analytics?country=DE&code=" + link.Code)
	b.follow("#link-tabs a[href*='/clicks']")
	b.see("#chips a", "Germany")
	b.follow("#link-tabs a")
	b.see("#figure-0 b", "2")

	b.open("/-/analytics?country=CN&os=android")
	b.follow("#chips a")
	b.see("#figure-0 b", "4")
	b.open("/-/admin")
	b.see(".credit", "20")
}
