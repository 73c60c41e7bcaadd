package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const yourlsPath = "/yourls-api.php"

// peersWorkspace returns a key of a new workspace's owner, and a domain of that workspace.
func peersWorkspace(t *testing.T, in *rig.Installation) (key, domain string) {
	api := in.API(t)
	workspace := accountsWorkspace(t, api)
	key = api.Post("/api/v1/keys", rig.JSON{"name": "peers"}, accountsIn(workspace)).Want(201).Text("key")
	return key, api.Post("/api/v1/domains", rig.JSON{"host": rig.Unique("peers") + ".example", "workspace": workspace}).Want(201).Text("host")
}

// peersClient sends no key of its own, and does not look for its routes in the API's description.
func peersClient(t *testing.T, in *rig.Installation) *rig.Client {
	return in.API(t).As("").Unchecked()
}

func shlinkKey(key string) rig.Tweak { return rig.Header("X-Api-Key", key) }

func TestTheClientsOfShlinkAndYOURLS(t *testing.T) {
	clients := cmp.Or(os.Getenv("HOPLINE_TEST_CLIENTS"), "$HOPLINE_TEST_CLIENTS")
	node, python := rig.Tool(t, filepath.Join(clients, "node/bin/node")), rig.Tool(t, filepath.Join(clients, "python/bin/python"))
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		for script, command := range map[string][]string{"shlink.mjs": {node, "--input-type=module"}, "yourls_clients.py": {python}} {
			source, err := os.ReadFile(rig.Path("scripts/harness/e2e/testdata/" + script))
			if err != nil {
				t.Fatal(err)
			}
			key, domain := peersWorkspace(t, in)
			ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
			// Node finds the packages of a script on its standard input in the working folder.
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.Dir, cmd.Stdin = clients, bytes.NewReader(source)
			cmd.Env = []string{"CONSOLE=" + in.Consoles[0].URL(), "SHORT=" + in.BaseURL, "KEY=" + key, "DOMAIN=" + domain, "CODE=" + rig.Unique("c")}
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", script, err, output)
			}
			cancel()
		}
	})
}

func TestShlinkBeyondItsSDK(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		key, domain := peersWorkspace(t, in)
		api, peer := in.API(t).As(key), peersClient(t, in)
		get := func(path string) *rig.Response { return peer.Get("/rest/v3"+path, shlinkKey(key)) }

		preflight := peer.Do(http.MethodOptions, "/rest/v2/short-urls", nil, rig.Header("Origin", "https://app.example")).Want(204)
		if h := preflight.Header; h.Get("Access-Control-Allow-Origin") != "*" || h.Get("Access-Control-Allow-Credentials") != "" {
			t.Errorf("the preflight has %v", h)
		}
		in.Open(t, "rest/health", rig.Host(domain)).Want(200)

		// Codes that look like routes.
		for _, code := range []string{"rest", "shorten", "a", "a/visits"} {
			api.CreateLink(rig.JSON{"url": "https://example.com/" + code, "code": code, "domain": domain})
			in.Open(t, code, rig.Host(domain)).WantRedirect("https://example.com/" + code)
			if got := get("/short-urls/" + strings.ReplaceAll(code, "/", "%2F") + "?domain=" + domain).Want(200).Text("shortCode"); got != code {
				t.Errorf("asked for %s, and got %s", code, got)
			}
		}
		in.Open(t, "rest/", rig.Host(domain)).WantRedirect("https://example.com/rest")

		// A rule that Shlink cannot show is neither shown in part nor replaced.
		inApp := api.CreateLink(rig.JSON{"url": "https://example.com/", "rules": []rig.JSON{{"when": rig.JSON{"app": []string{"wechat"}, "os": []string{"ios"}}, "url": "https://example.com/w"}}})
		get("/short-urls/" + inApp.Code + "/redirect-rules").Want(400)
		peer.Post("/rest/v3/short-urls/"+inApp.Code+"/redirect-rules", rig.JSON{"redirectRules": []any{}}, shlinkKey(key)).Want(400)

		// Pages of links in several shards join up.
		for range 4 {
			api.CreateLinks(api.NewGroup(), 3)
		}
		var codes []string
		for page := 1; page <= 4; page++ {
			var answer struct {
				ShortURLs struct{ Data []struct{ ShortCode string } }
			}
			get(fmt.Sprint("/short-urls?orderBy=shortCode-ASC&itemsPerPage=5&page=", page)).Want(200).Decode(&answer)
			for _, l := range answer.ShortURLs.Data {
				codes = append(codes, strings.ToLower(l.ShortCode))
			}
		}
		if !slices.IsSorted(codes) || len(slices.Compact(codes)) != 17 {
			t.Errorf("the pages hold %v", codes)
		}

		short := peer.Get("/rest/v1/short-urls/shorten?format=txt&longUrl=https://example.com/txt&apiKey=" + key).Want(200)
		in.Open(t, strings.TrimPrefix(string(short.Body), in.BaseURL+"/")).WantRedirect("https://example.com/txt")
		peer.Get("/rest/v3/short-urls?apiKey=" + key).Want(401)
		peersWantUnlogged(t, in, key)
	})
}

