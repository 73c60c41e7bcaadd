package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// mailbox is the address of Mailpit's API.
type mailbox string

// startMailpit runs a server that wants TLS and a password, and returns its certificate's file.
func startMailpit(t *testing.T, smtp string) (box mailbox, certificate string) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	dir, web := t.TempDir(), rig.FreeAddr(t)
	certificate, users := filepath.Join(dir, "tls.pem"), filepath.Join(dir, "users")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := errors.Join(err, os.WriteFile(certificate, both, 0o600), os.WriteFile(users, []byte("links@example.com:p/ss"), 0o600)); err != nil {
		t.Fatal(err)
	}
	accountsServer(t, web, "mailpit", "--smtp", smtp, "--listen", web, "--database", filepath.Join(dir, "mail.db"), "--disable-version-check", "--smtp-disable-rdns",
		"--smtp-tls-cert", certificate, "--smtp-tls-key", certificate, "--smtp-require-tls", "--smtp-auth-file", users, "--smtp-allowed-recipients", "@example.com$")
	return mailbox("http://" + web + "/api/v1/"), certificate
}

func (m mailbox) get(path string, into any) error {
	answer, err := rig.TrySend("GET", string(m)+path, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer.Body, into)
}

// token waits for the nth message, checks it, and returns the token of its link.
func (m mailbox) token(t *testing.T, n int, to, subject, link string) string {
	t.Helper()
	var message struct {
		To            []struct{ Address string }
		Subject, Text string
	}
	rig.Eventually(t, func() error {
		var all struct{ Total int }
		if err := m.get("messages", &all); err != nil || all.Total != n {
			return errors.Join(err, fmt.Errorf("there are %d messages, not %d", all.Total, n))
		}
		return m.get("message/latest", &message)
	})
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(link) + `\?token=(\w+)\r?$`).FindStringSubmatch(message.Text)
	if found == nil || len(message.To) != 1 || message.To[0].Address != to || !strings.Contains(message.Subject, subject) {
		t.Fatalf("want %s for %s about %q, got %+v", link, to, subject, message)
	}
	return found[1]
}

func TestInvitationsAndResetsByMail(t *testing.T) {
	t.Parallel()
	smtp := rig.FreeAddr(t)
	box, certificate := startMailpit(t, smtp)
	in := rig.Start(t, rig.Single, rig.Env("SSL_CERT_FILE="+certificate),
		rig.Flags("--smtp", "smtps://links@example.com:p%2Fss@"+smtp, "--mail-from", "短链 <links@example.com>"))
	api, nobody, forged := in.API(t), in.API(t).As(""), rig.Host("elsewhere.example")
	invite := func(to string) *rig.Response {
		return api.Post("/api/v1/invitations", rig.JSON{"role": "editor", "email": to, "language": "zh"}, forged)
	}
	invite("ada@example.com\r\nBcc: bo@example.com").WantProblem(422, "one e-mail address")
	invite("ada@example.com, bo@example.com").WantProblem(422, "one e-mail address")
	if refused, taken := invite("ada@example.org").Want(201), invite("ada@example.com").Want(201); refused.JSON()["mailed"] != false || taken.JSON()["mailed"] != true ||
		!strings.HasPrefix(refused.Text("url"), in.BaseURL+"/-/invite") {
		t.Fatal(refused, taken, in.Consoles[0].Log())
	}
	token := box.token(t, 1, "ada@example.com", "邀请", in.BaseURL+"/-/invite")
	ada := accountsSignedIn(t, api, "ada@example.com", nobody.Post("/api/v1/join", rig.JSON{"token": token, "name": "ada@example.com", "password": accountsPassword}))
	secret, _ := ada.enrol(t)

	ask := func(name, language string) {
		nobody.Post("/api/v1/password-resets", rig.JSON{"name": name}, forged, rig.Header("Accept-Language", language)).Want(204)
	}
	ask("nobody@example.com", "en")
	ask("ADA@example.com", "fr, zh-CN;q=0.8")
	earlier := box.token(t, 2, ada.name, "重置", in.BaseURL+"/-/reset")
	for range 4 {
		ask(ada.name, "fr")
	}
	// Requests are served in order, so this one's mail shows that only three went to Ada.
	bo := accountsInvite(t, api, "1", "viewer")
	ask(bo.name, "en")
	box.token(t, 5, bo.name, "Reset", in.BaseURL+"/-/reset")

	reset := rig.JSON{"token": earlier, "new_password": "another good password"}
	nobody.Post("/api/v1/password-resets/use", reset).Want(204)
	nobody.Post("/api/v1/password-resets/use", reset).WantProblem(404, "has been used")
	ada.do("GET", "/api/v1/account", nil).WantProblem(401)
	login := rig.JSON{"name": ada.name, "password": "another good password"}
	nobody.Post("/api/v1/session", login).WantProblem(422, "code: is required")
	login["code"] = rig.AppCode(t, secret, 1)
	nobody.Post("/api/v1/session", login).Want(201)
	nobody.Post("/api/v1/session", login).WantProblem(422, "has been used")

	command := rig.Command(t, append([]string{"reset-password", ada.name, "--remove-second-factor"}, in.StorageFlags()...)...)
	command.Stdin = strings.NewReader(accountsPassword)
	rig.Run(t, command).WantSuccess()
	nobody.Post("/api/v1/session", rig.JSON{"name": ada.name, "password": accountsPassword}).Want(201)
}

