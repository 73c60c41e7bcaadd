package e2e

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestDomainFiles(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		host := api.NewDomain()
		files, on := "/api/v1/domains/"+host+"/files", rig.Host(host)
		api.Patch("/api/v1/domains/"+host, rig.JSON{"not_found_url": "https://example.com/lost"}).Want(200)
		put := func(path, contentType, content string) *rig.Response {
			return api.Unchecked().Do("PUT", files+"/"+path, []byte(content), rig.Header("Content-Type", contentType))
		}
		for _, f := range []struct{ path, given, content, served string }{
			{"MP_verify_abc.txt", "text/plain", "first", "text/plain"},
			{"MP_verify_abc.txt", "text/plain; charset=gbk", "\xef\xbb\xbfab\x00\xff\r\n", "text/plain; charset=gbk"},
			{".well-known/apple-app-site-association", "application/x-www-form-urlencoded", `{"applinks": {}}`, "application/json"},
			{".well-known/assetlinks.json", "application/json", "[]", "application/json"},
			{"google1.html", "text/html", "<h1>proof</h1>", "text/plain"},
			{"app/x.js", "text/javascript", "let a", "text/plain"},
			{"logo.svg", "image/svg+xml", "<svg/>", "text/plain"},
			{"robots.txt", "", "User-agent: *", "text/plain"},
		} {
			put(f.path, f.given, f.content).Want(200)
			for _, node := range in.Redirects {
				got := node.Open(t, f.path, on).Want(200)
				if string(got.Body) != f.content || got.Header.Get("Content-Type") != f.served || got.Header.Get("X-Content-Type-Options") != "nosniff" {
					t.Errorf("%s is served as %q with %v", f.path, got.Body, got.Header)
				}
			}
		}
		in.Open(t, "MP_verify_abc.txt").Want(404)
		for _, path := range []string{"abc", "a.txt.", "-/a.txt", "API/a.txt", ".well-known/acme-challenge/a", "yourls-api.php", "a%20b.txt", strings.Repeat("a", 252) + ".txt"} {
			put(path, "text/plain", "x").WantProblem(422, "path")
		}
		put("empty.txt", "text/plain", "").WantProblem(422, "empty")
		put("large.txt", "text/plain", strings.Repeat("x", 128<<10+1)).WantProblem(413, "131072")

		link := api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "menu.pdf", "domain": host})
		put("menu.pdf", "text/plain", "x").WantProblem(409, "code of a link")
		in.Open(t, link.Code, on).WantRedirect(link.URL)
		api.Post("/api/v1/links", rig.JSON{"url": link.URL, "code": "MP_verify_abc.txt", "domain": host}).WantProblem(422, "files")

		local := filepath.Join(t.TempDir(), "links.json")
		writeOrFail(t, local, []byte("[1]"))
		command := func(args ...string) string {
			return rig.Run(t, rig.Command(t, append([]string{"domain", "file", "--url", in.Consoles[0].URL(), "--key", rig.AdminKey}, args...)...)).WantSuccess()
		}
		command("put", host, "/.well-known/assetlinks.json", local)
		command("delete", host, "MP_verify_abc.txt")
		if listed := command("list", host); strings.Count(listed, "\n") < 5 || strings.Contains(listed, "MP_verify") {
			t.Errorf("listed %s", listed)
		}
		if got := in.Open(t, ".well-known/assetlinks.json", on).Want(200); !bytes.Equal(got.Body, []byte("[1]")) {
			t.Error(got)
		}
		in.Open(t, "MP_verify_abc.txt", on).WantRedirect("https://example.com/lost")
	})
}

func TestPreviewCards(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		const secret = "https://example.com/for-you"
		api, bot := in.API(t), rig.UserAgent("Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)")
		card := rig.JSON{"title": `春季 "sale" <b>`, "description": "Half\nprice", "image": "https://example.com/a.png?x=1&y=2"}
		link := api.CreateLink(rig.JSON{"url": secret, "preview": card})
		page := string(in.Open(t, link.Code, bot).Want(200).Body)
		for _, want := range []string{
			`"og:title" content="春季 &#34;sale&#34; &lt;b&gt;"`, `"og:description" content="Half price"`,
			`"og:image" content="https://example.com/a.png?x=1&amp;y=2"`, `"og:url" content="` + link.ShortURL + `"`, `href="` + secret,
		} {
			if !strings.Contains(page, want) {
				t.Errorf("the card lacks %s:\n%s", want, page)
			}
		}
		in.Open(t, link.Code).WantRedirect(secret)
		in.Open(t, link.Code, rig.UserAgent("Googlebot/2.1 (+http://www.google.com/bot.html)")).WantRedirect(secret)

		once := api.CreateLink(rig.JSON{"url": secret, "preview": card, "max_clicks": 1})
		for _, guarded := range []rig.Link{once, api.CreateLink(rig.JSON{"url": secret, "preview": card, "password": "sesame"})} {
			if page := string(in.Open(t, guarded.Code, bot).Want(200).Body); strings.Contains(page, secret) || !strings.Contains(page, "og:title") {
				t.Errorf("a guarded link's card is\n%s", page)
			}
		}
		in.Open(t, once.Code).WantRedirect(secret)
		in.Open(t, once.Code, bot).Want(410)

		if got := api.Patch(rig.LinkPath(link.Code), rig.JSON{"preview": nil}).Want(200).JSON()["preview"]; got != nil {
			t.Errorf("the card is still %v", got)
		}
		api.Post("/api/v1/links", rig.JSON{"url": secret, "preview": rig.JSON{"image": "data:image/png,x"}}).WantProblem(422, "preview.image")
		api.Post("/api/v1/links", rig.JSON{"url": secret, "preview": rig.JSON{"title": strings.Repeat("长", 201)}}).WantProblem(422, "200")

		code := rig.Unique("c")
		sheet := []byte("code,url\n" + code + "," + secret + "\n")
		api.Upload("/api/v1/campaigns", "a.csv", sheet, map[string]string{"preview": `{"titel": "x"}`}).WantProblem(422, "preview")
		api.Upload("/api/v1/campaigns", "a.csv", sheet, map[string]string{"preview": `{"title": "For all"}`}).Want(202)
		rig.Eventually(t, func() error { return in.Open(t, code, bot).Check(200) })
		if page := in.Open(t, code, bot); !bytes.Contains(page.Body, []byte(`content="For all"`)) {
			t.Error(page)
		}
	})
}
