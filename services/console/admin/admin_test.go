package admin

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	at "github.com/hopline/hopline/services/internal/testkit/accounttest"
)

func TestRanges(t *testing.T) {
	for given, clean := range map[string]string{
		" 203.0.113.9 ": "203.0.113.9/32", "203.0.113.9/24": "203.0.113.0/24", "::ffff:203.0.113.9": "203.0.113.9/32",
		"::ffff:203.0.113.9/120": "203.0.113.0/24", "2001:DB8::1/48": "2001:db8::/48",
		"0.0.0.0/0": "", "::ffff:1.2.3.4/90": "", "203.0.113": "", "example.com": "", "": "",
	} {
		if got, err := cleanRange(given); got != clean || (err == nil) != (clean != "") {
			t.Errorf("cleanRange(%q) = %q, %v; want %q", given, got, err, clean)
		}
	}
}

func TestWhatNeedsASecondThought(t *testing.T) {
	for host, want := range map[string]bool{
		"com": true, "*.COM.": true, "com.cn": true, "github.io": true, "中国": true,
		"example.com": false, "spam.github.io": false, "203.0.113.9": false, "": false,
	} {
		if IsPublicSuffix(host) != want {
			t.Errorf("IsPublicSuffix(%q) is not %t", host, want)
		}
	}
	for cidr, want := range map[string]bool{"203.0.113.9": true, "203.0.0.0/8": true, "::ffff:203.0.113.0/120": true, "203.0.113.8": false, "x": false} {
		if BanCovers(cidr, netip.MustParseAddr("::ffff:203.0.113.9")) != want {
			t.Errorf("BanCovers(%q) is not %t", cidr, want)
		}
	}
}

func TestAWorkspaceWhoseOwnerIsDisabledGetsANewOne(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		ctx, s, admin := t.Context(), New(Config{site.Store, site.Guard}), site.Admin
		bo, cy := site.Member("bo", account.Owner), site.Member("cy", account.Viewer)
		var team link.Workspace
		site.Change(func(tx store.DB) (err error) {
			team, err = accountdb.InsertWorkspace(ctx, site.Store, tx, "Team", "", bo.AccountID)
			return err
		})
		if _, owned, err := s.Account(ctx, admin, bo.AccountID); err != nil || !slices.Equal(owned, []link.Workspace{team}) {
			t.Fatalf("bo alone owns %v, %v", owned, err)
		}
		at.Want(t, at.ErrOf(s.SetOwner(ctx, admin, team.ID, "cy")), "has_owner")

		at.Must(s.UpdateAccount(ctx, admin, bo.AccountID, AccountPatch{Admin: new(false), Disabled: new(true)}))
		if entry := site.Events(0)[0]; entry.Detail != "disabled" {
			t.Errorf("the audit entry is %+v", entry)
		}
		if got := at.Must(s.Workspaces(ctx, admin, true, "", 0)).Items; !slices.Equal(got, []link.Workspace{team}) {
			t.Fatalf("without an owner: %v", got)
		}
		at.Want(t, at.ErrOf(s.SetOwner(ctx, cy, team.ID, "cy")), "forbidden")
		at.Want(t, at.ErrOf(s.SetOwner(ctx, admin, team.ID, "bo")), "account_disabled")
		at.Want(t, at.ErrOf(s.SetOwner(ctx, admin, team.ID, "nobody")), "account_not_found")
		at.Want(t, at.ErrOf(s.SetOwner(ctx, admin, 99, "cy")), "workspace_not_found")
		if owner := at.Must(s.SetOwner(ctx, admin, team.ID, "CY")); owner.AccountID != cy.AccountID || owner.Role != account.Owner {
			t.Errorf("the new owner is %+v", owner)
		}
		if left := at.Must(s.Workspaces(ctx, admin, true, "", 0)).Items; len(left) != 0 || site.Events(team.ID)[0].Detail != "cy" || site.Events(0)[0].Detail != "cy" {
			t.Errorf("%v still have no owner, or one of the two logs has no entry", left)
		}
	})
}
