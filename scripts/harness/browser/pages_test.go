package browser

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// plainPages are those that exist before there is any data.
var plainPages = []string{
	"links", "links/new", "analytics", "analytics/clicks", "analytics/conversions", "campaigns", "campaigns/new", "imports", "groups", "tags",
	"settings", "settings/members", "settings/keys", "settings/webhooks", "settings/domains", "settings/audit", "account",
	"settings/scanners", "settings/shares", "campaigns/person", "imports/new",
	"admin", "admin/accounts", "admin/bans", "admin/blocked", "admin/audit", "api",
}

// phoneWidth is that of the narrowest phones in common use.
const phoneWidth = 360

// markup would leave an element behind wherever it got out of text, an attribute or an option.
const markup = `"'></select></title><img class=injected src=x>&amp;`

// flaws lists what is wrong with the page, for any reader.
const flaws = `[
	...[...document.querySelectorAll(".injected")].map(e => "markup became an element in " + e.parentElement.outerHTML),
	...[...document.querySelectorAll("input:not([type=hidden], [hidden]), select, button, a, summary")]
		.filter(e => !e.closest("#confirm") && !e.labels?.length && !e.ariaLabel && (e.matches("input, select") || !e.textContent.trim()))
		.map(e => "no label on " + e.outerHTML),
	...[...document.querySelectorAll("use")].filter(e => !document.querySelector(e.href.baseVal)).map(e => "no icon " + e.href.baseVal),
	...[...document.querySelectorAll("[id]")].filter(e => document.getElementById(e.id) != e).map(e => "a second #" + e.id),
	...[...document.querySelectorAll(".tabs > a")]
		.filter(e => e.getBoundingClientRect().right > e.parentElement.getBoundingClientRect().right + 1).map(e => "a tab is cut off: " + e.textContent),
	...(document.body.textContent.match(/%%!\w*\(.*|<no value>|ZgotmplZ/g) ?? []),
	...(document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["the page scrolls sideways"] : []),
]`

// inspect checks the page as it stands. For the gallery, which is in no hurry, it is an audit.
func (b *tab) inspect() {
	b.t.Helper()
	b.check(*gallery != "")
}

// audit is inspect with axe-core too, which takes some tenths of a second.
func (b *tab) audit() {
	b.t.Helper()
	b.check(true)
}

func (b *tab) check(withAxe bool) {
	b.t.Helper()
	found := evaluate[[]string](b, flaws)
	if withAxe {
		found = append(found, b.barriers()...)
	}
	for _, flaw := range found {
		b.t.Errorf("%s: %.400s", evaluate[string](b, "location.href"), flaw)
	}
}

// The screen is a phone's, dark and in Chinese, since the journeys use none of these.
func TestEveryPageShowsMarkupAsTextAndFitsAPhone(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--open-registration"))
	b, api := setUp(t, in), in.API(t)
	b.speak("zh-CN")
	b.resize(phoneWidth, 800)
	b.useTheme("dark")
	group := writeMarkupEverywhere(t, in)

	b.open("/-/campaigns/new")
	cell := `"` + strings.ReplaceAll(markup, `"`, `""`) + `"`
	b.attach("sheet.csv", fmt.Sprintf("%s,url\n%[1]s,https://example.com/1\n%[1]s,https://example.com/2\nx,%[1]s\n", cell))
	b.see("#preview td", markup)
	b.audit()
	b.fill("[name=name]", markup)
	b.follow("#start")
	for _, list := range []string{"unclicked", "failed"} {
		b.click("#tab-" + list)
		b.see("#"+list, markup)
	}
	b.audit()

	b.open("/-/groups/" + group + "/fix")
	b.fill("[name=find]", "old")
	b.fill("[name=replace]", markup)
	b.click("#try")
	b.see("#preview ins", "injected")
	b.audit()
	b.follow("#apply")
	b.see("#rewrites", markup, "已完成")
	b.audit()

	b.open("/-/analytics?code=marked")
	b.count(".connected", 1)
	in.Open(t, "marked", withMarkupHeaders)
	b.see("#feed .fresh", markup)
	b.audit()
	api.WaitClicks("marked", 2, 0)

	query := url.QueryEscape(markup)
	shows := []string{
		"links", "links?tag=" + query + "&q=" + query, "links/edit?code=marked", "links/history?code=marked", "analytics", "analytics/clicks",
		"campaigns", "groups", "tags", "settings", "settings/members", "settings/keys", "settings/audit", "account", "admin/bans", "admin/blocked",
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(plainPages, shows)))) {
		b.open("/-/" + path)
		b.audit()
		b.auditDialogs()
		const seen = "(m => m.textContent + [...m.querySelectorAll('input')].map(e => e.value))(document.querySelector('main')).includes(%s)"
		if slices.Contains(shows, path) && !evaluate[bool](b, seen, markup) {
			t.Errorf("%s does not show the text", path)
		}
	}
	b.expectRefusal(http.StatusNotFound)
	b.open("/-/links/edit?code=" + query)
	b.audit()
	wantBarriersFound(b)
	auditEntryPages(b)
	auditVisitorsPages(b, in)
}

