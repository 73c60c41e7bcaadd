package auth_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	at "github.com/hopline/hopline/services/internal/testkit/accounttest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func addKey(t *testing.T, site *at.Site, maker account.Actor, key account.Key) (account.Credential, int64) {
	token, hash := site.Guard.NewToken(auth.KeyToken)
	key.AccountID, key.WorkspaceID = maker.AccountID, maker.WorkspaceID
	site.Change(func(tx store.DB) error { return accountdb.InsertKey(t.Context(), tx, &key, hash) })
	return account.Credential{Token: token}, key.ID
}

func TestAKeyFollowsItsMakerInEveryProcess(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		ctx, other, bo := t.Context(), at.Open(t, site.Store), site.Member("bo", account.Editor)
		key, id := addKey(t, site, bo, account.Key{Admin: true})
		if got := at.Must(other.Authenticate(key)); got.KeyID != id || got.Role != account.Editor || got.Admin || got.Credential.WorkspaceID != bo.WorkspaceID {
			t.Errorf("the key acts as %+v", got)
		}
		site.Change(func(tx store.DB) error {
			return accountdb.SetMember(ctx, tx, bo.WorkspaceID, bo.AccountID, account.Viewer)
		})
		at.Want(t, at.Must(other.Authenticate(key)).Require(account.Editor), "forbidden")

		var second link.Workspace
		site.Change(func(tx store.DB) (err error) {
			second, err = accountdb.InsertWorkspace(ctx, site.Store, tx, "Second", "", bo.AccountID)
			return err
		})
		at.Want(t, at.ErrOf(other.Authenticate(account.Credential{Token: key.Token, WorkspaceID: second.ID})), "workspace_not_found")

		login := at.Must(accountdb.Account(ctx, site.Store.Control(), bo.AccountID))
		for _, code := range []string{"account_disabled", ""} {
			login.Disabled = code != ""
			site.Change(func(tx store.DB) error { return accountdb.UpdateAccount(ctx, tx, login) })
			at.Want(t, at.ErrOf(other.Authenticate(key)), code)
		}
		site.Change(func(tx store.DB) error { return accountdb.DeleteKey(ctx, tx, id) })
		at.Want(t, at.ErrOf(other.Authenticate(key)), "invalid_credential")
	})
}

func TestCredentialsThatDoNotWork(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		expired, _ := addKey(t, site, site.Admin, account.Key{ExpiresAt: 1})
		unstored, _ := site.Guard.NewToken(auth.KeyToken)
		invitation, _ := site.Guard.NewToken(auth.InvitationToken)
		for token, code := range map[string]string{
			"": "unauthenticated", expired.Token: "credential_expired", unstored: "invalid_credential", invitation: "invalid_credential",
			"hop_": "invalid_credential", at.AdminKey + " ": "invalid_credential", strings.ToUpper(expired.Token): "invalid_credential",
		} {
			at.Want(t, at.ErrOf(site.Authenticate(account.Credential{Token: token})), code)
		}
		if _, err := auth.New(t.Context(), auth.Config{Store: site.Store, AdminKey: "short" + strings.Repeat(" ", auth.MinAdminKey)}); err == nil {
			t.Error("a short administrator's key was taken")
		}
	})
}

func TestTokens(t *testing.T) {
	guard := at.Open(t, storetest.Open(t, storetest.SQLite(t))).Guard
	elsewhere := at.Open(t, storetest.Open(t, storetest.SQLite(t))).Guard
	random, _ := guard.NewToken(auth.SessionToken)
	rapid.Check(t, func(t *rapid.T) {
		credential, request := rapid.String().Draw(t, "credential"), rapid.SliceOf(rapid.Byte()).Draw(t, "request")
		derive := func(g *auth.Guard, credential string, request []byte) string {
			token, hash := g.DeriveToken(auth.SessionToken, credential, request)
			if !bytes.Equal(hash, auth.HashToken(token)) || len(token) != len(random) || !g.IsSession(token) {
				t.Fatalf("%q is not like %q", token, random)
			}
			return token
		}
		token := derive(guard, credential, request)
		others := []string{derive(guard, credential+"x", request), derive(guard, credential, append(request, 0)), derive(elsewhere, credential, request)}
		if derive(guard, credential, request) != token || slices.Contains(others, token) {
			t.Fatalf("%q is not derived again, or is among %q", token, others)
		}
		changed := []byte(token)
		changed[rapid.IntRange(0, len(token)-1).Draw(t, "place")] ^= rapid.ByteMin(1).Draw(t, "bits")
		if guard.IsSession(string(changed)) || elsewhere.IsSession(token) {
			t.Fatalf("the seal of %q passes when it is changed, or in another installation", token)
		}
	})
}

func TestEachEntryReachesTheLogsThatItConcerns(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		ctx := t.Context()
		site.Guard.Record(ctx, site.Admin, "link.block", "a", "")
		site.Guard.Record(ctx, site.Admin, "link.update", "b", strings.Repeat("长", 5000))
		site.Guard.RecordGlobal(ctx, site.Admin, "ban.create", "c", "\xff")
		site.Guard.Note(ctx, site.Admin, "link.create", "d", "")
		at.Want(t, site.Guard.Close(ctx), "")
		for workspace, want := range map[int64]string{0: "ca", site.Admin.WorkspaceID: "dba"} {
			got := ""
			for _, e := range site.Events(workspace) {
				if got += e.Subject; !utf8.ValidString(e.Detail) || len(e.Detail) > 2100 || e.AccountName != "admin" {
					t.Errorf("the entry is %+v", e)
				}
			}
			if got != want {
				t.Errorf("log %d has %q, want %q", workspace, got, want)
			}
		}
	})
}
