package domains

import (
	"testing"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	at "github.com/hopline/hopline/services/internal/testkit/accounttest"
)

func open(site *at.Site) *Service { return New(Config{site.Store, site.Directory, site.Guard}) }

func TestDomains(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		c := open(site)
		ctx, admin, owner := t.Context(), site.Admin, site.Member("bo", account.Owner)
		create := func(host string, p Patch) error { return at.ErrOf(c.Create(ctx, admin, host, false, p)) }
		for _, host := range []string{"", "203.0.113.9", "0x7f.1", "[::1]", "localhost", "https://a.example", "a..example", "a!b.example"} {
			at.Want(t, create(host, Patch{}), "invalid_host")
		}
		at.Want(t, create("GO.example.com.", Patch{}), "domain_taken")
		at.Want(t, create("a.example", Patch{BaseURL: new("https://b.example")}), "invalid_url")
		at.Want(t, create("a.example", Patch{NotFoundURL: new("https://a.example/gone")}), "own_domain")
		at.Want(t, create("a.example", Patch{WorkspaceID: new(int64(99))}), "workspace_not_found")

		domain := at.Must(c.Create(ctx, admin, "Bücher.example", true, Patch{}))
		if domain.BaseURL != "https://xn--bcher-kva.example:8443" || domain.WorkspaceID != admin.WorkspaceID {
			t.Errorf("made %+v", domain)
		}
		home := Patch{RootURL: new("https://example.com/")}
		at.Want(t, at.ErrOf(c.Update(ctx, owner, "bücher.example", home)), "")
		at.Want(t, at.ErrOf(c.Update(ctx, owner, "go.example.com", home)), "forbidden")
		at.Want(t, at.ErrOf(c.Update(ctx, owner, domain.Host, Patch{WorkspaceID: new(int64(0))})), "forbidden")
		at.Want(t, at.ErrOf(c.Update(ctx, admin, domain.Host, Patch{WorkspaceID: new(int64(0))})), "")
		at.Want(t, at.ErrOf(c.Update(ctx, owner, domain.Host, home)), "domain_not_found")
	})
}

func TestAPortThatIsTypedIsKept(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		for _, c := range []struct{ host, given, baseURL string }{
			{"a.test", "", "https://a.test:8443"},
			{"b.test:9000", "", "https://b.test:9000"},
			{"c.test:443", "", "https://c.test:443"},
			{"d.test:9000", "http://d.test:9000/", "http://d.test:9000"},
		} {
			if got := at.Must(open(site).Create(t.Context(), site.Admin, c.host, false, Patch{BaseURL: &c.given})).BaseURL; got != c.baseURL {
				t.Errorf("%s has the address %s, want %s", c.host, got, c.baseURL)
			}
		}
		at.Want(t, at.ErrOf(open(site).Create(t.Context(), site.Admin, "e.test:9000", false, Patch{BaseURL: new("https://e.test")})), "invalid_url")
	})
}

func TestARedirectToABlockedHostIsKeptButNotFollowed(t *testing.T) {
	at.Each(t, func(t *testing.T, site *at.Site) {
		ctx, s := t.Context(), open(site)
		const spam, fine = "https://www.spam.example/", "https://example.com/"
		at.Must(s.Create(ctx, site.Admin, "a.test", false, Patch{RootURL: new(spam), NotFoundURL: new(fine)}))
		at.Must(s.Update(ctx, site.Admin, "go.example.com", Patch{NotFoundURL: new(spam)}))
		site.Change(func(tx store.DB) error {
			return accountdb.InsertBlockedHost(ctx, tx, account.BlockedHost{Host: "spam.example"})
		})
		view := at.Must(site.Directory.Fresh(ctx))
		if d := view.DomainByHost("a.test"); d.RootURL != "" || d.NotFoundURL != fine || view.DefaultDomain().NotFoundURL != "" {
			t.Errorf("redirects see %+v and %+v", d, view.DefaultDomain())
		}
		at.Must(s.Update(ctx, site.Admin, "a.test", Patch{RootURL: new(spam), NotFoundURL: new("")}))
		at.Want(t, at.ErrOf(s.Update(ctx, site.Admin, "a.test", Patch{NotFoundURL: new(spam)})), "blocked_host")
		if d := at.Must(s.Get(ctx, site.Admin, "a.test")); d.RootURL != spam || !s.Blocked(d.RootURL) {
			t.Errorf("its owner sees %+v", d)
		}
		site.Change(func(tx store.DB) error { return at.ErrOf(accountdb.DeleteBlockedHost(ctx, tx, "spam.example")) })
		if got := at.Must(site.Directory.Fresh(ctx)).DomainByHost("a.test").RootURL; got != spam {
			t.Errorf("once the host is unblocked, the root leads to %q", got)
		}
	})
}
