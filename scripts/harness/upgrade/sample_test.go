package upgrade

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	site     = "https://example.com/"
	host     = "go.sample.test"
	password = "correct horse battery"

	people = "name,phone,url\nAda,+447700900123," + site + "sprnig/?u=1\n李雷,013800138000," + site + "sprnig/?u=2\n" +
		"Nobody,1,javascript:alert(1)\n\"Smith, J\",=1+1," + site + "sprnig/?u=4\n"
	moved = "code,url,tags,created_at,clicks\nmoved," + site + "moved,old,2020-10-26T17:20:40Z,1204\napi," + site + "reserved,,,\n"
)

// sample is some of everything that the first release stores.
type sample struct {
	codes, groups, campaigns []string
	// recipients holds the codes of the first campaign's links.
	recipients []string

	imported, fix, counted, reused string
	key, readKey, revokedKey       string
	cookie, invitation             string
	firstAnswers                   []any // of sendWithKeys

	// visits counts the requests that the click log is to hold.
	visits int
}

func fill(t *testing.T, in *rig.Installation) *sample {
	s, api := &sample{}, in.API(t).Unchecked()
	s.addAccounts(api)
	s.addLinks(api)
	s.addSheets(t, api)
	in.Open(t, "once").WantRedirect(site + "once")
	in.Open(t, "twice").WantRedirect(site + "twice")
	s.visits += 2
	s.visit(t, in.Node(0), 0)
	s.awaitLog(t, in)
	return s
}

func (s *sample) addAccounts(api *rig.Client) {
	invite := func(role string) string {
		return api.Post("/api/v1/invitations", rig.JSON{"role": role, "note": "for an " + role}).Want(201).Text("token")
	}
	joined := api.As("").Post("/api/v1/join", rig.JSON{"name": "ada@example.com", "password": password, "token": invite("editor")}).Want(201)
	s.cookie, _, _ = strings.Cut(joined.Header.Get("Set-Cookie"), ";")
	s.invitation = invite("owner")
	key := func(fields rig.JSON) *rig.Response {
		return api.As("").Post("/api/v1/keys", fields, rig.Header("Cookie", s.cookie)).Want(201)
	}
	s.key = key(rig.JSON{"name": "CRM", "expires_at": "2099-01-01T00:00:00Z"}).Text("key")
	s.readKey = key(rig.JSON{"name": "Reports", "read_only": true}).Text("key")
	revoked := key(rig.JSON{"name": "Lost"})
	s.revokedKey = revoked.Text("key")
	api.Delete("/api/v1/keys/" + revoked.Text("id")).Want(204)

	api.Post("/api/v1/domains", rig.JSON{"host": host, "ignore_case": true, "root_url": site, "not_found_url": site + "lost"}).Want(201)
	api.Post("/api/v1/admin/bans", rig.JSON{"cidr": "192.0.2.0/24", "reason": "spam"}).Want(201)
	api.Post("/api/v1/admin/blocked-hosts", rig.JSON{"host": "bad.test", "reason": "phishing"}).Want(201)
}

var reusable = rig.JSON{"url": site + "reused", "reuse": true, "tags": []string{"sale"}, "variants": []rig.JSON{{"url": site + "a", "weight": 1}}}

// sendWithKeys makes the requests that a client may repeat, and returns their answers.
func sendWithKeys(api *rig.Client) []any {
	key := func(name string) rig.Tweak { return rig.Header("Idempotency-Key", name) }
	link := rig.JSON{"url": site + "retried", "title": "Retried", "rules": []rig.JSON{{"when": rig.JSON{"os": []string{"ios"}}, "url": site}}}
	return []any{
		api.Post("/api/v1/links", link, key("link")).Want(201).JSON(),
		api.Post("/api/v1/links/batch", rig.JSON{"links": []rig.JSON{link, {"url": site, "code": "edited"}, {"url": "ftp://a"}}}, key("batch")).Want(200).JSON(),
		api.Upload("/api/v1/campaigns", "retried.csv", []byte(people), map[string]string{"utm_source": "sms"}, key("campaign")).Want(202).JSON(),
	}
}

