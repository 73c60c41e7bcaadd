package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestCachedLinkStartsAndExpiresOnTime(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		start := time.Now().Add(time.Second).Truncate(time.Millisecond)
		end := start.Add(time.Second)
		link := in.API(t).CreateLink(rig.JSON{
			"url":        "https://example.com/flash-sale",
			"starts_at":  start.In(time.FixedZone("", 8*3600)).Format(time.RFC3339Nano),
			"expires_at": end.In(time.FixedZone("", -(3*3600 + 1800))).Format(time.RFC3339Nano),
		})
		due := func(at time.Time) int {
			switch {
			case at.Before(start):
				return http.StatusNotFound
			case at.Before(end):
				return http.StatusFound
			}
			return http.StatusGone
		}
		// A request that lies within one period has one right answer, however slow the machine is.
		for i, after := 0, 0; after < 4; i++ {
			want := due(time.Now())
			answer := in.Node(i).Open(t, link.Code)
			if due(time.Now()) == want {
				answer.Want(want)
			}
			if want == http.StatusGone {
				after++
			}
			time.Sleep(10 * time.Millisecond)
		}
	})
}

func TestClosedLinkGivesGoneOrItsFallback(t *testing.T) {
	const fallback = "https://example.com/over"
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		for field, value := range (rig.JSON{"disabled": true, "expires_at": "2001-01-01T00:00:00Z", "max_clicks": 1}) {
			link := api.CreateLink(rig.JSON{"url": "https://example.com/" + field, "max_clicks": 100})
			path := rig.LinkPath(link.Code)
			in.Open(t, link.Code).WantRedirect(link.URL)

			api.Patch(path, rig.JSON{field: value}).Want(http.StatusOK)
			awaitStatus(t, in, link.Code, http.StatusGone, rig.Method(http.MethodHead))
			in.Open(t, link.Code).Want(http.StatusGone)
			api.Patch(path, rig.JSON{"fallback_url": fallback}).Want(http.StatusOK)
			awaitRedirect(t, in, link.Code, fallback)
			in.WaitForClicks(t)
			if got := api.Link(link.Code).Clicks; got != 1 {
				t.Errorf("closed by %s, the link has %d clicks; want only the one from before", field, got)
			}

			api.Patch(path, rig.JSON{field: nil}).Want(http.StatusOK)
			awaitRedirect(t, in, link.Code, link.URL)
			api.Delete(path).Want(http.StatusNoContent)
			awaitStatus(t, in, link.Code, http.StatusGone)
		}
	})
}

func TestRedirectStatusIsTheLinks(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		for _, status := range []int{301, 302, 307, 308} {
			link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/", "redirect_status": status})
			answer := in.Open(t, link.Code).Want(status)
			if answer.Location() != link.URL || answer.Header.Get("Cache-Control") != "no-store" {
				t.Errorf("%v with the headers %v", answer, answer.Header)
			}
		}
	})
}

func TestPasswordGuardsTheDestination(t *testing.T) {
	const password = "sesame 芝麻&+"
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/private", "password": password, "max_clicks": 2})
		if shown := api.Get(rig.LinkPath(link.Code)); strings.Contains(string(shown.Body), "sesame") || strings.Contains(string(shown.Body), "argon2") {
			t.Errorf("%v, which shows the password or its hash", shown)
		}
		form := in.Open(t, link.Code).Want(http.StatusOK)
		wrong := in.Node(1).Submit(t, link.Code, url.Values{"password": {"guess"}})
		for _, page := range []*rig.Response{form, wrong} {
			if body := string(page.Body); !strings.Contains(body, `name="password"`) || strings.Contains(page.Location()+body, "example.com") {
				t.Errorf("%v; want a form that keeps the destination secret", page)
			}
		}
		if opened := in.Node(1).Submit(t, link.Code, url.Values{"password": {password}}).Want(http.StatusSeeOther); opened.Location() != link.URL {
			t.Errorf("%v; want %s", opened, link.URL)
		}
		wantFinalClicks(t, in, link.Code, 1, 0)

		api.Patch(rig.LinkPath(link.Code), rig.JSON{"password": nil}).Want(http.StatusOK)
		rig.Eventually(t, func() error { return in.Node(0).CheckRedirect(link.Code, link.URL) })
		in.Open(t, link.Code).Want(http.StatusGone)
	})
}

