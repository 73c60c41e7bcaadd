package e2e

import (
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// accountsServer runs a program until the test ends, and waits until it listens at addr.
func accountsServer(t *testing.T, addr, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), rig.Tool(t, program), args...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	rig.Eventually(t, func() error {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// ssoBrowser keeps cookies, and follows a redirect only when it is told to.
type ssoBrowser struct {
	t   *testing.T
	in  *rig.Installation
	jar http.CookieJar
}

func newSSOBrowser(t *testing.T, in *rig.Installation) ssoBrowser {
	jar, _ := cookiejar.New(nil) // it never fails
	return ssoBrowser{t, in, jar}
}

// send takes a path of the console or an address. Like a proxy, it gives the console
// what is addressed to the short domain.
func (b ssoBrowser) send(address string, form url.Values) *rig.Response {
	b.t.Helper()
	if address = strings.TrimPrefix(address, b.in.BaseURL); strings.HasPrefix(address, "/") {
		address = b.in.Consoles[0].URL() + address
	}
	u, err := url.Parse(address)
	if err != nil {
		b.t.Fatal(err)
	}
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	answer, err := rig.TrySend(method, address, []byte(form.Encode()), rig.Header("Content-Type", "application/x-www-form-urlencoded"), func(r *http.Request) {
		for _, cookie := range b.jar.Cookies(u) {
			r.AddCookie(cookie)
		}
	})
	if err != nil {
		b.t.Fatal(err)
	}
	b.jar.SetCookies(u, (&http.Response{Header: answer.Header}).Cookies())
	return answer
}

// atMock returns where mockoidc sends the browser back to. query says who signs in,
// and may replace what Hopline asked for.
func (b ssoBrowser) atMock(page, query string) string {
	b.t.Helper()
	endpoint, asked, _ := strings.Cut(page, "?")
	return b.send(endpoint+"?"+query+"&"+asked, nil).Location()
}

func (b ssoBrowser) signIn(start, query string) *rig.Response {
	b.t.Helper()
	return b.send(b.atMock(b.send(start, nil).Location(), query), nil)
}

// is checks the name and role of whom the browser is signed in as.
func (b ssoBrowser) is(name, role string) (id string) {
	b.t.Helper()
	caller := b.send("/api/v1/account", nil)
	if text := string(caller.Body); !strings.Contains(text, `"name":"`+name+`"`) || !strings.Contains(text, `"role":"`+role+`"`) {
		b.t.Fatalf("want %s as %s, got %v", name, role, caller)
	}
	return strings.Split(string(caller.Body), `"`)[3]
}

func (b ssoBrowser) refused(answer *rig.Response, words string) {
	b.t.Helper()
	if answer.Status < 400 || !strings.Contains(string(answer.Body), words) || b.send("/api/v1/account", nil).Status != 401 {
		_, page, _ := strings.Cut(string(answer.Body), "<main")
		b.t.Errorf("want a refusal with %q, got %d %s", words, answer.Status, page)
	}
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		mock, zitadel, console := rig.FreeAddr(t), rig.FreeAddr(t), in.Consoles[0]
		console.Args = append(console.Args, "--oidc-issuer", "http://"+mock+"/oidc", "--oidc-client-id", "hopline", "--oidc-client-secret", "secret",
			"--oidc-domains", "example.com,zitadel.ch", "--oidc-workspace", "1", "--oidc-role", "editor")
		in.Start(t)
		api, b := in.API(t), newSSOBrowser(t, in)
		b.refused(b.send("/-/sso", nil), "not answering")
		accountsServer(t, zitadel, "oidc-provider", mock, zitadel, in.BaseURL+"/-/sso/callback")

		const ada = "subject=1&email=ada@example.com"
		for _, wrong := range []string{"fault=signature", "fault=audience", "fault=issuer", "fault=expired", "nonce=other", "code_challenge=other"} {
			b.refused(b.signIn("/-/sso", ada+"&"+wrong), "could not be confirmed")
		}
		b.refused(b.signIn("/-/sso", ada+"&state=other"), "start again")
		b.refused(b.signIn("/-/sso", ada+"&unverified"), "not a verified address")
		b.refused(b.signIn("/-/sso", "subject=1&email=ada@example.org"), "not a verified address")

		page := b.send("/-/sso?next=/-/tags", nil).Location()
		back, second := b.atMock(page, ada), b.atMock(page, ada)
		stranger, twin, origin := newSSOBrowser(t, in), newSSOBrowser(t, in), &url.URL{Scheme: "http", Host: console.Addr}
		stranger.refused(stranger.send(back, nil), "another browser")
		ticket := b.jar.Cookies(origin)
		if to := b.send(back, nil).Location(); to != "/-/tags" {
			t.Errorf("went on to %q", to)
		}
		id := b.is("ada@example.com", "editor")
		for _, replay := range []string{back, second} {
			twin.jar.SetCookies(origin, ticket)
			twin.refused(twin.send(replay, nil), "start again")
		}

		// The subject decides, whatever the address.
		twin.signIn("/-/sso", "subject=1&email=renamed@example.com")
		twin.is("ada@example.com", "editor")
		stranger.refused(stranger.signIn("/-/sso", "subject=2&email=ADA@example.com"), "already an account")
		api.As("").Post("/api/v1/session", rig.JSON{"name": "ada@example.com", "password": ""}).WantProblem(401)
		api.Patch("/api/v1/admin/accounts/"+id, rig.JSON{"disabled": true}).Want(200)
		b.refused(b.signIn("/-/sso", ada), "disabled")

		token := api.Post("/api/v1/invitations", rig.JSON{"role": "owner"}).Text("token")
		for site, want := range map[string]string{"cross-site": "/-/invite?token=", "same-site": "/-/invite?token=", "none": "/-/invite?token=", "same-origin": "client_id="} {
			answer, err := rig.TrySend(http.MethodGet, in.Consoles[0].URL()+"/-/sso?invitation="+token, nil, rig.Header("Sec-Fetch-Site", site))
			if err != nil || !strings.Contains(answer.Location(), want) {
				t.Errorf("an invitation from %s: want %s, got %v, %v", site, want, answer, err)
			}
		}
		b.signIn("/-/sso?invitation="+token, "subject=3&email=cy@example.com")
		b.is("cy@example.com", "owner")

		// An account with a password is connected only by its holder.
		bo := accountsInvite(t, api, "1", "viewer")
		stranger.refused(stranger.signIn("/-/sso", "subject=4&email="+bo.name), "already an account")
		b.jar.SetCookies(origin, []*http.Cookie{bo.cookie})
		connect := func(query string) *rig.Response {
			return b.send(b.atMock(b.send("/-/account/sso", url.Values{"current_password": {accountsPassword}}).Location(), query), nil)
		}
		if taken := connect(ada); taken.Status != 409 {
			t.Errorf("connecting to someone else's identity gave %d", taken.Status)
		}
		connect("subject=4&email=" + bo.name)
		twin.signIn("/-/sso", "subject=4&email="+bo.name)
		twin.is(bo.name, "viewer")
		stranger.signIn("/-/sso", "subject=id2&email=namesake@example.com")

		// The second provider has a subject of the same name, and gives addresses only on request.
		console.Args = append(console.Args, "--oidc-issuer", "http://"+zitadel+"/", "--passwords", "off")
		console.Restart(t)
		bo.do("GET", "/api/v1/account", nil).WantProblem(401)
		bo.Post("/api/v1/session", rig.JSON{"name": bo.name, "password": accountsPassword}).WantProblem(403, "turned off")
		if page := string(b.send("/-/sign-in", nil).Body); strings.Contains(page, `type="password"`) || !strings.Contains(page, in.BaseURL+"/-/sso") {
			t.Errorf("the sign-in page is %s", page)
		}
		_, request, _ := strings.Cut(b.send(b.send("/-/sso?setup="+accountsSetupLink.FindStringSubmatch(console.Log())[1], nil).Location(), nil).Location(), "=")
		form := url.Values{"id": {request}, "username": {"test-user2"}, "password": {"verysecure"}}
		b.send(b.send(b.send("http://"+zitadel+"/login/username", form).Location(), nil).Location(), nil)
		if id := b.is("test-user2@zitadel.ch", "owner"); id != "1" {
			t.Errorf("the set-up link made account %s", id)
		}
		if to := b.send("/-/setup", nil).Location(); to != "/-/links" {
			t.Errorf("set-up is not done: %q", to)
		}
	}, rig.Stopped(), rig.Copies(1))
}

func TestSignInFlagsAreChecked(t *testing.T) {
	t.Parallel()
	const issuer = "--oidc-client-id x --oidc-issuer "
	for flags, words := range map[string]string{
		"--passwords off":                                                 "--oidc-issuer",
		issuer + "http://id.example":                                      "must be like https://",
		issuer + "https://id.example --oidc-workspace 1":                  "needs --oidc-domains",
		issuer + "https://id.example --oidc-domains *.example":            "name each subdomain",
		"--smtp smtp://mail.example":                                      "the sender must be",
		"--mail-from a@a.example --smtp smtp+insecure://u:p@mail.example": "takes no password",
	} {
		rig.Run(t, rig.Command(t, append([]string{"serve"}, strings.Fields(flags)...)...)).WantFailure(words)
	}
}