func peersWantUnlogged(t *testing.T, in *rig.Installation, key string) {
	t.Helper()
	for _, p := range in.Processes {
		if strings.Contains(p.Log()+string(p.Ops(t, "/metrics").Body), key) {
			t.Errorf("the key is in the log or the metrics of %s", p.Name)
		}
	}
}

func TestYOURLSBeyondItsClients(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		key, domain := peersWorkspace(t, in)
		peer := peersClient(t, in)
		call := func(query string, status int, words string) *rig.Response {
			t.Helper()
			answer := peer.Get(yourlsPath+"?signature="+key+"&"+query, rig.Host(domain)).Want(status)
			if !strings.Contains(string(answer.Body), words) {
				t.Errorf("%s: %v lacks %q", query, answer, words)
			}
			return answer
		}
		// As PHP sends it. The link is made on the domain that was called.
		peer.Upload(yourlsPath, "", nil, map[string]string{"signature": key, "action": "shorturl", "url": "https://example.com/?a&b", "keyword": "k", "title": "<b>"}, rig.Host(domain)).Want(200)
		in.Open(t, "k", rig.Host(domain)).WantRedirect("https://example.com/?a&b")

		var answer struct {
			Title string `xml:"links>link_1>title"`
			Links int    `xml:"stats>total_links"`
		}
		if err := xml.Unmarshal(call("action=stats&limit=5", 200, "").Body, &answer); err != nil || answer.Title != "<b>" || answer.Links != 1 {
			t.Errorf("the XML holds %+v: %v", answer, err)
		}
		call("action=expand&shorturl=k&format=simple", 200, "https://example.com/?a&b")
		call("action=version&format=jsonp&callback=my.done", 200, `my.done({"version":`)
		call("action=version&format=jsonp&callback=alert(1)//", 400, `{"status":"fail"`)
		call("action=shorturl&url=https://example.com/?a=1&b=2", 400, "must be escaped")
		call("action=stats&limit=10001", 400, "10000")
		call("action=delete&shorturl=k", 400, "db-stats")
		call("action=version&timestamp=1700000000", 403, "timed signature")
		peer.Get(yourlsPath).Want(403)
		peer.Post(yourlsPath, []byte("password=")).Want(403)
		peersWantUnlogged(t, in, key)
	})
}

func TestThePeersRoutesKeepToTheConsoleHostAndLeaveNoKeyInTraces(t *testing.T) {
	t.Parallel()
	var exports sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports.Store(string(body), nil)
	}))
	t.Cleanup(collector.Close)
	in := rig.Start(t, rig.Single, rig.Flags("--base-url", "http://go.test", "--console-host", "admin.test", "--shards", "1", "--log-level", "debug"),
		rig.Env("OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_BSP_SCHEDULE_DELAY=20"))
	peer := peersClient(t, in)
	peer.Get("/rest/v3/health", rig.Host("go.test")).Want(200)
	for route, query := range map[string]string{"/rest/v3/short-urls/shorten": "?longUrl=https://example.com/&apiKey=", yourlsPath: "?action=version&signature="} {
		peer.Get(route+query+rig.AdminKey, rig.Host("go.test")).Want(404)
		peer.Get(route+query+rig.AdminKey, rig.Host("admin.test")).Want(200)
		rig.Eventually(t, func() error {
			for export := range exports.Range {
				if strings.Contains(export.(string), "GET "+route) {
					return nil
				}
			}
			return fmt.Errorf("there is no span of %s", route)
		})
	}
	for export := range exports.Range {
		if strings.Contains(export.(string), rig.AdminKey) {
			t.Errorf("the key is in %q", export)
		}
	}
	peersWantUnlogged(t, in, rig.AdminKey)
}