func TestPasswordAttemptsAreLimited(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/private", "password": "sesame"})
		try := func(password, from string) *rig.Response {
			return in.Node(0).Submit(t, link.Code, url.Values{"password": {password}}, rig.From(from))
		}
		for i := 0; try("guess", "192.0.2.1").Status != http.StatusTooManyRequests; i++ {
			if i == 50 {
				t.Fatal("fifty wrong passwords were all tried")
			}
		}
		if try("sesame", "192.0.2.1").Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
			t.Error("the 429 has no Retry-After")
		}
		try("sesame", "192.0.2.2").Want(http.StatusSeeOther)
	}, rig.Flags("--rate-limits", "on", "--trusted-proxies", "127.0.0.0/8"), rig.Copies(1))
}

func ruleFor(path string, when rig.JSON) rig.JSON {
	return rig.JSON{"when": when, "url": "https://example.com/" + path}
}

func TestFirstMatchingRuleWins(t *testing.T) {
	const iPad = "Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	var rules []rig.JSON
	for _, app := range []string{"wechat", "alipay", "dingtalk", "douyin", "qq"} {
		rules = append(rules, ruleFor(app, rig.JSON{"app": []string{app}}))
	}
	rules = append(rules,
		ruleFor("tablet", rig.JSON{"device": []string{"tablet"}}),
		ruleFor("chinese-android", rig.JSON{"os": []string{"android"}, "language": []string{"zh"}}),
		ruleFor("mobile", rig.JSON{"os": []string{"ios", "android"}}),
	)
	visits := []struct{ agent, language, want string }{
		{rig.IPhone + " MicroMessenger/8.0.50(0x18003235) NetType/WIFI", "zh-CN", "wechat"},
		{rig.Android + " AliApp(AP/10.5.96.8000) AlipayClient/10.5.96.8000", "zh-CN", "alipay"},
		{rig.Android + " AliApp(DingTalk/7.5.30)", "zh-CN", "dingtalk"},
		{rig.Android + " aweme_290100 BytedanceWebview/d8a21c6", "zh-CN", "douyin"},
		{rig.Android + " V1_AND_SQ_9.0.60_6478_YYB_D QQ/9.0.60.17095", "zh-CN", "qq"},
		{iPad, "en", "tablet"},
		{rig.Android, "zh-CN,zh;q=0.9", "chinese-android"},
		{rig.Android, "en-US,zh;q=0.5", "mobile"},
		{rig.IPhone, "zh-CN", "mobile"},
		{rig.Desktop, "zh-CN", "default"},
	}
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/default", "rules": rules})
		for i, v := range visits {
			in.Node(i).Open(t, link.Code, rig.UserAgent(v.agent), rig.Header("Accept-Language", v.language)).
				WantRedirect("https://example.com/" + v.want)
		}
		want := map[int]int{0: 1, 1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1, 8: 2}
		if got, _ := loggedChoices(t, in, link.Code); !maps.Equal(got, want) {
			t.Errorf("the log has these clicks by rule: %v; want %v", got, want)
		}
	})
}

// loggedChoices counts a link's logged clicks by the number of their rule and of their variant.
func loggedChoices(t *testing.T, in *rig.Installation, code string) (rules, variants map[int]int) {
	in.WaitForClicks(t)
	rules, variants = map[int]int{}, map[int]int{}
	for _, click := range rig.List[struct{ Rule, Variant int }](in.API(t), rig.LinkPath(code)+"/clicks?limit=1000") {
		rules[click.Rule]++
		variants[click.Variant]++
	}
	return rules, variants
}

func TestRuleByCountry(t *testing.T) {
	rig.Corpus(t, "maxmind")
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		rules := []rig.JSON{ruleFor("china", rig.JSON{"country": []string{"CN"}})}
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/world", "rules": rules})
		in.Open(t, link.Code, rig.From("2001:250::1")).WantRedirect("https://example.com/china")
		in.Open(t, link.Code, rig.From("192.0.2.1")).WantRedirect(link.URL)
	})
}

