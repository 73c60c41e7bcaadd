package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// tlsPort is a TLS server on loopback, whatever name a request has.
type tlsPort struct {
	addr  string
	roots *x509.CertPool
}

// try returns an answer whose body has been read. Certificates that last seconds
// are verified as of when they were issued.
func (p tlsPort) try(method, url, body string, tweaks ...rig.Tweak) (http.Response, []byte, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return http.Response{}, nil, err
	}
	for _, tweak := range tweaks {
		tweak(request)
	}
	verify := func(state tls.ConnectionState) error {
		leaf, chain := state.PeerCertificates[0], x509.NewCertPool()
		for _, c := range state.PeerCertificates[1:] {
			chain.AddCert(c)
		}
		_, err := leaf.Verify(x509.VerifyOptions{DNSName: request.URL.Hostname(), Roots: p.roots, Intermediates: chain, CurrentTime: leaf.NotBefore.Add(time.Second)})
		return err
	}
	transport := &http.Transport{
		DisableKeepAlives: true, TLSHandshakeTimeout: rig.Patience, ResponseHeaderTimeout: rig.Patience,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: verify},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, p.addr)
		},
	}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return http.Response{}, nil, err
	}
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	return *answer, content, err
}

func (p tlsPort) want(t *testing.T, status int, method, url, body string, tweaks ...rig.Tweak) http.Header {
	t.Helper()
	answer, content, err := p.try(method, url, body, tweaks...)
	if err != nil || answer.StatusCode != status {
		t.Fatalf("%s %s gave %v, %v, %.200s; want %d", method, url, answer, err, content, status)
	}
	return answer.Header
}

func (p tlsPort) serial(host string) (string, error) {
	answer, _, err := p.try("GET", "https://"+host+"/robots.txt", "")
	if err != nil {
		return "", err
	}
	return answer.TLS.PeerCertificates[0].SerialNumber.String(), nil
}

func runUntilEnd(t *testing.T, cmd *exec.Cmd) {
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("log of %s:\n%s", cmd.Path, log.Bytes()[max(log.Len()-3000, 0):])
		}
	})
}

// startPebble runs a certificate authority on loopback, for which every name is
// 127.0.0.1. Its certificates last nine seconds, and it refuses refused.test.
func startPebble(t *testing.T, httpAddr, tlsAddr string) (flags []string, roots *x509.CertPool) {
	port := func(addr string) json.Number { return json.Number(addr[strings.IndexByte(addr, ':')+1:]) }
	dns, directory, management := rig.FreeAddr(t), rig.FreeAddr(t), rig.FreeAddr(t)
	dns = "127.0.0.2:" + port(dns).String() // on 127.0.0.1 the rig holds the UDP port
	runUntilEnd(t, exec.Command(rig.Tool(t, "pebble-challtestsrv"), "-dnsserver", dns, "-management", rig.FreeAddr(t),
		"-http01", "", "-https01", "", "-tlsalpn01", "", "-doh", "", "-defaultIPv6", ""))
	own, file := rig.NewCertificate(t), filepath.Join(t.TempDir(), "pebble.json")
	settings, _ := json.Marshal(rig.JSON{"pebble": rig.JSON{
		"listenAddress": directory, "managementListenAddress": management, "certificate": own.CertFile, "privateKey": own.KeyFile,
		"httpPort": port(httpAddr), "tlsPort": port(tlsAddr), "keyAlgorithm": "ecdsa", "domainBlocklist": []string{"refused.test"},
		"profiles": rig.JSON{"default": rig.JSON{"validityPeriod": 9}},
	}})
	writeOrFail(t, file, settings)
	pebble := exec.Command(rig.Tool(t, "pebble"), "-config", file, "-dnsserver", dns)
	pebble.Env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0"}
	runUntilEnd(t, pebble)
	roots = x509.NewCertPool()
	rig.Eventually(t, func() error {
		_, root, err := tlsPort{management, own.Roots}.try("GET", "https://127.0.0.1/roots/0", "")
		roots.AppendCertsFromPEM(root)
		_, _, notListening := tlsPort{directory, own.Roots}.try("GET", "https://127.0.0.1/dir", "")
		conn, noDNS := net.Dial("tcp", dns)
		if noDNS == nil {
			conn.Close()
		}
		return errors.Join(err, notListening, noDNS)
	})
	return []string{"--acme-email", "ops@example.test", "--acme-directory", "https://" + directory + "/dir", "--acme-ca", own.CertFile}, roots
}

func wantCertificate(t *testing.T, api *rig.Client, host, state string) (certificate rig.JSON) {
	t.Helper()
	rig.Eventually(t, func() error {
		if certificate = api.Get("/api/v1/domains/" + host + "/certificate").Want(200).JSON(); certificate["state"] != state {
			return fmt.Errorf("%s has %v; want %s", host, certificate, state)
		}
		return nil
	})
	return certificate
}

