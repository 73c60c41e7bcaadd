package dimension

import (
	"reflect"
	"testing"

	"github.com/hopline/hopline/services/internal/click/tally"
)

func TestEveryFieldHasOneRowAndEveryRowItsOwnNumber(t *testing.T) {
	fields := reflect.ValueOf(Named(func(name string) string { return name }))
	names := map[string]bool{}
	for i := range fields.NumField() {
		if names[fields.Field(i).String()] = true; fields.Field(i).IsZero() {
			t.Errorf("All has no row for Values.%s", fields.Type().Field(i).Name)
		}
	}
	if len(names) != len(All) {
		t.Errorf("%d rows fill %d fields", len(All), len(names))
	}
	taken := map[tally.Dimension]bool{0: true, tally.Time: true, tally.Rule: true, tally.Variant: true}
	for _, d := range Stored {
		if taken[d.Number] {
			t.Errorf("%s has the number %d, which is taken", d.Name, d.Number)
		}
		taken[d.Number] = true
	}
}

func TestSiteOf(t *testing.T) {
	for site, hosts := range map[string][]string{
		"facebook.com":          {"facebook.com", "www.facebook.com", "m.facebook.com", "l.facebook.com"},
		"sina.com.cn":           {"news.sina.com.cn"},
		"bing.com":              {"cn.bing.com"},
		"example.org":           {"com.example.org"},
		"ada.github.io":         {"www.ada.github.io"},
		"github.io":             {"github.io"},
		"intranet":              {"intranet"},
		"192.0.2.7":             {"192.0.2.7"},
		"2001:db8::1":           {"2001:db8::1"},
		"com.google.android.gm": {"com.google.android.gm"},
		"jp.naver.line.android": {"jp.naver.line.android"},
		"a..b":                  {"a..b"},
		"":                      {""},
	} {
		for _, host := range hosts {
			if got := SiteOf(host); got != site {
				t.Errorf("SiteOf(%q) = %q, want %q", host, got, site)
			}
		}
	}
}

func TestAFilterBySystemMatchesOrIsRefused(t *testing.T) {
	for typed, want := range map[string]string{"ios": "ios", "iOS": "ios", "Android": "android", "iphone": ""} {
		if got, err := ParseFilter(Values{OS: typed}); got.OS != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", typed, got.OS, err)
		}
	}
}