func (p accountsPerson) startSecondFactor() (secret string) {
	return p.do("POST", "/api/v1/account/second-factor", rig.JSON{"current_password": accountsPassword}).Want(200).Text("secret")
}

func (p accountsPerson) enrol(t *testing.T) (secret string, recoveryCodes []string) {
	secret = p.startSecondFactor()
	var answer map[string][]string
	p.do("POST", "/api/v1/account/second-factor/confirm", rig.JSON{"code": rig.AppCode(t, secret, 0)}).Want(200).Decode(&answer)
	return secret, answer["recovery_codes"]
}

func TestAWorkspacesKeyOutlivesItsMaker(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		owner := accountsInvite(t, api, accountsWorkspace(t, api), "owner")
		_, secret := owner.newKey(rig.JSON{"workspace_key": true})
		api.Delete("/api/v1/admin/accounts/" + owner.do("GET", "/api/v1/account", nil).Text("id")).Want(204)
		shop := api.As(secret)
		link := shop.CreateLink(rig.JSON{"url": "https://example.com/"})
		in.Open(t, link.Code).WantRedirect(link.URL)
		shop.Patch(rig.LinkPath(link.Code), []byte(`{"title": "long"`+strings.Repeat(" ", 50_000)+"}")).Want(200)
		for _, path := range []string{"account", "workspaces", "links/" + link.Code + "/history", "campaigns/" + finishedJob(t, shop, "/api/v1/campaigns")} {
			shop.Get("/api/v1/" + path).Want(200)
		}
		shop.Patch("/api/v1/workspace", rig.JSON{"name": "mine"}).WantProblem(403)
		api.As("").Post("/api/v1/password-resets", rig.JSON{"name": owner.name}).WantProblem(409, "sends no mail")
	})
}

func TestNoResetIsMailedToANameFromBeforeMail(t *testing.T) {
	t.Parallel()
	smtp := rig.FreeAddr(t)
	box, certificate := startMailpit(t, smtp)
	in := rig.Start(t, rig.Single, rig.Env("SSL_CERT_FILE="+certificate))
	old := accountsInvite(t, in.API(t), "1", "viewer")
	console := in.Consoles[0]
	console.Args = append(console.Args, "--smtp", "smtps://links@example.com:p%2Fss@"+smtp, "--mail-from", "links@example.com")
	console.Restart(t)

	ask := func(p accountsPerson) {
		in.API(t).As("").Post("/api/v1/password-resets", rig.JSON{"name": p.name}).Want(204)
	}
	recent := accountsInvite(t, in.API(t), "1", "viewer")
	ask(old)
	ask(recent) // requests are served in order
	box.token(t, 1, recent.name, "Reset", in.BaseURL+"/-/reset")

	old.Client = old.Unchecked()
	asksToConfirm := func() bool {
		return strings.Contains(string(old.do("GET", "/-/account", nil).Want(200).Body), "This is my address")
	}
	confirm := func(password string) *rig.Response {
		return old.do("POST", "/-/account/address", []byte(url.Values{"current_password": {password}}.Encode()),
			rig.Header("Hopline-Script", "1"), rig.Header("Content-Type", "application/x-www-form-urlencoded"))
	}
	if confirm("wrong").Want(422); !asksToConfirm() {
		t.Error("the account's page does not ask for the address to be confirmed")
	}
	if confirm(accountsPassword); asksToConfirm() {
		t.Error("the account's page still asks")
	}
	ask(old)
	box.token(t, 2, old.name, "Reset", in.BaseURL+"/-/reset")
}
