package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// TestGuards shares one installation with its limits on. Each part comes from
// addresses of its own, through a trusted proxy.
func TestGuards(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		t.Run("unknown codes", func(t *testing.T) { accountsUnknownCodes(t, in) })
		t.Run("sign-in", func(t *testing.T) { accountsSignInLimits(t, in) })
		t.Run("registration", func(t *testing.T) { accountsRegistrationLimit(t, in) })
		t.Run("keys", func(t *testing.T) { accountsKeyLimit(t, in) })
		t.Run("automatic ban", func(t *testing.T) { accountsAutomaticBan(t, in) })
		t.Run("ban by hand", func(t *testing.T) { accountsBanByHand(t, in) })
		t.Run("one name", func(t *testing.T) { accountsStampede(t, in, "198.18.1.") })
		if in.Mode == rig.Cluster {
			accountsRestartConsoles(t, in, "--redis", "")
			t.Run("one name without Redis", func(t *testing.T) { accountsStampede(t, in, "198.18.2.") })
		}
		accountsRestartConsoles(t, in, "--trusted-proxies", "192.0.2.0/24")
		t.Run("untrusted proxy", func(t *testing.T) {
			api := in.API(t).As("made-up")
			accountsUntilLimited(t, 401, func(i int) *rig.Response { return api.Get("/api/v1/account", rig.From(accountsAddress(i))) })
		})
	}, rig.Flags("--rate-limits", "on", "--open-registration", "--key-rate", "5", "--trusted-proxies", "127.0.0.0/8", "--redis-timeout", "2s"))
}

func accountsRestartConsoles(t *testing.T, in *rig.Installation, flag, value string) {
	for _, console := range in.Consoles {
		for i, arg := range console.Args {
			if arg == flag {
				console.Args[i+1] = value
			}
		}
		console.Restart(t)
	}
}

func accountsAddress(i int) string { return fmt.Sprintf("10.0.%d.%d", i/256, i%256) }

// accountsForged is the header that a proxy passes on when the client at
// address has sent one of its own.
func accountsForged(i int, address string) rig.Tweak {
	return func(r *http.Request) {
		r.Header.Set("X-Forwarded-For", accountsAddress(i)+", "+address)
		r.Header.Set("X-Real-IP", accountsAddress(i))
	}
}

// accountsUntilLimited returns how many requests got the usual status before one got 429.
func accountsUntilLimited(t *testing.T, usual int, send func(i int) *rig.Response) int {
	t.Helper()
	for i := range 3000 {
		answer := send(i)
		if answer.Status != http.StatusTooManyRequests {
			answer.Want(usual)
			continue
		}
		if seconds, err := strconv.Atoi(answer.Header.Get("Retry-After")); err != nil || seconds < 1 || i == 0 {
			t.Fatalf("request %d: %v, with Retry-After %q", i, answer, answer.Header.Get("Retry-After"))
		}
		return i
	}
	t.Fatal("no request was limited")
	return 0
}

func accountsConsole(t *testing.T, in *rig.Installation, i int) *rig.Client {
	return in.Consoles[i%len(in.Consoles)].API(t).As("")
}

func accountsUnknownCodes(t *testing.T, in *rig.Installation) {
	const carrier = "203.0.113.1"
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	accountsUntilLimited(t, 404, func(i int) *rig.Response { return in.Node(i).Open(t, rig.Unique("no"), accountsForged(i, carrier)) })
	for i := range 300 {
		in.Node(i).Open(t, link.Code, rig.From(carrier)).WantRedirect(link.URL)
	}
	fresh := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/fresh"})
	in.Open(t, fresh.Code, rig.From(carrier)).WantRedirect(fresh.URL)
	in.Open(t, rig.Unique("no"), rig.From("203.0.113.2")).Want(404)
}

func accountsSignInLimits(t *testing.T, in *rig.Installation) {
	const guesser = "203.0.113.3"
	api := in.API(t)
	login := rig.JSON{"name": accountsInvite(t, api, accountsWorkspace(t, api), "viewer").name, "password": "a wrong guess"}
	try := func(i int) *rig.Response {
		return accountsConsole(t, in, i).Post("/api/v1/session", login, accountsForged(i, guesser))
	}
	for i := range 5 {
		accountsWantCode(t, try(i), 401, "wrong_password")
	}
	accountsWantCode(t, try(5), 422, "captcha_required")
	accountsUntilLimited(t, 422, try)

	captcha, err := accountsCaptcha(api)
	if err != nil {
		t.Fatal(err)
	}
	login["password"], login["captcha"] = accountsPassword, captcha
	api.As("").Post("/api/v1/session", login, rig.From("203.0.113.4")).Want(201)
}

