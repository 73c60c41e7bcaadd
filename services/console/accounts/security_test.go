package accounts

import (
	"encoding/base32"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"golang.org/x/text/width"

	administration "github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/sso"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// under returns another console of the same installation, with a policy.
func (c console) under(policy account.Policy) console {
	cfg := c.cfg
	cfg.Guard = must(auth.New(c.t.Context(), auth.Config{Store: cfg.Store, AdminKey: adminKey, Policy: policy, Log: cfg.Log}))
	c.t.Cleanup(func() { _ = cfg.Guard.Close(c.t.Context()) })
	return console{New(cfg), c.admin, c.t}
}

func TestSecondFactor(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, clock := t.Context(), time.Unix(1_000_000, 0)
		c.now = func() time.Time { return clock }
		session := c.member("ada", account.Editor)
		ada := c.actor(session)
		want(t, errOf(c.ConfirmSecondFactor(ctx, ada, "123456")), "second_factor_off")
		want(t, errOf(c.StartSecondFactor(ctx, ada, "not the password")), "wrong_password")
		app := must(c.StartSecondFactor(ctx, ada, goodPassword))
		if stored := must(accountdb.LockSecondFactor(ctx, c.db(), ada.AccountID)); strings.Contains(string(stored.Secret), app.Secret) {
			t.Error("the secret is stored as it is")
		}
		other := must(c.SignIn(ctx, visitor, "ada", goodPassword, "", "")).Token

		// From here on the secret is that of RFC 6238, whose appendix has these codes.
		secret := base32.StdEncoding.EncodeToString([]byte("12345678901234567890"))
		sealed := c.factorBox().Seal([]byte(secret), link.FormatID(ada.AccountID))
		want(t, accountdb.SaveSecondFactor(ctx, c.db(), accountdb.SecondFactor{AccountID: ada.AccountID, Secret: sealed}), "")
		clock = time.Unix(59, 0)
		want(t, errOf(c.ConfirmSecondFactor(ctx, ada, "287083")), "wrong_code")
		recovery := must(c.ConfirmSecondFactor(ctx, ada, "287082"))
		want(t, errOf(c.admit(other)), "invalid_credential")
		want(t, errOf(c.StartSecondFactor(ctx, ada, goodPassword)), "second_factor_on")
		want(t, errOf(c.SignIn(ctx, visitor, "ada", goodPassword, "", "")), "code_required")
		want(t, errOf(c.SignIn(ctx, visitor, "ada", goodPassword, "287082", "")), "wrong_code")
		clock = time.Unix(1111111109, 0)
		want(t, errOf(c.SignIn(ctx, visitor, "ada", "not the password", "081804", "")), "wrong_password")
		want(t, errOf(c.SignIn(ctx, visitor, "ada", goodPassword, width.Widen.String("081 804"), "")), "")

		login := must(accountdb.Account(ctx, c.db(), ada.AccountID))
		codeIn := func(d time.Duration) string { return must(totp.GenerateCode(secret, clock.Add(d))) }
		clock = time.Unix(1234567890, 0)
		want(t, c.spendCode(ctx, login, codeIn(-time.Minute)), "wrong_code")
		want(t, c.spendCode(ctx, login, codeIn(time.Minute)), "wrong_code")
		want(t, c.spendCode(ctx, login, codeIn(-30*time.Second)), "")
		want(t, c.spendCode(ctx, login, codeIn(30*time.Second)), "")
		want(t, c.spendCode(ctx, login, "005924"), "wrong_code") // right, but older than one that was used

		clock = time.Unix(2000000000, 0)
		var accepted atomic.Int32
		var racers sync.WaitGroup
		for range 1 + wrongCodes + 2 {
			racers.Go(func() {
				if c.spendCode(ctx, login, "279037") == nil {
					accepted.Add(1)
				}
			})
		}
		if racers.Wait(); accepted.Load() != 1 {
			t.Errorf("one code was accepted %d times", accepted.Load())
		}
		want(t, c.spendCode(ctx, login, recovery[0]), "too_many_codes")
		clock = clock.Add(wrongCodeEvery)
		want(t, c.spendCode(ctx, login, " "+strings.ToUpper(recovery[0])), "")
		want(t, c.spendCode(ctx, login, recovery[0]), "wrong_code")
		want(t, c.spendCode(ctx, login, codeIn(0)), "too_many_codes")

		clock = clock.Add(time.Hour)
		renewed := must(c.RenewRecoveryCodes(ctx, ada, goodPassword, recovery[1]))
		want(t, c.RemoveOwnSecondFactor(ctx, ada, goodPassword, recovery[2]), "wrong_code")
		want(t, c.RemoveOwnSecondFactor(ctx, ada, goodPassword, renewed[0]), "")
		if own := must(c.Security(ctx, c.actor(session))); own.SecondFactor || own.RecoveryCodesLeft != 0 {
			t.Errorf("after its removal: %+v", own)
		}
	})
}

