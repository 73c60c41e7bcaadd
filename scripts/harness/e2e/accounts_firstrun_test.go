package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var accountsSetupLink = regexp.MustCompile(`/-/setup\?token=(\S+)`)

func TestFirstRunAndPasswordReset(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Env("HOPLINE_ADMIN_KEY="))
	server, nobody := in.Consoles[0], in.API(t).As("")
	shorten := func(url string) {
		rig.Run(t, rig.Command(t, "shorten", "--data", server.DataDir, url)).WantSuccess()
	}
	shorten("https://example.com/before")
	if file, err := os.Stat(filepath.Join(server.DataDir, "client.json")); err != nil || file.Mode().Perm() != 0o600 {
		t.Fatalf("client.json: %v, %v", file, err)
	}

	printed := accountsSetupLink.FindStringSubmatch(server.Log())
	if printed == nil {
		t.Fatalf("no set-up link in:\n%s", server.Log())
	}
	form := rig.JSON{"token": printed[1], "name": "ada@example.com", "password": accountsPassword}
	ada := accountsSignedIn(t, nobody, "ada@example.com", nobody.Post("/api/v1/setup", form))
	accountsWantCode(t, nobody.Post("/api/v1/setup", form), 409, "setup_done")
	server.Restart(t)
	shorten("https://example.com/after")
	if links := rig.List[rig.Link](nobody.As(ada.cookie.Value), "/api/v1/links"); len(links) != 2 {
		t.Errorf("the administrator's links are %v", links)
	}
	if n := len(accountsSetupLink.FindAllString(server.Log(), -1)); n != 1 {
		t.Errorf("%d set-up links were printed", n)
	}

	reset := func(name, password string) rig.Result {
		cmd := rig.Command(t, append([]string{"reset-password", name, "--json"}, in.StorageFlags()...)...)
		cmd.Stdin = strings.NewReader(password)
		return rig.Run(t, cmd)
	}
	reset("bo", "a new password\n").WantFailure("no account")
	reset(ada.name, "short\n").WantFailure("10 characters")
	ada.do("GET", "/api/v1/account", nil).Want(200)
	if answer := reset(ada.name, "a new password\r\n").WantSuccess(); !strings.HasPrefix(answer, "{") || !strings.Contains(answer, `"`+ada.name+`"`) {
		t.Errorf("reset-password --json printed %q", answer)
	}
	ada.do("GET", "/api/v1/account", nil).WantProblem(401)
	nobody.Post("/api/v1/session", rig.JSON{"name": ada.name, "password": "a new password"}).Want(201)
}

func TestSecretsAreNeitherShownNorStored(t *testing.T) {
	const wrong = "a-wrong-secret-0123456789-0123456789"
	in := rig.Start(t, rig.Single, rig.Flags("--log-level", "debug", "--slow-query", "1ns"))
	api, server := in.API(t), in.Consoles[0]
	person := accountsInvite(t, api, accountsWorkspace(t, api), "owner")
	_, key := person.newKey(rig.JSON{})
	invitation := person.do("POST", "/api/v1/invitations", rig.JSON{"role": "viewer"}).Text("token")
	link := api.As(key).CreateLink(rig.JSON{"url": "https://example.com/", "password": accountsPassword})
	accountsDial(t, in)(t, "GetLink", wrong, "", `{"code": "x"}`)
	accountsRawStatus(t, server, "GET /-/invite?token="+invitation+" HTTP/1.1\r\nAuthorization: Bearer "+key+"\r\nX-Broken: \x01\r\n\r\n")

	places := map[string][]byte{}
	for _, answer := range []*rig.Response{
		api.As(wrong).Get("/api/v1/account"),
		api.As("").Post("/api/v1/session", rig.JSON{"name": person.name, "password": wrong}),
		api.As("").Post("/api/v1/session", []byte(`{"name": "x", "password": "`+wrong+`",}`)),
		api.As("").Post("/api/v1/join", rig.JSON{"token": wrong, "name": "x", "password": wrong}),
		person.do("POST", "/api/v1/account/password", rig.JSON{"current_password": wrong, "new_password": accountsPassword}),
		person.do("GET", "/api/v1/keys", nil), person.do("GET", "/api/v1/invitations", nil), person.do("GET", "/api/v1/audit", nil),
		api.Get("/api/v1/admin/audit"), api.As(key).Get(rig.LinkPath(link.Code)),
		server.Submit(t, link.Code, map[string][]string{"password": {wrong}}),
		server.Ops(t, "/metrics"),
	} {
		places[answer.String()] = answer.Body
	}
	server.Stop(t)
	places["the log"] = []byte(server.Log())
	data := os.DirFS(server.DataDir)
	err := fs.WalkDir(data, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			places[path], err = fs.ReadFile(data, path)
		}
		return err
	})
	if err != nil || !bytes.Contains(append(places["control.db"], places["control.db-wal"]...), []byte(person.name)) {
		t.Fatalf("the database was not read: %v", err)
	}
	for place, content := range places {
		for _, secret := range []string{rig.AdminKey, key, invitation, person.cookie.Value, accountsPassword, wrong} {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s is in %s", secret, place)
			}
		}
	}
}

func TestErrorsQuoteNoServerPassword(t *testing.T) {
	const secret = "hunter2hunter2"
	closed := rig.FreeAddr(t)
	for _, flags := range [][]string{
		{"--mysql", "root:" + secret + "@tcp(" + closed + ")/hopline"},
		{"--mysql", "mysql://root:" + secret + "@" + closed + "/hopline"},
		{"--mysql", "root:" + secret + "@tcp(" + closed + ")/hopline?timeout=" + secret},
		{"--redis", "redis://:" + secret + "%zz@" + closed},
	} {
		args := append([]string{"serve", "--listen", rig.FreeAddr(t), "--rpc-listen", rig.FreeAddr(t), "--ops-listen", rig.FreeAddr(t)}, flags...)
		result := rig.Run(t, rig.Command(t, args...))
		if result.WantFailure(); strings.Contains(result.Stdout+result.Stderr, secret) {
			t.Errorf("the password is in %v", result)
		}
	}
}