func (s *sample) addLinks(api *rig.Client) {
	for _, strategy := range []string{"counter", "snowflake", "random", "hash"} {
		group := api.Post("/api/v1/groups", rig.JSON{"name": "Group " + strategy, "code_strategy": strategy}).Want(201).Text("id")
		s.groups = append(s.groups, group)
		s.codes = append(s.codes, api.CreateLink(rig.JSON{"url": site + strategy, "group": group}).Code)
	}
	s.counted = s.codes[0]
	for i, l := range []rig.JSON{
		{"code": "春节", "url": site + "c%2B%2B?q=%E6%98%A5#top", "title": "Spring 春", "tags": []string{"sale", "春"}},
		{"code": "forward", "forward_query": true, "redirect_status": 308},
		{"code": "disabled", "disabled": true},
		{"code": "early", "starts_at": "2099-01-01T00:00:00Z"},
		{"code": "late", "expires_at": "2099-01-01T08:00:00.123+08:00", "fallback_url": site + "over"},
		{"code": "once", "max_clicks": 1, "fallback_url": site + "gone"},
		{"code": "twice", "max_clicks": 2},
		{"code": "locked", "password": password},
		{"code": "ruled", "rules": []rig.JSON{
			{"when": rig.JSON{"os": []string{"ios"}, "country": []string{"CN"}}, "url": site + "ios-cn"},
			{"when": rig.JSON{"device": []string{"phone"}, "language": []string{"en"}}, "url": site + "phone"},
			{"when": rig.JSON{"app": []string{"wechat"}}, "url": site + "wechat"},
		}},
		{"code": "split", "variants": []rig.JSON{{"url": site + "a", "weight": 60}, {"url": site + "b", "weight": 40}}},
		{"code": "edited"}, {"code": "deleted"}, {"code": "purged"}, {"code": "blocked"}, {"code": "yourls-api.php"},
	} {
		if l["group"] = s.groups[i%len(s.groups)]; l["url"] == nil {
			l["url"] = site + l["code"].(string)
		}
		s.codes = append(s.codes, api.CreateLink(l).Code)
	}
	api.CreateLink(rig.JSON{"url": site + "elsewhere", "code": "Sale", "domain": host})
	s.firstAnswers = sendWithKeys(api)
	s.reused = api.CreateLink(reusable).Code

	api.Patch(rig.LinkPath("edited"), rig.JSON{"url": site + "second", "title": "Second"}).Want(200)
	api.Patch(rig.LinkPath("edited"), rig.JSON{"url": site + "third", "tags": []string{"sale"}}).Want(200)
	api.Post(rig.LinkPath("edited")+"/revert", rig.JSON{"version": 2}).Want(200)
	api.Delete(rig.LinkPath("deleted")).Want(204)
	api.Delete(rig.LinkPath("purged")).Want(204)
	api.Post(rig.LinkPath("purged")+"/purge", nil).Want(204)
	api.Post(rig.LinkPath("blocked")+"/block", nil).Want(200)
	api.Patch("/api/v1/groups/"+s.groups[3], rig.JSON{"archived": true}).Want(200)
}

func (s *sample) addSheets(t *testing.T, api *rig.Client) {
	upload := func(path, sheet string, fields map[string]string) (id, group string) {
		job := api.Upload(path, "people.csv", []byte(sheet), fields).Want(202)
		awaitDone(t, api, path+"/"+job.Text("id"))
		return job.Text("id"), job.Text("group")
	}
	sent, group := upload("/api/v1/campaigns", people, map[string]string{"utm_source": "sms"})
	templated, _ := upload("/api/v1/campaigns", "phone,city\n13800138000,北京\n13800138001,\n", map[string]string{"template": site + "o?u={phone}&c={city}"})
	erased, _ := upload("/api/v1/campaigns", people, nil)
	api.Post("/api/v1/campaigns/"+erased+"/erase", nil).Want(200)
	s.campaigns, s.groups = []string{sent, templated, erased}, append(s.groups, group)
	s.imported, _ = upload("/api/v1/imports", moved, nil)

	fixes := "/api/v1/groups/" + group + "/rewrites"
	s.fix = fixes + "/" + api.Post(fixes, rig.JSON{"find": "/sprnig/", "replace": "/spring/"}).Want(200).Text("id")
	for _, l := range rig.List[rig.Link](api, "/api/v1/links?group="+group) {
		s.recipients = append(s.recipients, l.Code)
	}
	s.codes = append(s.codes, "moved", s.recipients[0])
}

func awaitDone(t *testing.T, api *rig.Client, path string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if job := api.Get(path); job.Text("state") != "done" {
			return fmt.Errorf("not done: %v", job)
		}
		return nil
	})
}