func TestPolicyHoldsForEveryWayIn(t *testing.T) {
	eachStore(t, func(t *testing.T, lax console) {
		ctx, strict, closed := t.Context(), lax.under(account.Policy{RequireSecondFactor: true}), lax.under(account.Policy{NoPasswords: true})
		earlier := lax.member("ada", account.Owner)
		form := Signup{Name: "bo", Password: goodPassword}
		invitation := must(lax.Invite(ctx, lax.actor(adminKey), account.Viewer, "", ""))
		want(t, errOf(closed.admit(earlier)), "invalid_credential")
		want(t, errOf(closed.SignIn(ctx, visitor, "ada", goodPassword, "", "")), "passwords_off")
		want(t, errOf(closed.Join(ctx, visitor, invitation.Token, form)), "passwords_off")
		want(t, errOf(closed.Register(ctx, visitor, form, closed.freshAnswer())), "passwords_off")
		want(t, errOf(closed.Setup(ctx, visitor, closed.setupTokenNow(), form)), "passwords_off")
		want(t, closed.UseReset(ctx, visitor, "any", goodPassword), "passwords_off")

		first := must(strict.Setup(ctx, visitor, strict.setupTokenNow(), form))
		// The second is at a process that was not told of the requirement.
		for _, actor := range []account.Actor{strict.actor(earlier), lax.actor(first.Token), strict.actor(strict.member("cy", account.Owner))} {
			want(t, errOf(strict.Members(ctx, actor)), "second_factor_required")
			want(t, errOf(strict.CreateKey(ctx, actor, KeyDraft{Name: "way round"}, "")), "second_factor_required")
			want(t, errOf(strict.AcceptInvitation(ctx, actor, invitation.Token)), "second_factor_required")
			want(t, errOf(strict.CreateWorkspace(ctx, actor, WorkspaceDraft{Name: "way round"}, "")), "forbidden")
		}
		app := must(strict.StartSecondFactor(ctx, strict.actor(first.Token), goodPassword))
		must(strict.ConfirmSecondFactor(ctx, strict.actor(first.Token), must(totp.GenerateCode(app.Secret, time.Now()))))
		if actor := strict.actor(first.Token); !first.MustEnrol || !actor.Admin || actor.Role != account.Owner {
			t.Errorf("after enrolling: %+v", actor)
		}
		want(t, strict.SignOut(ctx, strict.actor(earlier)), "")
	})
}

func TestResetLinksAndLeaving(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, operator, session := t.Context(), c.actor(adminKey), c.member("ada@example.com", account.Owner)
		id := c.actor(session).AccountID
		must(c.admin.UpdateAccount(ctx, operator, id, administration.AccountPatch{Admin: new(true)}))
		ada := c.actor(session)
		for _, protected := range []int64{id, account.FirstID} {
			want(t, errOf(c.CreateResetLink(ctx, ada, protected)), "protected_account")
			want(t, c.RemoveSecondFactor(ctx, ada, protected), "protected_account")
			want(t, c.DeleteAccount(ctx, ada, protected), "protected_account")
		}
		own := must(c.CreateKey(ctx, ada, KeyDraft{Name: "hers"}, ""))
		shared := must(c.CreateKey(ctx, ada, KeyDraft{Name: "shop", WorkspaceKey: true}, ""))
		expired := must(c.CreateKey(ctx, ada, KeyDraft{Name: "old", WorkspaceKey: true, Lifetime: -time.Second}, ""))
		want(t, errOf(c.admit(expired.Secret)), "credential_expired")
		must(c.CreateWorkspace(ctx, ada, WorkspaceDraft{Name: "Alone"}, ""))

		replaced, made := must(c.CreateResetLink(ctx, operator, id)), must(c.CreateResetLink(ctx, operator, id))
		want(t, c.UseReset(ctx, visitor, replaced.Token, "another password"), "reset_link_invalid")
		c.now = func() time.Time { return time.Now().Add(handedResetLifetime) }
		want(t, c.UseReset(ctx, visitor, made.Token, "another password"), "reset_link_invalid")
		c.now = time.Now
		want(t, c.UseReset(ctx, visitor, made.Token, "short"), "password_too_short")
		want(t, c.UseReset(ctx, visitor, made.Token, "another password"), "")
		want(t, c.UseReset(ctx, visitor, made.Token, "a third password"), "reset_link_invalid")
		want(t, errOf(c.admit(session)), "invalid_credential")
		ada = c.actor(must(c.SignIn(ctx, visitor, ada.Name, "another password", "", "")).Token)

		must(c.SetRole(ctx, ada, account.FirstID, account.Editor))
		want(t, c.DeleteOwnAccount(ctx, ada, goodPassword, ""), "wrong_password")
		want(t, c.DeleteOwnAccount(ctx, ada, "another password", ""), "last_owner")
		must(c.SetRole(ctx, ada, account.FirstID, account.Owner))
		want(t, c.DeleteOwnAccount(ctx, ada, "another password", ""), "")
		want(t, errOf(c.admit(ada.Credential.Token)), "invalid_credential")
		want(t, errOf(c.admit(own.Secret)), "invalid_credential")
		for _, workspace := range []int64{0, ada.WorkspaceID} {
			events := must(accountdb.Events(ctx, c.db(), workspace, math.MaxInt64, 0, 100))
			if text := fmt.Sprint(events); strings.Contains(text, "ada@") || strings.Contains(text, visitor.Address.String()) || !strings.Contains(text, nameless(id)) {
				t.Errorf("the audit log reads %s", text)
			}
		}
		if again := c.actor(c.member(ada.Name, account.Viewer)); again.AccountID == id {
			t.Error("the id was given out again")
		}

		shop := c.actor(shared.Secret)
		if shop.Role != account.Editor || shop.Admin || len(must(c.Workspaces(ctx, shop))) != 1 {
			t.Errorf("the workspace's key acts as %+v", shop)
		}
		want(t, errOf(c.CreateKey(ctx, shop, KeyDraft{Name: "heir"}, "")), "session_required")
		want(t, c.RevokeKey(ctx, operator, shared.ID), "")
		want(t, errOf(c.admit(shared.Secret)), "invalid_credential")
	})
}