// One process is validated over TLS. A cluster is validated over HTTP, at one of its two nodes.
func TestCertificatesAreOrderedSharedAndRenewed(t *testing.T) {
	t.Parallel()
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			in := rig.Start(t, mode, rig.Stopped(), rig.Copies(1), rig.Flags("--base-url", "https://go.test", "--shards", "1"))
			nodes := slices.Compact([]*rig.Process{in.Redirects[0], in.Consoles[0]})
			ports := []tlsPort{{addr: rig.FreeAddr(t)}, {addr: rig.FreeAddr(t)}}[:len(nodes)]
			httpAddr, tlsAddr := rig.FreeAddr(t), ports[0].addr
			if mode == rig.Cluster {
				httpAddr, tlsAddr = nodes[0].Addr, rig.FreeAddr(t)
			}
			flags, roots := startPebble(t, httpAddr, tlsAddr)
			for i, p := range nodes {
				p.Args, ports[i].roots = slices.Concat(p.Args, flags, []string{"--tls-listen", ports[i].addr}), roots
			}
			in.Start(t)

			api := in.API(t)
			api.Post("/api/v1/domains", rig.JSON{"host": "refused.test"}).Want(201)
			api.Post("/api/v1/domains", rig.JSON{"host": "new.test"}).Want(201)
			link := api.CreateLink(rig.JSON{"url": "https://example.com/", "domain": "new.test"})
			// The visit makes the console order it, and in a cluster the challenge goes to the other node.
			ports[len(ports)-1].want(t, 200, "GET", "https://new.test/-/healthz", "")
			if got := ports[0].want(t, 302, "GET", link.ShortURL, "").Get("Location"); got != link.URL {
				t.Errorf("led to %s", got)
			}
			first, err := ports[0].serial("new.test")
			if err != nil {
				t.Fatal(err)
			}
			if _, err := ports[0].serial("stranger.test"); err == nil || !strings.Contains(err.Error(), "unrecognized name") {
				t.Errorf("a name that is no domain got %v", err)
			}
			if got := wantCertificate(t, api, "refused.test", "failed"); !strings.Contains(fmt.Sprint(got["problem"]), "rejectedIdentifier") {
				t.Errorf("the reason is %v", got)
			}
			if got := wantCertificate(t, api, "go.test", "expiring"); !strings.Contains(fmt.Sprint(got["issuer"]), "Pebble") {
				t.Errorf("the certificate is %v", got)
			}
			rig.Eventually(t, func() error {
				one, err := ports[0].serial("new.test")
				other, otherErr := ports[len(ports)-1].serial("new.test")
				if err != nil || otherErr != nil || one == first || other != one {
					return fmt.Errorf("after %s the nodes serve %s (%w) and %s (%w)", first, one, err, other, otherErr)
				}
				if !strings.Contains(in.Consoles[0].Log(), "got a certificate") {
					return errors.New("the console has ordered none")
				}
				return nil
			})
			const expiry = "hopline_certificate_expiry_timestamp_seconds"
			if m := nodes[0].Metrics(t); m.Sum(expiry, "host=new.test") == 0 || m.Sum(expiry, "host=refused.test") != 0 {
				t.Error("the metric does not tell who has a certificate")
			}
			var logs string
			for _, p := range nodes {
				logs += p.Log()
			}
			if n := strings.Count(logs, "host=refused.test"); n != 1 || strings.Contains(logs, "stranger.test") {
				t.Errorf("%d orders were refused, or one was for a stranger; want one, and then a wait", n)
			}
			files, _ := filepath.Glob(filepath.Join(nodes[0].DataDir, "*.*"))
			for _, file := range files {
				if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("PRIVATE KEY")) {
					t.Errorf("%s holds a key in the clear", file)
				}
			}
		})
	}
}

