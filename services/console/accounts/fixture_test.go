package accounts

import (
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go"

	administration "github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/accounttest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const (
	adminKey     = "an-administrator-key-for-these-tests"
	goodPassword = "correct horse battery"
)

var want = accounttest.Want

var visitor = Client{Address: netip.MustParseAddr("203.0.113.9"), UserAgent: "test"}

// console is the service of one console process.
type console struct {
	*Service
	admin *administration.Service
	t     *testing.T
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openConsole(t *testing.T, s *store.Store) console {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	want(t, directory.SetBaseURL(t.Context(), s, "https://go.example.com:8443", false), "")
	dir := must(directory.Open(t.Context(), s))
	guard := must(auth.New(t.Context(), auth.Config{Store: s, AdminKey: adminKey, Log: log}))
	t.Cleanup(func() { _ = guard.Close(t.Context()) })
	return console{New(Config{
		Store: s, Directory: dir, Guard: guard, Limiter: ratelimit.New(ratelimit.Config{}),
		OpenRegistration: true, AuditRetention: DefaultAuditRetention, Log: log,
	}), administration.New(administration.Config{Store: s, Guard: guard}), t}
}

func eachStore(t *testing.T, test func(*testing.T, console)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, openConsole(t, s)) })
}

func errOf[T any](_ T, err error) error { return err }

func (c console) admit(token string) (account.Actor, error) {
	return c.Admit(c.t.Context(), visitor, account.Credential{Token: token})
}

func (c console) actor(token string) account.Actor { return must(c.admit(token)) }

// member adds an account to the administrator's workspace, and returns its session.
func (c console) member(name string, role account.Role) string {
	invitation := must(c.Invite(c.t.Context(), c.actor(adminKey), role, "", ""))
	return must(c.Join(c.t.Context(), visitor, invitation.Token, Signup{Name: name, Password: goodPassword})).Token
}

func (c console) setupTokenNow() string {
	return strings.TrimPrefix(must(c.SetupPath(c.t.Context())), "/-/setup?token=")
}

// answer returns the answer to a challenge of this installation, with no work.
func (c console) answer(expires time.Time) string {
	made := must(altcha.CreateChallenge(altcha.ChallengeOptions{HMACKey: c.captchaKey(), Number: new(int64(7)), Expires: &expires}))
	return encodeAnswer(Challenge(made), 7)
}

func (c console) freshAnswer() string { return c.answer(time.Now().Add(time.Hour)) }

func encodeAnswer(c Challenge, number int) string {
	return base64.StdEncoding.EncodeToString(must(json.Marshal(struct {
		Challenge
		Number int `json:"number"`
	}{c, number})))
}
