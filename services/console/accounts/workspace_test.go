package accounts

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	administration "github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestInvitations(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, bo := t.Context(), c.actor(adminKey), c.actor(c.member("bo", account.Owner))
		invite := func() NewInvitation { return must(c.Invite(ctx, bo, account.Viewer, "for Cy", "")) }
		join := func(i NewInvitation, name string) error {
			return errOf(c.Join(ctx, visitor, i.Token, Signup{Name: name, Password: goodPassword}))
		}
		used, withdrawn, orphaned := invite(), invite(), invite()
		want(t, join(used, "Bo"), "name_taken")
		want(t, errOf(c.AcceptInvitation(ctx, admin, used.Token)), "already_member")
		want(t, join(used, "cy"), "")
		want(t, join(used, "di"), "invitation_not_found")
		want(t, c.RevokeInvitation(ctx, admin, withdrawn.ID), "")
		want(t, join(withdrawn, "di"), "invitation_not_found")
		want(t, c.RemoveMember(ctx, admin, bo.AccountID), "")
		want(t, join(orphaned, "di"), "invitation_not_found")

		want(t, errOf(c.SetRole(ctx, admin, admin.AccountID, account.Editor)), "last_owner")
		want(t, c.RemoveMember(ctx, admin, admin.AccountID), "last_owner")
	})
}

func TestAKeyNeverOutranksItsMaker(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, session := t.Context(), c.actor(adminKey), c.member("bo", account.Editor)
		bo := c.actor(session)
		want(t, errOf(c.CreateKey(ctx, bo, KeyDraft{Name: "k", Admin: true}, "")), "forbidden")
		want(t, errOf(c.CreateKey(ctx, bo, KeyDraft{Name: "k", ExpiresAt: 1}, "")), "out_of_range")
		key, ordinary := must(c.CreateKey(ctx, bo, KeyDraft{Name: "k"}, "")).Secret, must(c.CreateKey(ctx, admin, KeyDraft{Name: "k"}, ""))
		want(t, c.actor(key).Require(account.Editor), "")
		want(t, c.actor(ordinary.Secret).RequireAdmin(), "forbidden")
		want(t, errOf(c.CreateKey(ctx, c.actor(ordinary.Secret), KeyDraft{Name: "k"}, "")), "session_required")
		want(t, c.RevokeKey(ctx, bo, ordinary.ID), "key_not_found")
		second := must(c.CreateWorkspace(ctx, admin, WorkspaceDraft{Name: "Second"}, ""))
		want(t, errOf(c.Admit(ctx, visitor, account.Credential{Token: ordinary.Secret, WorkspaceID: second.ID})), "workspace_not_found")

		must(c.SetRole(ctx, admin, bo.AccountID, account.Viewer))
		want(t, c.actor(key).Require(account.Editor), "forbidden")
		must(c.admin.UpdateAccount(ctx, admin, bo.AccountID, administration.AccountPatch{Disabled: new(true)}))
		want(t, errOf(c.admit(key)), "account_disabled")
		want(t, errOf(c.SignIn(ctx, visitor, "bo", goodPassword, "", "")), "account_disabled")
		must(c.admin.UpdateAccount(ctx, admin, bo.AccountID, administration.AccountPatch{Disabled: new(false)}))
		want(t, errOf(c.admit(key)), "")
		want(t, errOf(c.admit(session)), "invalid_credential")
		want(t, c.RemoveMember(ctx, admin, bo.AccountID), "")
		want(t, errOf(c.admit(key)), "invalid_credential")
		want(t, errOf(c.admin.UpdateAccount(ctx, admin, admin.AccountID, administration.AccountPatch{Admin: new(false)})), "protected_account")
	})
}

func TestKnownAndMadeUpKeysCostNoQuery(t *testing.T) {
	metrics, cfg := prometheus.NewRegistry(), storetest.SQLite(t)
	cfg.Metrics = metrics
	c := openConsole(t, storetest.Open(t, cfg))
	queries := func() float64 { return must(metrics.Gather())[0].GetMetric()[0].GetCounter().GetValue() }
	key := must(c.CreateKey(t.Context(), c.actor(adminKey), KeyDraft{Name: "k"}, "")).Secret
	actor := c.actor(key)
	want(t, c.cfg.Guard.Close(t.Context()), "")
	if must(c.Keys(t.Context(), c.actor(adminKey)))[0].LastUsedAt == 0 {
		t.Error("the key's use was not recorded")
	}
	before, view := queries(), c.cfg.Directory.Current()
	want(t, errOf(c.cfg.Guard.Authenticate(t.Context(), view, actor.Credential)), "")
	want(t, errOf(c.cfg.Guard.Authenticate(t.Context(), view, account.Credential{Token: "hop_" + strings.Repeat("a", 34)})), "invalid_credential")
	if after := queries(); before == 0 || after != before {
		t.Errorf("the count of queries went from %v to %v", before, after)
	}
}

func TestARepeatOffenderIsBannedOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin, rule := t.Context(), c.actor(adminKey), ratelimit.Rule{Name: "test", Burst: 1, Every: time.Hour}
		offender, neighbour := Client{Address: netip.MustParseAddr("2001:db8::1")}, Client{Address: netip.MustParseAddr("2001:db8::2")}
		for range 2 * ratelimit.Offences.Burst {
			_ = c.charge(ctx, offender, rule)
		}
		bans := must(c.admin.Bans(ctx, admin, "", 0)).Items
		if len(bans) != 1 || bans[0].CIDR != "2001:db8::/64" || !bans[0].Automatic || bans[0].ExpiresAt == 0 {
			t.Fatalf("the bans are %+v", bans)
		}
		want(t, errOf(c.Captcha(ctx, neighbour)), "banned")
		want(t, errOf(c.Admit(ctx, offender, admin.Credential)), "")
		want(t, c.admin.DeleteBan(ctx, admin, bans[0].ID), "")
		want(t, errOf(c.Captcha(ctx, neighbour)), "")
	})
}

func TestTheAuditLogPagesInOrderAndExpires(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, admin := t.Context(), c.actor(adminKey)
		var written, read []string
		for i := range 25 {
			written = append(written, fmt.Sprint(i))
			c.cfg.Guard.Note(ctx, admin, "link.create", written[i], "\xff"+strings.Repeat("长", 30_000))
		}
		want(t, c.cfg.Guard.Close(ctx), "")
		want(t, c.tidy(ctx, time.Now()), "")
		for page := must(c.Audit(ctx, admin, "", 4)); ; page = must(c.Audit(ctx, admin, page.Next, 4)) {
			for _, event := range page.Items {
				read = slices.Insert(read, 0, event.Subject)
			}
			if page.Next == "" {
				break
			}
		}
		if !slices.Equal(read, written) || len(must(c.InstallationAudit(ctx, admin, "", 0)).Items) != 0 {
			t.Errorf("the workspace's log has %v, or the installation's is not empty", read)
		}
		want(t, errOf(c.Audit(ctx, admin, "nonsense", 0)), "invalid_cursor")
		want(t, c.tidy(ctx, time.Now().Add(DefaultAuditRetention+time.Hour)), "")
		if left := must(c.Audit(ctx, admin, "", 0)).Items; len(left) != 0 {
			t.Errorf("%d entries outlived their retention", len(left))
		}
	})
}
