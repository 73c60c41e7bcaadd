package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// projectText returns the files of the checkout that match the patterns, joined.
func projectText(t *testing.T, patterns ...string) (text string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(rig.Path(pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text += string(readOrFail(t, path))
		}
	}
	return text
}

// exportedMetrics returns the labels of every series name that a cluster exports.
func exportedMetrics(t *testing.T) map[string]map[string]bool {
	in, own := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "1"), rig.Stopped()), rig.NewCertificate(t)
	in.Redirects[0].Args = append(in.Redirects[0].Args, "--tls-listen", rig.FreeAddr(t), "--tls-cert", own.CertFile, "--tls-key", own.KeyFile)
	in.Start(t)
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/watched"})
	in.Open(t, link.Code).WantRedirect(link.URL)
	in.API(t).WaitClicks(link.Code, 1, 0)
	exported := map[string]map[string]bool{}
	for _, p := range in.Processes {
		for line := range strings.Lines(string(p.Ops(t, "/metrics").Body)) {
			name := regexp.MustCompile(`^\w*`).FindString(line)
			if exported[name] == nil {
				exported[name] = map[string]bool{"job": true, "instance": true}
			}
			for _, label := range regexp.MustCompile(`(\w+)="`).FindAllStringSubmatch(line, -1) {
				exported[name][label[1]] = true
			}
		}
	}
	return exported
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal(readOrFail(t, rig.Path("deploy/grafana/dashboard.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	return queries
}

func TestAlertsDashboardAndManualNameOnlyMetricsThatExist(t *testing.T) {
	exported := exportedMetrics(t)
	text := strings.Join(dashboardQueries(t), "\n") + projectText(t, "deploy/prometheus/alerts.yml", "docs/operations.md")
	uses := regexp.MustCompile(`(?:by \(([\w, ]+)\) \(rate\()?\b((?:hopline|process)_[a-z_]*[a-z])\b(?:\{(\w+)=)?`).FindAllStringSubmatch(text, -1)
	if len(uses) < 50 {
		t.Fatalf("found only %d uses of metrics", len(uses))
	}
	for _, use := range uses {
		labels, found := exported[use[2]]
		if !found {
			t.Errorf("no process exports %s", use[2])
			continue
		}
		for _, label := range strings.Fields(strings.ReplaceAll(use[1], ",", " ") + " " + use[3]) {
			if !labels[label] {
				t.Errorf("%s has no label %s", use[2], label)
			}
		}
	}
}

func TestDashboardQueriesAreValid(t *testing.T) {
	rules, file := "groups:\n- name: dashboard\n  rules:\n", filepath.Join(t.TempDir(), "rules.yml")
	for i, query := range dashboardQueries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, query)
	}
	writeOrFail(t, file, []byte(rules))
	rig.Run(t, exec.Command(rig.Tool(t, "promtool"), "check", "rules", file)).WantSuccess()
}

func TestEveryAlertHasATestAndARemedy(t *testing.T) {
	alerts := regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(projectText(t, "deploy/prometheus/alerts.yml"), -1)
	tests, manual := projectText(t, "deploy/prometheus/alerts_test.yml"), projectText(t, "docs/operations.md")
	if len(alerts) == 0 {
		t.Fatal("found no alerts")
	}
	for _, alert := range alerts {
		if !strings.Contains(tests, "alertname: "+alert[1]+"\n") || !strings.Contains(manual, "| `"+alert[1]+"` |") {
			t.Errorf("%s lacks a test or a remedy", alert[1])
		}
	}
}

func TestDeploymentsUseOnlySettingsThatExist(t *testing.T) {
	help := rig.Run(t, rig.Command(t, "serve", "--help")).WantSuccess()
	text := projectText(t, "deploy/Dockerfile", "deploy/compose.yaml", "deploy/compose/compose.yaml", "deploy/kubernetes/*", "deploy/systemd/*")
	uses := regexp.MustCompile(`HOPLINE_([A-Z_]+)|\[serve, \w+, "?--([a-z-]+)`).FindAllStringSubmatch(text, -1)
	if len(uses) < 15 {
		t.Fatalf("found only %d settings", len(uses))
	}
	for _, use := range uses {
		if flag := "--" + strings.ReplaceAll(strings.ToLower(use[1]), "_", "-") + use[2]; !strings.Contains(help, flag+" ") {
			t.Errorf("%s: serve has no %s", use[0], flag)
		}
	}
}