func TestVariantsFollowTheirWeightsAndStick(t *testing.T) {
	const visitors, a, b = 1000, "https://example.com/a", "https://example.com/b"
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{
			"url":      "https://example.com/",
			"variants": []rig.JSON{{"url": a, "weight": 3}, {"url": b, "weight": 1}},
			"rules":    []rig.JSON{ruleFor("ios", rig.JSON{"os": []string{"ios"}})},
		})
		in.Open(t, link.Code, rig.UserAgent(rig.IPhone)).WantRedirect("https://example.com/ios")
		got := map[string]int{}
		for i := range visitors {
			visitor := rig.From(fmt.Sprintf("2001:db8:%x::1", i))
			first := in.Node(i).Open(t, link.Code, visitor).Location()
			in.Node(i+1).Open(t, link.Code, visitor).WantRedirect(first)
			got[first]++
		}
		// The bounds are seven standard deviations from 750.
		if got[a] < 654 || got[a] > 846 || got[a]+got[b] != visitors {
			t.Errorf("weights of 3 and 1 gave %v", got)
		}
		want := map[int]int{0: 1, 1: 2 * got[a], 2: 2 * got[b]}
		if _, logged := loggedChoices(t, in, link.Code); !maps.Equal(logged, want) {
			t.Errorf("the log has these clicks by variant: %v; want %v", logged, want)
		}
	})
}

func TestInvalidOptionNamesItsFieldAndChangesNothing(t *testing.T) {
	const fine = "https://example.com/changed"
	cases := []struct {
		field string
		body  rig.JSON
	}{
		{"expires_at", rig.JSON{"starts_at": "2100-01-01T00:00:00Z", "expires_at": "2100-01-01T07:00:00+08:00"}},
		{"expires_at", rig.JSON{"expires_at": "next week"}},
		{"redirect_status", rig.JSON{"redirect_status": 200}},
		{"max_clicks", rig.JSON{"max_clicks": -1}},
		{"max_clicks", rig.JSON{"max_clicks": 0}},
		{"max_clicks", rig.JSON{"max_clicks": "ten"}},
		{"fallback_url", rig.JSON{"fallback_url": "javascript:alert(1)"}},
		{"tags", rig.JSON{"tags": []string{" "}}},
		{"rules[0].when.country", rig.JSON{"rules": []rig.JSON{ruleFor("x", rig.JSON{"country": []string{"QQ"}})}}},
		{"rules[0].when.device", rig.JSON{"rules": []rig.JSON{ruleFor("x", rig.JSON{"device": []string{"fridge"}})}}},
		{"rules[0].when", rig.JSON{"rules": []rig.JSON{ruleFor("x", rig.JSON{})}}},
		{"rules[0].url", rig.JSON{"rules": []rig.JSON{{"when": rig.JSON{"os": []string{"ios"}}, "url": "apps.example.com"}}}},
		{"variants[0].weight", rig.JSON{"variants": []rig.JSON{{"url": fine, "weight": 0}, {"url": fine, "weight": 0}}}},
		{"variants[1].url", rig.JSON{"variants": []rig.JSON{{"url": fine, "weight": 1}, {"url": "data:,x", "weight": 1}}}},
	}
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": api.NewGroup()})
		before := api.Get(rig.LinkPath(link.Code)).JSON()
		for _, c := range cases {
			body := maps.Clone(c.body)
			body["url"] = fine
			api.Patch(rig.LinkPath(link.Code), body).WantProblem(http.StatusUnprocessableEntity, c.field)
			body["group"] = link.Group
			api.Post("/api/v1/links", body).WantProblem(http.StatusUnprocessableEntity, c.field)
		}
		if after := api.Get(rig.LinkPath(link.Code)).JSON(); !reflect.DeepEqual(after, before) {
			t.Errorf("the link changed from %v to %v", before, after)
		}
		wantCodes(t, api, "group="+link.Group, link.Code)
	})
}