// peersTable has the routes of Shlink and the actions of YOURLS, as accountsTable has
// the API's. None changes anything that a later row of either table needs.
var peersTable = []accountsRow{
	{"POST /rest/v3/short-urls", `{"longUrl": "https://example.com/"}`, accountsChangesOwn},
	{"POST /rest/v3/short-urls", `{"longUrl": "https://example.com/", "findIfExists": true}`, accountsChangesOwn},
	{"POST /rest/v3/short-urls", `{"longUrl": "https://example.com/", "domain": "$domain"}`, accountsRule{400, 403, 403, accountsAllowed, accountsAllowed}},
	{"GET /rest/v3/short-urls/shorten?longUrl=https://example.com/", "", accountsChangesOwn},
	{"GET /rest/v3/short-urls?itemsPerPage=-1", "", accountsReadsOwn},
	{"GET /rest/v3/short-urls/$peer", "", accountsReadsIt},
	{"GET /rest/v3/short-urls/$personal", "", accountsChangesIt},
	{"PATCH /rest/v3/short-urls/$peer", `{"title": "changed"}`, accountsChangesIt},
	{"GET /rest/v3/short-urls/$peer/redirect-rules", "", accountsReadsIt},
	{"GET /rest/v3/short-urls/$personal/redirect-rules", "", accountsChangesIt},
	{"POST /rest/v3/short-urls/$peer/redirect-rules", `{"redirectRules": []}`, accountsChangesIt},
	{"GET /rest/v3/short-urls/$link/visits", "", accountsReadsIt},
	{"GET /rest/v3/short-urls/$personal/visits", "", accountsChangesIt},
	{"DELETE /rest/v3/short-urls/$peer/visits", "", accountsChangesIt},
	{"GET /rest/v3/visits", "", accountsReadsOwn},
	{"GET /rest/v3/visits/non-orphan", "", accountsReadsOwn},
	{"GET /rest/v3/visits/orphan", "", accountsReadsOwn},
	{"DELETE /rest/v3/visits/orphan", "", accountsChangesOwn},
	{"GET /rest/v3/tags", "", accountsReadsOwn},
	{"GET /rest/v3/tags/stats", "", accountsReadsOwn},
	{"GET /rest/v3/tags/peer/visits", "", accountsReadsIt},
	{"PUT /rest/v3/tags", `{"oldName": "peer", "newName": "renamed"}`, accountsChangesIt},
	{"DELETE /rest/v3/tags?tags[]=renamed", "", accountsChangesOwn},
	{"GET /rest/v3/domains", "", accountsReadsOwn},
	{"GET /rest/v3/domains/DEFAULT/visits", "", accountsReadsOwn},
	{"GET /rest/v3/domains/$domain/visits", "", accountsReadsIt},
	{"PATCH /rest/v3/domains/redirects", `{"domain": "$domain", "baseUrlRedirect": "https://example.com/"}`, accountsOwnsIt},
	{"PATCH /rest/v3/domains/redirects", `{"domain": "DEFAULT"}`, accountsAdminOnly},
	{"GET /rest/v3/mercure-info", "", accountsRule{501, 501, 501, 501, 501}},
	{"GET /yourls-api.php?action=shorturl&url=https://example.com/", "", accountsChangesOwn},
	{"GET /yourls-api.php?action=expand&shorturl=$peer", "", accountsReadsIt},
	{"GET /yourls-api.php?action=expand&shorturl=$personal", "", accountsChangesIt},
	{"POST /yourls-api.php?action=url-stats&shorturl=$peer", "", accountsReadsIt},
	{"POST /yourls-api.php?action=url-stats&shorturl=$personal", "", accountsChangesIt},
	{"GET /yourls-api.php?action=stats&limit=100", "", accountsReadsOwn},
	{"GET /yourls-api.php?action=db-stats", "", accountsReadsOwn},
	{"GET /yourls-api.php?action=version", "", accountsReadsOwn},
	{"DELETE /rest/v3/short-urls/$peer", "", accountsChangesIt},
}

// peersPersonal is in all that tells of one recipient: the destination, the tag and the visit.
const peersPersonal = "ada-lovelace"

// addPeerLinks makes a link to change, and one of a recipient who has opened it.
func (w *accountsWorld) addPeerLinks() {
	owner := w.in.API(w.t).As(w.owner.token)
	w.things["peer"] = owner.CreateLink(rig.JSON{"url": "https://example.com/" + accountsSecret, "tags": []string{"peer"}}).Code
	job := owner.Upload("/api/v1/campaigns", "list.csv", accountsSheet("https://example.com/"+peersPersonal), nil).Want(202).Text("id")
	rig.Eventually(w.t, func() error {
		if job := owner.Get("/api/v1/campaigns/" + job); job.Text("state") != "done" {
			return fmt.Errorf("not done: %v", job)
		}
		return nil
	})
	w.things["personal"] = rig.List[rig.Link](owner, "/api/v1/links?q="+peersPersonal)[0].Code
	owner.Patch(rig.LinkPath(w.things["personal"]), rig.JSON{"tags": []string{"peer", peersPersonal}}).Want(200)
	w.in.Open(w.t, w.things["personal"], rig.Header("Referer", "https://example.com/"+peersPersonal)).Want(302)
	owner.WaitClicks(w.things["personal"], 1, 0)
}