func TestTheTLSProxyExample(t *testing.T) {
	const visitor, cdn = "127.0.0.2", "127.0.0.3"
	in := rig.Start(t, rig.Single, rig.Flags("--trusted-proxies", "127.0.0.1,"+cdn, "--ip-storage", "full"))
	base, plain, accessLog, client := startTLSProxy(t, in)
	get := func(from, address, host string) *http.Response {
		transport := client.Transport.(*http.Transport).Clone()
		transport.DialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}).DialContext
		defer transport.CloseIdleConnections()
		request, err := http.NewRequest(http.MethodGet, address, nil)
		if err != nil {
			t.Fatal(err)
		}
		rig.AsBrowser(request)
		request.Host = host
		request.Header.Set("X-Forwarded-For", "203.0.113.9")
		answer, err := transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, answer.Body)
		answer.Body.Close()
		return answer
	}

	api := in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com//a%2Fb?" + strings.Repeat("x", 8000), "domain": api.NewDomain()})
	for _, from := range []string{visitor, cdn} {
		if answer := get(from, base+"/"+link.Code, link.Domain); answer.Header.Get("Location") != link.URL { //nolint:bodyclose // get does
			t.Errorf("got %s to %.60s", answer.Status, answer.Header.Get("Location"))
		}
	}
	in.WaitForClicks(t)
	if log := rig.List[rig.JSON](api, rig.LinkPath(link.Code)+"/clicks?domain="+link.Domain); len(log) != 2 || log[0]["ip"] != "203.0.113.9" || log[1]["ip"] != visitor {
		t.Errorf("the log is %v; want the address that the CDN gave, and not the one that the visitor claimed", log)
	}
	if answer := get(visitor, plain+"/"+link.Code, ""); answer.StatusCode != http.StatusPermanentRedirect { //nolint:bodyclose // get does
		t.Errorf("plain HTTP answered %s", answer.Status)
	}
	if answer := get(visitor, base+"/api/v1/links", ""); answer.StatusCode != http.StatusUnauthorized { //nolint:bodyclose // get does
		t.Errorf("the API answered %s", answer.Status)
	}
	if logged := string(readOrFail(t, accessLog)); strings.Contains(logged, link.Code) {
		t.Errorf("nginx logged %s", logged)
	}
}

// startTLSProxy runs deploy/nginx with only its addresses and paths changed.
func startTLSProxy(t *testing.T, in *rig.Installation) (base, plain, accessLog string, client *http.Client) {
	nginx, dir, address := rig.Tool(t, "nginx"), t.TempDir(), rig.FreeAddr(t)
	plain, accessLog = rig.FreeAddr(t), filepath.Join(dir, "access.log")
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	writeOrFail(t, filepath.Join(dir, "privkey.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	writeOrFail(t, filepath.Join(dir, "fullchain.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))

	site := strings.NewReplacer("listen 443", "listen "+address, "listen 80;", "listen "+plain+";",
		"/etc/ssl/hopline", dir, "include snippets", "include "+rig.Path("deploy/nginx")).Replace(projectText(t, "deploy/nginx/hopline.conf"))
	site = strings.Replace(strings.Replace(site, "127.0.0.1:8080", in.Node(0).Addr, 1), "127.0.0.1:8080", in.Consoles[0].Addr, 1)
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path " + kind + ";\n"
	}
	writeOrFail(t, filepath.Join(dir, "nginx.conf"), []byte("daemon off; master_process off; pid pid; events {}\nhttp {\naccess_log "+accessLog+";\n"+site+"}\n"))

	cmd := exec.Command(nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	base, client = "https://"+address, lender.Client()
	rig.Eventually(t, func() error {
		answer, err := client.Get(base + "/robots.txt")
		if err == nil {
			err = answer.Body.Close()
		}
		return err
	})
	return base, "http://" + plain, accessLog, client
}