// visit has people and bots open the links, and returns what they got. Each round has other visitors.
func (s *sample) visit(t *testing.T, node *rig.Process, round int) rig.JSON {
	got := rig.JSON{}
	for i, agent := range []string{rig.IPhone, rig.IPhone, rig.Android, rig.Desktop, rig.IPhone + " MicroMessenger/8.0.50", rig.Preview} {
		visitor := []rig.Tweak{
			rig.UserAgent(agent), rig.From(fmt.Sprint("203.0.113.", 10*round+i)), rig.Header("CF-IPCountry", []string{"CN", "GB"}[i%2]),
			rig.Header("Referer", []string{"", "https://mail.example.org/inbox", "https://www.example.net/"}[i%3]),
		}
		note := func(what string, answer *rig.Response) {
			got[fmt.Sprint(what, " by visitor ", i)] = fmt.Sprint(answer.Status, " ", answer.Location())
			s.visits++
		}
		for _, code := range s.codes {
			if code != "twice" && code != "purged" {
				note(code, node.Open(t, url.PathEscape(code)+"?from=sms", visitor...))
			}
		}
		note("another domain", node.Open(t, "sALE", append(visitor, rig.Host(host))...))
		if i == 0 {
			note("a second visit", node.Open(t, s.counted, visitor...))
			note("HEAD", node.Open(t, s.counted, append(visitor, rig.Method(http.MethodHead))...))
			note("the password", node.Submit(t, "locked", url.Values{"password": {password}}, visitor...))
			note("a wrong password", node.Submit(t, "locked", url.Values{"password": {"wrong"}}, visitor...))
		}
	}
	return got
}

// awaitLog waits until the click log has a row for each visit.
func (s *sample) awaitLog(t *testing.T, in *rig.Installation) {
	t.Helper()
	rig.Eventually(t, func() error {
		if rows := len(rig.List[struct{}](in.API(t).Unchecked(), "/api/v1/workspace/clicks?limit=1000")); rows != s.visits {
			return fmt.Errorf("the log has %d rows for %d visits", rows, s.visits)
		}
		return nil
	})
}

// wantUsable checks what no answer shows: that secrets, keys and allowances are still in force.
// It changes the data.
func (s *sample) wantUsable(t *testing.T, in *rig.Installation) {
	t.Helper()
	api, link := in.API(t), rig.JSON{"url": site}
	api.As("").Get("/api/v1/account", rig.Header("Cookie", s.cookie)).Want(200)
	api.As("").Post("/api/v1/session", rig.JSON{"name": "ada@example.com", "password": password}).Want(201)
	api.As("").Post("/api/v1/join", rig.JSON{"name": "li@example.com", "password": password, "token": s.invitation}).Want(201)
	api.As(s.key).CreateLink(link)
	api.As(s.readKey).Post("/api/v1/links", link).WantProblem(403)
	api.As(s.revokedKey).Get("/api/v1/links").WantProblem(401)
	in.Open(t, s.counted, rig.From("192.0.2.1")).Want(403)
	in.Open(t, "", rig.Host(host)).WantRedirect(site)
	in.Open(t, "absent", rig.Host(host)).WantRedirect(site + "lost")

	in.Open(t, "twice").WantRedirect(site + "twice")
	in.Open(t, "twice").Want(410)
	api.Post("/api/v1/links", rig.JSON{"url": site, "code": "purged"}).WantProblem(409)
	wantSame(t, "repeated requests", s.firstAnswers, sendWithKeys(api))
	if code := api.Post("/api/v1/links", reusable).Want(200).Text("code"); code != s.reused {
		t.Errorf("a request to reuse %s got %s", s.reused, code)
	}
	fresh := api.CreateLink(rig.JSON{"url": site + "fresh", "group": s.groups[0]})
	in.Open(t, fresh.Code).WantRedirect(fresh.URL)

	api.Post(rig.LinkPath("deleted")+"/restore", nil).Want(200)
	api.Post(rig.LinkPath("edited")+"/revert", rig.JSON{"version": 1}).Want(200)
	api.Post(s.fix+"/undo", nil).Want(200)
	for code, want := range map[string]string{"deleted": site + "deleted", "edited": site + "edited", s.recipients[0]: site + "sprnig/?u=4&utm_source=sms"} {
		rig.Eventually(t, func() error { return in.Node(0).CheckRedirect(code, want) })
	}
	rig.Run(t, operation(t, in, "check")).WantSuccess()
}