func TestAResetEndsASingleSignOnThatThePasswordConnected(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, operator := t.Context(), c.actor(adminKey)
		ada, thief := c.actor(c.member("ada", account.Editor)), sso.Identity{Subject: "thief"}
		byLink := func(id int64) error {
			return c.UseReset(ctx, visitor, must(c.CreateResetLink(ctx, operator, id)).Token, goodPassword)
		}
		for _, reset := range []func(int64) error{byLink, func(int64) error { return errOf(c.ResetPassword(ctx, "ada", goodPassword)) }} {
			want(t, c.connect(ctx, ada, thief), "")
			want(t, reset(ada.AccountID), "")
			if _, err := accountdb.AccountWithIdentity(ctx, c.db(), thief.Hash()); !store.IsMissing(err) {
				t.Errorf("looking for the thief's account gave %v", err)
			}
		}

		// An account that had no password keeps the identity that it was made for.
		bo := sso.Identity{Subject: "bo", Email: "bo@example.com", EmailVerified: true}
		must(c.welcome(ctx, visitor, Errand{}, bo))
		want(t, byLink(must(accountdb.AccountWithIdentity(ctx, c.db(), bo.Hash())).ID), "")
		want(t, errOf(accountdb.AccountWithIdentity(ctx, c.db(), bo.Hash())), "")
	})
}

func TestAWorkspaceLosesADeletedPersonsName(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx := t.Context()
		ada := c.actor(must(c.Register(ctx, visitor, Signup{Name: "ada@example.com", Password: goodPassword}, c.freshAnswer())).Token)
		must(c.CreateWorkspace(ctx, ada, WorkspaceDraft{Name: ada.Name}, ""))
		must(c.CreateWorkspace(ctx, ada, WorkspaceDraft{Name: "Spring"}, ""))
		want(t, c.DeleteAccount(ctx, c.actor(adminKey), ada.AccountID), "")
		var left string
		for _, workspace := range must(accountdb.Workspaces(ctx, c.db(), 0, 9)) {
			left += fmt.Sprint(workspace, must(accountdb.Events(ctx, c.db(), workspace.ID, math.MaxInt64, 0, 100)))
		}
		if strings.Contains(left, "ada@") || !strings.Contains(left, "Spring") {
			t.Errorf("what is left is %s", left)
		}
	})
}

func TestAllowedDomains(t *testing.T) {
	choices := SSO{Domains: []string{"kiwi.example"}}
	for address, allowed := range map[string]bool{
		"ada@kiwi.example": true, "Ada@KIWI.example": true, "": false, "kiwi.example": false, "ada@sub.kiwi.example": false,
		"ada@notkiwi.example": false, "ada@kiwi.example@other.example": false, "ada@\u212aiwi.example": false,
	} {
		if choices.allows(sso.Identity{Email: address, EmailVerified: true}) != allowed || choices.allows(sso.Identity{Email: address}) {
			t.Errorf("%q: want %v if it is verified, and otherwise false", address, allowed)
		}
	}
}