func accountsRegistrationLimit(t *testing.T, in *rig.Installation) {
	form := rig.JSON{"name": "eve", "password": accountsPassword}
	allowed := accountsUntilLimited(t, 422, func(i int) *rig.Response {
		// Every address is in one IPv6 /64.
		return accountsConsole(t, in, i).Post("/api/v1/register", form, accountsForged(i, fmt.Sprintf("2001:db8::%x", i+1)))
	})
	if allowed != 10 {
		t.Errorf("%d attempts were allowed over %d consoles, want 10", allowed, len(in.Consoles))
	}
}

func accountsKeyLimit(t *testing.T, in *rig.Installation) {
	api := in.API(t)
	person := accountsInvite(t, api, accountsWorkspace(t, api), "editor")
	_, busy := person.newKey(rig.JSON{})
	_, quiet := person.newKey(rig.JSON{})
	accountsUntilLimited(t, 200, func(i int) *rig.Response {
		return accountsConsole(t, in, i).As(busy).Get("/api/v1/account", rig.From(accountsAddress(i)))
	})
	link := api.As(quiet).CreateLink(rig.JSON{"url": "https://example.com/"})
	rpc := accountsDial(t, in)
	for range 3000 {
		if status := rpc(t, "GetLink", quiet, "", `{"code": "`+link.Code+`"}`); status == http.StatusTooManyRequests {
			return
		}
	}
	t.Error("no RPC was limited")
}

func accountsAutomaticBan(t *testing.T, in *rig.Installation) {
	offender, api := rig.From("203.0.113.5"), in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/"})
	for i := 0; accountsConsole(t, in, i).As("made-up").Get("/api/v1/account", offender).JSON()["code"] != "banned"; i++ {
		if i == 3000 {
			t.Fatal("the offender was never banned")
		}
	}
	accountsWantCode(t, accountsConsole(t, in, 1).Get("/api/v1/captcha", offender), 429, "banned")
	in.Open(t, link.Code, offender).WantRedirect(link.URL)
	ban := rig.List[rig.JSON](api, "/api/v1/admin/bans")[0]
	if ban["cidr"] != "203.0.113.5/32" || ban["automatic"] != true || ban["expires_at"] == nil {
		t.Errorf("the ban is %v", ban)
	}
}

func accountsBanByHand(t *testing.T, in *rig.Installation) {
	inside, api := rig.From("198.51.100.77"), in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/"})
	person := accountsInvite(t, api, accountsWorkspace(t, api), "editor")
	id := api.Post("/api/v1/admin/bans", rig.JSON{"cidr": "198.51.100.0/24"}).Want(201).Text("id")
	accountsWantCode(t, person.do("GET", "/api/v1/account", nil, inside), 403, "banned")
	rig.Eventually(t, func() error { return in.Node(0).CheckStatus(link.Code, 403, inside) })
	in.Open(t, link.Code, rig.From("198.51.101.1")).WantRedirect(link.URL)
	api.Delete("/api/v1/admin/bans/"+id, inside).Want(204)
	person.do("GET", "/api/v1/account", nil, inside).Want(200)
}

func accountsStampede(t *testing.T, in *rig.Installation, network string) {
	const people = 200
	name, captchas := rig.Unique("Wanted"), make([]string, people)
	from := func(i int) rig.Tweak { return rig.From(network + strconv.Itoa(i)) }
	rig.Concurrently(t, people, 2, func(i int) (err error) {
		captchas[i], err = accountsCaptcha(accountsConsole(t, in, i), from(i))
		return err
	})
	var made atomic.Int64
	rig.Concurrently(t, people, people, func(i int) error {
		spelling := []string{name, strings.ToLower(name), strings.ToUpper(name)}[i%3]
		form := rig.JSON{"name": spelling, "password": accountsPassword, "captcha": captchas[i]}
		answer, err := accountsConsole(t, in, i).Try("POST", "/api/v1/register", form, from(i))
		switch {
		case err != nil:
			return err
		case answer.Status == http.StatusCreated:
			made.Add(1)
		case answer.Status != http.StatusConflict:
			return errors.New(answer.String())
		}
		return nil
	})
	if stored := rig.List[rig.JSON](in.API(t), "/api/v1/admin/accounts?q="+name); made.Load() != 1 || len(stored) != 1 {
		t.Errorf("%d registrations succeeded, and the accounts are %v", made.Load(), stored)
	}
}