func TestOwnCertificateAndConsoleHost(t *testing.T) {
	t.Parallel()
	own := rig.NewCertificate(t, "go.test", "admin.test")
	port := tlsPort{rig.FreeAddr(t), own.Roots}
	in := rig.Start(t, rig.Single, rig.Flags("--base-url", "https://go.test", "--console-host", "Admin.Test", "--shards", "1",
		"--tls-listen", port.addr, "--tls-cert", own.CertFile, "--tls-key", own.KeyFile))
	api, key := in.API(t), rig.Header("Authorization", "Bearer "+rig.AdminKey)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/"})

	in.Open(t, link.Code, rig.Host("go.test")).WantRedirect(link.URL)
	if header := port.want(t, 302, "GET", link.ShortURL, ""); header.Get("Location") != link.URL || header.Get("Strict-Transport-Security") != "" {
		t.Errorf("the link gave %v", header)
	}
	for _, path := range []string{"", "-/sign-in", "api/v1/links"} {
		port.want(t, 404, "GET", "https://go.test/"+path, "", key)
	}
	port.want(t, 404, "POST", "https://go.test/api/v1/links", `{"url": "https://example.com/"}`, key)
	port.want(t, 200, "GET", "https://go.test/-/healthz", "")
	port.want(t, 302, "GET", "https://admin.test/", "")
	in.Open(t, "api/v1/links", key, rig.From("192.0.2.1")).Want(404)
	if got := in.Open(t, "-/links?q=a%26b", rig.Host("admin.test"), rig.Header("X-Forwarded-Proto", "https")).Want(308).Location(); got != "https://admin.test/-/links?q=a%26b" {
		t.Errorf("plain HTTP led to %s", got)
	}
	// A proxy on this machine that adds no header makes any request look like these.
	other := api.Post("/api/v1/keys", rig.JSON{"name": "shop"}).Want(201).Text("key")
	in.Open(t, "api/v1/links", rig.Header("Authorization", "Bearer "+other)).Want(404)
	port.want(t, 200, "GET", "https://admin.test/api/v1/links", "", rig.Header("Authorization", "Bearer "+other))
	for _, credential := range []string{"Basic x", "Bearer x", "Bearer"} {
		answer, err := rig.TrySend("POST", in.Consoles[0].URL()+"/api/v1/session", []byte("{}"), rig.Header("Authorization", credential))
		if err != nil || answer.Status != 404 {
			t.Errorf("signing in with the header %q gave %v, %v", credential, answer, err)
		}
	}
	rig.Run(t, rig.Command(t, "domain", "certificate", "go.test", "--data", in.Consoles[0].DataDir)).WantSuccess()

	invitation := api.Post("/api/v1/invitations", rig.JSON{"role": "viewer"}).Want(201)
	token := invitation.Text("token")
	if got := invitation.Text("url"); got != "https://admin.test/-/invite?token="+token {
		t.Errorf("the invitation is at %s", got)
	}
	header := port.want(t, 201, "POST", "https://admin.test/api/v1/join", fmt.Sprintf(`{"token": %q, "name": "ada", "password": %q}`, token, accountsPassword))
	if !strings.Contains(strings.ToLower(header.Get("Set-Cookie")), "; secure") || header.Get("Strict-Transport-Security") == "" {
		t.Errorf("signing in gave %v", header)
	}
	large := strings.Repeat("x", 128<<10)
	port.want(t, 200, "PUT", "https://admin.test/api/v1/domains/go.test/files/.well-known/acme.txt", large, key)
	if _, content, err := port.try("GET", "https://go.test/.well-known/acme.txt", ""); err != nil || string(content) != large {
		t.Errorf("a large answer had %d bytes, %v", len(content), err)
	}

	in.Open(t, ".well-known/acme-challenge/none", rig.Host("go.test")).Want(404)

	api.Post("/api/v1/domains", rig.JSON{"host": "more.test"}).Want(201)
	wantCertificate(t, api, "go.test", "valid")
	wantCertificate(t, api, "more.test", "not_covered")
	next := rig.NewCertificate(t, "go.test", "more.test")
	whole, cut := readOrFail(t, next.CertFile), filepath.Join(t.TempDir(), "cut.pem")
	writeOrFail(t, cut, slices.Concat(whole, whole[:200]))
	rig.Run(t, rig.Command(t, "serve", "--data", t.TempDir(), "--shards", "1", "--listen", rig.FreeAddr(t), "--ops-listen", rig.FreeAddr(t), "--rpc-listen", rig.FreeAddr(t),
		"--tls-listen", rig.FreeAddr(t), "--tls-cert", cut, "--tls-key", next.KeyFile)).WantFailure("cut short")
	writeOrFail(t, own.CertFile, append([]byte("\ufeff"), bytes.ReplaceAll(readOrFail(t, next.CertFile), []byte("\n"), []byte("\r\n"))...))
	rig.Eventually(t, func() error {
		if !strings.Contains(in.Redirects[0].Log(), "last good certificate stays") {
			return errors.New("no warning of a key that does not match")
		}
		return nil
	})
	port.want(t, 302, "GET", link.ShortURL, "")
	writeOrFail(t, own.KeyFile, readOrFail(t, next.KeyFile))
	wantCertificate(t, api, "more.test", "valid")
	tlsPort{port.addr, next.Roots}.want(t, 302, "GET", link.ShortURL, "")
	in.Redirects[0].Stop(t)
}
