package stats

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
)

func TestRemovedChoicesKeepTheirResults(t *testing.T) {
	f := onSQLite(t)
	l := f.link(func(l *link.Link) {
		l.Variants = []link.Variant{{URL: "https://a.example/", Weight: 1}, {URL: "https://b.example/", Weight: 1}}
		l.Rules = []link.Rule{
			{When: link.Condition{OS: []string{"ios", "android"}, Country: []string{"CN"}}, URL: "https://phones.example/"},
			{When: link.Condition{Language: []string{"de"}}, URL: "https://de.example/"},
		}
		f.Must(l.AssignIDs())
	})
	took := func(n, rule, variant int) []click.Click {
		return slices.Repeat([]click.Click{clickOn(l, time.Now(), func(c *click.Click) { c.Rule, c.Variant = rule, variant })}, n)
	}
	f.record(slices.Concat(took(85, 0, 1), took(15, 0, 2), took(4, 1, 0), took(3, 2, 0))...)
	f.edit(&l, func(l *link.Link) { l.Variants, l.Rules = l.Variants[1:], l.Rules[1:] })

	var file strings.Builder
	f.Must(f.report(Scope{Code: l.Code}, Query{}).WriteCSV(&file))
	want := strings.Join([]string{
		"variant,2,,15,0,1,https://b.example/,,false", "variant,1,,85,0,1,https://a.example/,,true",
		"rule,2,,3,0,1,https://de.example/,language: de,false", `rule,1,,4,0,1,https://phones.example/,"os: ios, android; country: CN",true`,
	}, "\r\n")
	if !strings.Contains(file.String(), want) {
		t.Errorf("the file is\n%s\nand lacks\n%s", &file, want)
	}
}

func TestReferrersBySite(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l, now := f.link(), time.Now()
		for i, host := range []string{"facebook.com", "www.facebook.com", "m.facebook.com", "notfacebook.com", "l.facebook.com", "facebook.com.example.org"} {
			f.record(clickOn(l, now.Add(time.Duration(i)), referredBy("https://"+host+"/")))
		}
		r := f.report(Scope{}, Query{})
		want := []Share{{Value: "facebook.com", Clicks: 4}, {Value: "example.org", Clicks: 1}, {Value: "notfacebook.com", Clicks: 1}}
		if !slices.Equal(r.Breakdowns["site"], want) || len(r.Breakdowns["referrer"]) != 6 {
			t.Errorf("the sites are %v, and the hosts %v", r.Breakdowns["site"], r.Breakdowns["referrer"])
		}
		for _, limit := range []int{1, 3, 100} {
			rows := f.pages(Scope{}, LogQuery{Where: where{Site: "WWW.Facebook.com"}, Limit: limit})
			if len(rows) != 4 || slices.ContainsFunc(rows, func(c Click) bool { return c.Site != "facebook.com" }) {
				t.Errorf("in pages of %d, the site's log is %+v", limit, rows)
			}
		}
	})
}

func TestPurgedLinksAreMarked(t *testing.T) {
	f := onSQLite(t)
	l := f.link()
	f.record(clickOn(l, time.Now()))
	f.edit(&l, func(l *link.Link) { l.Life, l.Settings = link.Purged, link.Settings{} })
	rows, top := f.pages(Scope{}, LogQuery{}), f.top(Scope{}, TopQuery{})
	if len(rows) != 1 || !rows[0].Purged || rows[0].Code != l.Code || len(top.Items) != 1 || !top.Items[0].Purged {
		t.Errorf("the log has %+v, and the top links are %+v", rows, top.Items)
	}
}