// wantPeerRules takes the callers, with keys in place of their sessions, through peersTable.
func (w *accountsWorld) wantPeerRules() {
	w.addPeerLinks()
	keyOf := func(as accountsCaller, readOnly bool) accountsCaller {
		as.token = w.in.API(w.t).As(as.token).Post("/api/v1/keys", rig.JSON{"name": "peers", "read_only": readOnly}).Want(201).Text("key")
		return as
	}
	owner, outsider, viewer := keyOf(w.owner, false), keyOf(w.outsider, false), keyOf(w.viewer, true)
	session := accountsCaller{name: "a session as the key", token: w.owner.token}
	for _, row := range peersTable {
		unknown := 401
		if strings.Contains(row.route, yourlsPath) {
			unknown = 403
		}
		for as, want := range map[accountsCaller]int{
			w.nobody: unknown, w.revoked: unknown, session: unknown, w.visitor: unknown, w.shop: 403,
			w.workspaceReader: cmp.Or(row.rule.readOnly, row.rule.viewer),
			outsider:          row.rule.outsider, viewer: row.rule.viewer, w.readOnly: row.rule.readOnly,
		} {
			if body := w.wantOfPeer(row.route, row.input, as, want); strings.Contains(body, peersPersonal) ||
				(strings.Contains(body, w.things["personal"]) && !strings.Contains(row.route, "$personal")) {
				w.t.Errorf("%s shows %s a recipient: %s", row.route, as.name, body)
			}
		}
		if row.rule.outsider != 501 && row.rule != accountsAdminOnly {
			w.wantOfPeer(row.route, row.input, owner, accountsAllowed)
		}
	}
	for _, writer := range []accountsCaller{keyOf(w.editor, false), w.workspaceKey} {
		w.things["peer"] = w.in.API(w.t).As(w.owner.token).CreateLink(rig.JSON{"url": "https://example.com/", "tags": []string{"peer"}}).Code
		for _, row := range peersTable {
			w.wantOfPeer(row.route, row.input, writer, row.rule.editor)
		}
	}
}

// wantEveryPeerRoute reads the routes from the code that serves them, since no
// description of ours lists them.
func wantEveryPeerRoute(t *testing.T) {
	var wanted []string
	source := readOrFail(t, rig.Path("services/console/shlink/shlink.go"))
	for _, e := range regexp.MustCompile(`\{http\.Method(\w+), (?:"(.+?)"|shortenPath),`).FindAllStringSubmatch(string(source), -1) {
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(cmp.Or(e[2], "/short-urls/shorten"), `[^/]+`)
		wanted = append(wanted, strings.ToUpper(e[1])+" /rest/v3"+path+`(\?|$)`)
	}
	_, actions, _ := strings.Cut(string(readOrFail(t, rig.Path("services/console/yourls/actions.go"))), `switch c.values["action"] {`)
	actions, _, _ = strings.Cut(actions, "\n\t}")
	for _, action := range regexp.MustCompile(`"([a-z-]+)"[,:]`).FindAllStringSubmatch(actions, -1) {
		wanted = append(wanted, "action="+action[1]+"(&|$)")
	}
	if len(wanted) < 29 {
		t.Errorf("found only these routes of Shlink and YOURLS: %q", wanted)
	}
	for _, route := range wanted {
		pattern := regexp.MustCompile(route)
		if !slices.ContainsFunc(peersTable, func(row accountsRow) bool { return pattern.MatchString(row.route) }) {
			t.Errorf("peersTable lacks %s", route)
		}
	}
}

// wantOfPeer also sends the owner's cookie, which must count for nothing and be left alone.
func (w *accountsWorld) wantOfPeer(route, body string, as accountsCaller, want int) string {
	w.t.Helper()
	method, path, _ := strings.Cut(os.Expand(route, w.thing), " ")
	if strings.HasPrefix(path, yourlsPath) {
		path += "&format=jsonp&callback=f&signature=" + as.token
	}
	answer := peersClient(w.t, w.in).Do(method, path, []byte(os.Expand(body, w.thing)), shlinkKey(as.token), rig.Header("Cookie", "hopline_session="+w.owner.token))
	got, text := answer.Status, string(answer.Body)
	refused := got == 401 || got == 403 || got == 404 || got >= 500
	if (got != want && (want != accountsAllowed || refused)) || answer.Header.Get("Set-Cookie") != "" {
		w.t.Errorf("%s %s by %s: want %d (0 for allowed), got %v", route, body, as.name, want, answer)
	}
	if as.foreign && got < 300 && strings.Contains(text, accountsSecret) {
		w.t.Errorf("%s shows %s what is not theirs: %s", route, as.name, text)
	}
	return text
}
