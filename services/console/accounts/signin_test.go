package accounts

import (
	"fmt"
	"net/netip"
	"sync"
	"testing"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestProcessesThatStartAtOnceMakeOneAdministrator(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var starts sync.WaitGroup
		for range 8 {
			starts.Go(func() {
				if _, err := auth.New(t.Context(), auth.Config{Store: s, AdminKey: adminKey}); err != nil {
					t.Error(err)
				}
			})
		}
		starts.Wait()
		accounts, workspaces := must(accountdb.Accounts(t.Context(), s.Control(), "", 0, 9)), must(accountdb.Workspaces(t.Context(), s.Control(), 0, 9))
		if len(accounts) != 1 || len(workspaces) != 1 {
			t.Errorf("made %v and %v", accounts, workspaces)
		}
	})
}

func TestSetupClaimsTheFirstAccountOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, form := t.Context(), Signup{Name: "Ada@example.com", Password: goodPassword, Workspace: "Marketing"}
		local, token := must(c.LocalKey(ctx, "")), c.setupTokenNow()
		before := c.actor(local)
		want(t, errOf(c.SignIn(ctx, visitor, "admin", "", "", "")), "wrong_password")
		want(t, errOf(c.Setup(ctx, visitor, token+"0", form)), "setup_link_invalid")
		want(t, errOf(c.Setup(ctx, visitor, c.setupToken(time.Now().Unix()-1), form)), "setup_link_invalid")
		if !must(c.NameFree(ctx, visitor, form.Name)) {
			t.Error("the name is taken before set-up")
		}

		ada := c.actor(must(c.Setup(ctx, visitor, token, form)).Token)
		if !ada.Admin || ada.AccountID != before.AccountID || ada.WorkspaceID != before.WorkspaceID || must(c.Workspace(ctx, ada)).Name != "Marketing" {
			t.Errorf("set-up gave %+v; the local key was %+v", ada, before)
		}
		want(t, errOf(c.Setup(ctx, visitor, token, form)), "setup_done")
		if must(c.SetupPath(ctx)) != "" || must(c.NameFree(ctx, visitor, "ADA@example.com")) {
			t.Error("after set-up there is still a link, or the name is still free")
		}
		if must(c.LocalKey(ctx, local)) != local || !c.actor(local).Admin {
			t.Error("the local key did not outlast set-up")
		}
		want(t, errOf(c.admit(must(c.LocalKey(ctx, "lost")))), "")
		want(t, errOf(c.admit(local)), "invalid_credential")
	})
}

func TestSessionsEndAtEveryConsole(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, other := t.Context(), openConsole(t, c.cfg.Store)
		first := c.member("bo", account.Editor)
		signIn := func(secret string) string {
			token := must(c.SignIn(ctx, visitor, "BO", secret, "", "")).Token
			other.actor(token)
			return token
		}
		second, third := signIn(goodPassword), signIn(goodPassword)
		want(t, c.SignOut(ctx, c.actor(second)), "")
		want(t, errOf(other.admit(second)), "invalid_credential")
		want(t, c.RevokeSession(ctx, c.actor(adminKey), c.actor(third).SessionID), "session_not_found")

		want(t, c.ChangePassword(ctx, c.actor(first), "not the password", "another password"), "wrong_password")
		want(t, c.ChangePassword(ctx, c.actor(first), goodPassword, "short"), "password_too_short")
		want(t, c.ChangePassword(ctx, c.actor(first), goodPassword, "another password"), "")
		want(t, errOf(other.admit(third)), "invalid_credential")
		want(t, errOf(other.admit(first)), "")
		want(t, errOf(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")), "wrong_password")

		must(c.ResetPassword(ctx, "bo", goodPassword))
		want(t, errOf(other.admit(first)), "invalid_credential")
		c.cfg.SessionLifetime = -time.Second
		want(t, errOf(other.admit(must(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")).Token)), "credential_expired")
	})
}

func TestAPasswordCheckedBeforeAResetStartsNoSession(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		c.member("bo", account.Editor)
		login := must(c.checkPassword(t.Context(), "bo", goodPassword))
		must(c.ResetPassword(t.Context(), "bo", "another password"))
		want(t, errOf(c.startSession(t.Context(), visitor, login)), "wrong_password")
	})
}

func TestGuessesFromManyAddressesNeedACaptcha(t *testing.T) {
	c := openConsole(t, storetest.Open(t, storetest.SQLite(t)))
	c.member("bo", account.Editor)
	for _, name := range []string{"bo", "nobody"} {
		for i := range ratelimit.SignInFailures.Burst {
			guesser := Client{Address: netip.MustParseAddr(fmt.Sprintf("198.51.100.%d", i))}
			want(t, errOf(c.SignIn(t.Context(), guesser, name, "a wrong guess", "", "")), "wrong_password")
		}
		want(t, errOf(c.SignIn(t.Context(), visitor, name, goodPassword, "", "")), "captcha_required")
	}
	want(t, errOf(c.SignIn(t.Context(), visitor, "bo", goodPassword, "", c.freshAnswer())), "")
}

func TestACaptchaIsGoodOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, other := t.Context(), openConsole(t, c.cfg.Store)
		challenge := must(c.Captcha(ctx, visitor))
		number := must(altcha.SolveChallenge(challenge.Challenge, challenge.Salt, altcha.SHA256, int(challenge.MaxNumber), 0, nil)).Number
		prolonged := challenge
		prolonged.Salt = challenge.Salt[:len(challenge.Salt)-1] + "0&"
		for _, bad := range []string{
			"not base64", "e30=", encodeAnswer(challenge, number+1), encodeAnswer(prolonged, number), c.answer(time.Now().Add(-time.Minute)),
		} {
			want(t, c.spendCaptcha(ctx, bad), "captcha_invalid")
		}
		want(t, other.spendCaptcha(ctx, encodeAnswer(challenge, number)), "")
		want(t, c.tidy(ctx, time.Now()), "")
		want(t, c.spendCaptcha(ctx, encodeAnswer(challenge, number)), "captcha_invalid")
	})
}

func TestRegistration(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, other, form := t.Context(), openConsole(t, c.cfg.Store), Signup{Name: "王小明", Password: goodPassword}
		if !must(other.NameFree(ctx, visitor, form.Name)) {
			t.Error("a new name is taken")
		}
		want(t, errOf(c.Register(ctx, visitor, form, "")), "captcha_required")
		actor := c.actor(must(c.Register(ctx, visitor, form, c.freshAnswer())).Token)
		if actor.Admin || actor.Role != account.Owner || actor.WorkspaceID == c.actor(adminKey).WorkspaceID {
			t.Errorf("registered as %+v", actor)
		}
		if must(other.NameFree(ctx, visitor, form.Name)) {
			t.Error("the other console calls the name free")
		}
		want(t, errOf(other.Register(ctx, visitor, form, c.freshAnswer())), "name_taken")

		c.cfg.OpenRegistration = false
		want(t, errOf(c.Register(ctx, visitor, Signup{Name: "cy", Password: goodPassword}, c.freshAnswer())), "registration_closed")
		want(t, errOf(c.NameFree(ctx, visitor, "cy")), "registration_closed")
		want(t, errOf(c.CreateWorkspace(ctx, actor, WorkspaceDraft{Name: "Second"}, "")), "forbidden")
	})
}