// English has the longer words.
func TestTabsFitAPhoneAndTheChosenThemeWins(t *testing.T) {
	b := setUp(t, rig.Start(t, rig.Single))
	b.resize(phoneWidth, 800)
	for _, path := range []string{"/-/admin/audit", "/-/settings/audit"} {
		b.open(path)
		b.inspect()
	}
	looks := map[string]string{"light": "light rgb(23, 24, 28)", "dark": "dark rgb(241, 241, 244)"}
	for system := range looks {
		b.useTheme(system)
		for _, chosen := range []string{"", "light", "dark"} {
			got := evaluate[string](b, `(document.documentElement.dataset.theme = %s,
				(s => s.colorScheme + " " + s.color)(getComputedStyle(document.body)))`, chosen)
			if want := looks[cmp.Or(chosen, system)]; got != want {
				t.Errorf("with %q chosen on a %s system, the page is %s, want %s", chosen, system, got, want)
			}
		}
	}
}

func withMarkupHeaders(r *http.Request) {
	r.Header.Set("Referer", markup)
	r.Header.Set("User-Agent", rig.Desktop+markup)
}

// writeMarkupEverywhere returns the group of the link "marked".
func writeMarkupEverywhere(t *testing.T, in *rig.Installation) string {
	api := in.API(t)
	group := api.Post("/api/v1/groups", rig.JSON{"name": markup}).Want(http.StatusCreated).Text("id")
	api.CreateLink(rig.JSON{"url": "https://example.com/old?" + markup, "code": "marked", "group": group, "tags": []string{markup}})
	api.Patch(rig.LinkPath("marked"), rig.JSON{"title": markup}).Want(http.StatusOK)
	in.Open(t, "marked", withMarkupHeaders)
	api.Patch("/api/v1/workspace", rig.JSON{"name": markup}).Want(http.StatusOK)
	for path, body := range map[string]rig.JSON{
		"/api/v1/keys":                {"name": markup},
		"/api/v1/invitations":         {"role": "editor", "note": markup},
		"/api/v1/admin/bans":          {"cidr": "203.0.113.7", "reason": markup},
		"/api/v1/admin/blocked-hosts": {"host": "spam.example", "reason": markup},
	} {
		api.Post(path, body).Want(http.StatusCreated)
	}
	return group
}

// Browsers offer no SHA-256 on plain HTTP, so the captcha brings its own.
func TestCaptchaHashesLikeTheBrowser(t *testing.T) {
	b := newTab(t, rig.Shared(t, rig.Single).BaseURL)
	b.open("/-/sign-in")
	wrong := evaluate[[]int](b, `(async () => {
		const { sha256 } = await import(document.querySelector("link[href$='captcha.js']").href);
		const wrong = [];
		for (let text = ""; text.length < 200; text += String.fromCharCode(33 + text.length * 7 %% 90)) {
			const digest = new DataView(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
			if (sha256(text).some((word, i) => word != digest.getInt32(4 * i))) wrong.push(text.length);
		}
		return wrong;
	})()`)
	if len(wrong) > 0 {
		t.Errorf("the digest is wrong for texts of the lengths %v", wrong)
	}
}
