package e2e

import (
	"net/url"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestOneCodeOnTwoDomains(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, code := in.API(t), rig.Unique("jobs")
		host := api.NewDomain()
		first, second := rig.LinkPath(code), rig.LinkPath(code)+"?domain="+host
		api.CreateLink(rig.JSON{"url": "https://example.com/first", "code": code})
		api.CreateLink(rig.JSON{"url": "https://example.com/second", "code": code, "domain": host})
		in.Open(t, code).WantRedirect("https://example.com/first")
		in.Open(t, code, rig.Host(host)).WantRedirect("https://example.com/second")
		in.Open(t, code, rig.Host(host)).WantRedirect("https://example.com/second")
		in.WaitForClicks(t)
		for path, clicks := range map[string]float64{first + "/stats": 1, first + "/stats?domain=" + host: 2} {
			if answer := api.Get(path).Want(200); answer.JSON()["clicks"] != clicks {
				t.Errorf("%v: want %v clicks", answer, clicks)
			}
		}

		api.Patch(second, rig.JSON{"url": "https://example.com/edited"}).Want(200)
		rig.Eventually(t, func() error { return in.Node(0).CheckRedirect(code, "https://example.com/edited", rig.Host(host)) })
		in.Open(t, code).WantRedirect("https://example.com/first")
		api.Delete(first).Want(204)
		rig.Eventually(t, func() error { return in.Node(0).CheckStatus(code, 410) })
		in.Open(t, code, rig.Host(host)).WantRedirect("https://example.com/edited")
		api.Get(second).Want(200)
	})
}

func TestANewDomainNeverServesTheDefaultDomainsLink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/default"})
		for i := range 10 {
			host := rig.Unique("new") + ".example"
			in.Node(i).Open(t, link.Code, rig.Host(host)).WantRedirect(link.URL)
			api.Post("/api/v1/domains", rig.JSON{"host": host}).Want(201)
			in.Node(i).Open(t, link.Code, rig.Host(host)).Want(404)
		}
	})
}

func TestAUnicodeDomainWithItsOwnSettings(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		workspace := accountsWorkspace(t, api)
		_, secret := accountsInvite(t, api, workspace, "editor").newKey(rig.JSON{})
		name := "短链." + rig.Unique("d") + ".example"
		made := api.Post("/api/v1/domains", rig.JSON{
			"host": name, "ignore_case": true, "root_url": "https://example.com/home", "not_found_url": "https://example.com/lost",
		}).Want(201)
		host, path := rig.Host(made.Text("host")), "/api/v1/domains/"+url.PathEscape(name)
		if made.Text("unicode_host") != name {
			t.Errorf("%v: want the host %s", made, name)
		}
		draft := rig.JSON{"url": "https://example.com/sale", "code": "Sale", "domain": name}
		api.As(secret).Post("/api/v1/links", draft).WantProblem(422, "domain")
		api.Patch(path, rig.JSON{"workspace": workspace}).Want(200)
		api.As(secret).CreateLink(draft)
		in.Open(t, "sALE", host).WantRedirect("https://example.com/sale")
		in.Open(t, "", host).WantRedirect("https://example.com/home")
		in.Open(t, "other", host).WantRedirect("https://example.com/lost")

		api.Patch(path, rig.JSON{"ignore_case": false}).WantProblem(422, "ignore_case")
		api.Patch(path, rig.JSON{"not_found_url": nil}).Want(200)
		rig.Eventually(t, func() error { return in.Node(0).CheckStatus("other", 404, host) })
		in.Open(t, "", host).WantRedirect("https://example.com/home")
	})
}

func TestABlockedHost(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, host := in.API(t), rig.Unique("bad")+".example"
		link := api.CreateLink(rig.JSON{"url": "https://www." + host + "/"})
		in.Open(t, link.Code).WantRedirect(link.URL)
		api.Post("/api/v1/admin/blocked-hosts", rig.JSON{"host": host}).Want(201)
		api.Post("/api/v1/links", rig.JSON{"url": "https://WWW." + host + "./"}).WantProblem(422, "blocked")
		api.CreateLink(rig.JSON{"url": "https://not" + host + "/"})
		rig.Eventually(t, func() error { return in.Node(0).CheckStatus(link.Code, 410) })
		api.Delete("/api/v1/admin/blocked-hosts/" + host).Want(204)
		rig.Eventually(t, func() error { return in.Node(0).CheckRedirect(link.Code, link.URL) })
	})
}
