package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const accountsPassword = "correct horse battery"

// accountsPerson is a signed-in browser.
type accountsPerson struct {
	*rig.Client
	name   string
	cookie *http.Cookie
}

func (p accountsPerson) session(r *http.Request) { r.AddCookie(p.cookie) }

func (p accountsPerson) do(method, path string, body any, tweaks ...rig.Tweak) *rig.Response {
	return p.Do(method, path, body, append(tweaks, p.session)...)
}

func (p accountsPerson) newKey(fields rig.JSON) (id, secret string) {
	fields["name"] = "test"
	made := p.do("POST", "/api/v1/keys", fields).Want(201)
	return made.Text("id"), made.Text("key")
}

func accountsSignedIn(t *testing.T, api *rig.Client, name string, answer *rig.Response) accountsPerson {
	t.Helper()
	cookie, err := http.ParseSetCookie(answer.Want(201).Header.Get("Set-Cookie"))
	if err != nil {
		t.Fatalf("%v: %v", answer, err)
	}
	return accountsPerson{api.As(""), name, cookie}
}

func accountsWorkspace(t *testing.T, api *rig.Client) string {
	t.Helper()
	return api.Post("/api/v1/workspaces", rig.JSON{"name": rig.Unique("team")}).Want(201).Text("id")
}

func accountsIn(workspace string) rig.Tweak { return rig.Header("Hopline-Workspace", workspace) }

// accountsInvite has the administrator invite a new person to a workspace.
func accountsInvite(t *testing.T, api *rig.Client, workspace, role string) accountsPerson {
	t.Helper()
	token := api.Post("/api/v1/invitations", rig.JSON{"role": role}, accountsIn(workspace)).Want(201).Text("token")
	name := rig.Unique(role) + "@example.com"
	return accountsSignedIn(t, api, name, api.As("").Post("/api/v1/join", rig.JSON{"token": token, "name": name, "password": accountsPassword}))
}

// accountsCaptcha solves a challenge as the API's description says to.
func accountsCaptcha(api *rig.Client, tweaks ...rig.Tweak) (string, error) {
	answer, err := api.Try("GET", "/api/v1/captcha", nil, tweaks...)
	if err != nil {
		return "", err
	}
	var challenge struct {
		Algorithm string `json:"algorithm"`
		Challenge string `json:"challenge"`
		MaxNumber int64  `json:"max_number"`
		Salt      string `json:"salt"`
		Signature string `json:"signature"`
		Number    int64  `json:"number"`
	}
	if err := errors.Join(answer.Check(200), json.Unmarshal(answer.Body, &challenge)); err != nil {
		return "", err
	}
	want, err := hex.DecodeString(challenge.Challenge)
	if err != nil {
		return "", err
	}
	salt := append(make([]byte, 0, 256), challenge.Salt...)
	for ; challenge.Number <= challenge.MaxNumber; challenge.Number++ {
		if sha256.Sum256(strconv.AppendInt(salt, challenge.Number, 10)) == [sha256.Size]byte(want) {
			text, err := json.Marshal(challenge)
			return base64.StdEncoding.EncodeToString(text), err
		}
	}
	return "", errors.New("the challenge has no answer")
}

func accountsWantCode(t *testing.T, answer *rig.Response, status int, code string) {
	t.Helper()
	if got := answer.WantProblem(status).Code; got != code {
		t.Fatalf("%v: want the code %s", answer, code)
	}
}

func TestSessionCookies(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		person := accountsInvite(t, api, accountsWorkspace(t, api), "editor")
		if c := person.cookie; !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.MaxAge <= 0 || c.Secure {
			t.Errorf("over plain HTTP the cookie is %v", c)
		}
		login := rig.JSON{"name": strings.ToUpper(person.name), "password": accountsPassword}
		second := accountsSignedIn(t, api, person.name, person.Post("/api/v1/session", login, rig.Header("X-Forwarded-Proto", "https")))
		if !second.cookie.Secure {
			t.Errorf("behind a TLS proxy the cookie is %v", second.cookie)
		}

		link := rig.JSON{"url": "https://example.com/"}
		person.do("POST", "/api/v1/links", link, rig.Header("Origin", in.Consoles[0].URL())).Want(201)
		person.do("POST", "/api/v1/links", link, rig.Header("Sec-Fetch-Site", "same-origin")).Want(201)
		for _, foreign := range []rig.Tweak{
			rig.Header("Origin", "https://other.example"), rig.Header("Origin", "null"),
			rig.Header("Sec-Fetch-Site", "cross-site"), rig.Header("Sec-Fetch-Site", "same-site"),
		} {
			accountsWantCode(t, person.do("POST", "/api/v1/links", link, foreign), 403, "cross_site")
			accountsWantCode(t, person.Post("/api/v1/session", login, foreign), 403, "cross_site")
		}

		elsewhere := person
		elsewhere.Client = in.Consoles[len(in.Consoles)-1].API(t).As("")
		elsewhere.do("GET", "/api/v1/account", nil).Want(200)
		person.do("DELETE", "/api/v1/session", nil).Want(204)
		elsewhere.do("GET", "/api/v1/account", nil).WantProblem(401)
	})
}

func TestTheAuditLogSaysWhoChangedWhat(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		workspace := accountsWorkspace(t, api)
		editor := accountsInvite(t, api, workspace, "editor")
		keyID, secret := editor.newKey(rig.JSON{})
		link := api.As(secret).CreateLink(rig.JSON{"url": "https://example.com/"})
		api.As(secret).Patch(rig.LinkPath(link.Code), rig.JSON{"url": "https://example.com/new"}).Want(200)
		api.As(secret).Delete(rig.LinkPath(link.Code)).Want(204)
		rig.Eventually(t, func() error {
			var log rig.Page[rig.JSON]
			answer := api.Get("/api/v1/audit", accountsIn(workspace)).Want(200)
			answer.Decode(&log)
			missing := map[any]bool{"link.create": true, "link.update": true, "link.delete": true}
			for _, entry := range log.Items {
				if entry["subject"] == link.ShortURL && entry["account_name"] == editor.name && entry["key"] == keyID {
					delete(missing, entry["action"])
				}
			}
			if len(missing) > 0 {
				return errors.New("entries are missing from " + answer.String())
			}
			return nil
		})
	})
}
