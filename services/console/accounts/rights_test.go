package accounts

import (
	"testing"

	administration "github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
)

func TestAFormerOwnersInvitationsStayVoid(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, bo := t.Context(), c.actor(adminKey), c.actor(c.member("bo", account.Owner))
		token := must(c.Invite(ctx, bo, account.Owner, "", "")).Token
		must(c.SetRole(ctx, admin, bo.AccountID, account.Owner))
		want(t, errOf(c.Invitation(ctx, visitor, token)), "")
		must(c.SetRole(ctx, admin, bo.AccountID, account.Editor))
		must(c.SetRole(ctx, admin, bo.AccountID, account.Owner))
		want(t, errOf(c.Invitation(ctx, visitor, token)), "invitation_not_found")

		token = must(c.Invite(ctx, bo, account.Owner, "", "")).Token
		want(t, c.RemoveMember(ctx, admin, bo.AccountID), "")
		must(c.AcceptInvitation(ctx, bo, must(c.Invite(ctx, admin, account.Owner, "", "")).Token))
		want(t, errOf(c.Invitation(ctx, visitor, token)), "invitation_not_found")
	})
}

func TestAKeyIsListedWithTheRightsThatItHasNow(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, session := t.Context(), c.actor(adminKey), c.member("bo", account.Editor)
		id := c.actor(session).AccountID
		update := func(patch administration.AccountPatch) { must(c.admin.UpdateAccount(ctx, admin, id, patch)) }
		wantRights := func(isAdmin, readOnly, suspended bool) {
			t.Helper()
			if k := must(c.Keys(ctx, admin))[0]; k.Admin != isAdmin || k.ReadOnly != readOnly || k.AccountDisabled != suspended {
				t.Errorf("the key is listed as %+v", k)
			}
		}
		update(administration.AccountPatch{Admin: new(true)})
		must(c.CreateKey(ctx, c.actor(session), KeyDraft{Name: "k", Admin: true}, ""))
		wantRights(true, false, false)
		update(administration.AccountPatch{Admin: new(false)})
		wantRights(false, false, false)
		must(c.SetRole(ctx, admin, id, account.Viewer))
		wantRights(false, true, false)
		update(administration.AccountPatch{Disabled: new(true)})
		wantRights(false, true, true)
	})
}

func TestWrongKeysLockOutNobodyAtTheirAddress(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, session := t.Context(), c.actor(adminKey), c.member("bo", account.Editor)
		key, invitation := must(c.CreateKey(ctx, c.actor(session), KeyDraft{Name: "k"}, "")), must(c.Invite(ctx, admin, account.Viewer, "", ""))
		for range 2 * (ratelimit.BadCredentials.Burst + ratelimit.Offences.Burst) {
			_, _ = c.admit("stale")
		}
		want(t, errOf(c.admit("stale")), "banned")
		want(t, errOf(c.admit(key.Secret)), "")
		want(t, c.SignOut(ctx, c.actor(session)), "")
		// Both lead a browser to the page for signing in.
		want(t, errOf(c.admit(session)), "invalid_credential")
		want(t, errOf(c.admit("")), "unauthenticated")
		want(t, errOf(c.admit(must(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")).Token)), "")
		want(t, errOf(c.Join(ctx, visitor, invitation.Token, Signup{Name: "cy", Password: goodPassword})), "")
		want(t, errOf(c.Invitation(ctx, visitor, "guessed")), "banned")

		must(c.admin.CreateBan(ctx, admin, visitor.Address.String(), "", 0))
		want(t, errOf(c.admit(key.Secret)), "banned")
		want(t, errOf(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")), "banned")
	})
}
