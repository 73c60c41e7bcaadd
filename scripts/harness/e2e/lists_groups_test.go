package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestDeletingAGroup(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, tag := in.API(t), rig.Unique("doomed")
		group := api.NewGroup()
		link := api.CreateLink(rig.JSON{"url": "https://example.com/" + tag, "group": group, "tags": []string{tag}, "fallback_url": "https://example.com/over"})
		other := api.CreateLink(rig.JSON{"url": "https://example.com/" + tag})
		campaign := api.Upload("/api/v1/campaigns", "list.csv", []byte("url\nhttps://example.com/"+tag+"\n"), map[string]string{"group": group}).JSON()["id"].(string)
		for _, node := range in.Redirects {
			node.Open(t, link.Code).WantRedirect(link.URL)
		}

		api.Delete("/api/v1/groups/" + group).Want(http.StatusNoContent)
		awaitStatus(t, in, link.Code, http.StatusGone)
		for _, path := range []string{"/api/v1/groups/" + group, "/api/v1/links?group=" + group, "/api/v1/campaigns/" + campaign, rig.LinkPath(link.Code)} {
			api.Get(path).WantProblem(http.StatusNotFound)
		}
		api.Delete("/api/v1/groups/" + group).WantProblem(http.StatusNotFound)
		api.Patch("/api/v1/groups/"+group, rig.JSON{"archived": false}).WantProblem(http.StatusNotFound)
		api.Post(rig.LinkPath(link.Code)+"/restore", nil).WantProblem(http.StatusNotFound)
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "group": group}).WantProblem(http.StatusUnprocessableEntity)
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "code": link.Code}).WantProblem(http.StatusConflict)
		wantCodes(t, api, "q="+tag, other.Code)
		wantCodes(t, api, "state=deleted&q="+tag)
		if tags := rig.List[rig.JSON](api, "/api/v1/tags?q="+tag); len(tags) != 0 {
			t.Errorf("its tags are still listed: %v", tags)
		}

		// Its clicks were still on their way, and hold up no others.
		in.Open(t, other.Code).WantRedirect(other.URL)
		api.WaitClicks(other.Code, 1, 0)
		api.Get("/api/v1/workspace/stats").Want(http.StatusOK)
		api.Get("/api/v1/workspace/top-links").Want(http.StatusOK)
		api.Get("/api/v1/workspace/clicks").Want(http.StatusOK)
		api.Delete("/api/v1/groups/"+other.Group).WantProblem(http.StatusConflict, "default group")
	})
}

func TestTagsInTheRecycleBin(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, old, renamed := in.API(t), rig.Unique("a, <b>"), rig.Unique("École")
		binned := func(fields rig.JSON) string {
			fields["url"], fields["group"] = "https://example.com/", api.NewGroup()
			code := api.CreateLink(fields).Code
			api.Delete(rig.LinkPath(code)).Want(http.StatusNoContent)
			return code
		}
		first, second := binned(rig.JSON{"tags": []string{old}}), binned(rig.JSON{"tags": []string{old, "x"}})
		binned(rig.JSON{"rules": []rig.JSON{{"url": "https://example.com/r", "when": rig.JSON{"device": []string{"phone"}}}}})
		wantCodes(t, api, "state=deleted&tag="+url.QueryEscape(old), second, first)
		for _, stored := range []string{"tags", "rules", "phone"} {
			wantCodes(t, api, "state=deleted&tag="+stored)
		}

		api.Patch("/api/v1/tags?tag="+url.QueryEscape(old), rig.JSON{"name": renamed}).Want(http.StatusOK)
		api.Post(rig.LinkPath(first)+"/restore", nil).Want(http.StatusOK)
		if got := api.Link(first).Tags; !slices.Equal(got, []string{renamed}) {
			t.Errorf("the restored link has the tags %q, want %q", got, renamed)
		}
		if tags := rig.List[rig.JSON](api, "/api/v1/tags?q="+url.QueryEscape(strings.ToLower(renamed))); len(tags) != 1 || tags[0]["links"] != 1.0 {
			t.Errorf("a search for the tag found %v", tags)
		}
		api.Delete("/api/v1/tags?tag=" + url.QueryEscape(renamed)).Want(http.StatusOK)
		api.Post(rig.LinkPath(second)+"/restore", nil).Want(http.StatusOK)
		if got := api.Link(second).Tags; !slices.Equal(got, []string{"x"}) {
			t.Errorf("a removed tag came back: %q", got)
		}
	})
}

func TestLinksToABlockedHostAreBlocked(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, host := in.API(t), strings.ToLower(rig.Unique("bad"))+".example"
		group := api.NewGroup()
		create := func(fields rig.JSON) string {
			fields["group"] = group
			return api.CreateLink(fields).Code
		}
		direct := create(rig.JSON{"url": "https://www." + host + "/"})
		split := create(rig.JSON{"url": "https://example.com/", "variants": []rig.JSON{{"url": "https://example.com/", "weight": 1}, {"url": "https://" + host, "weight": 1}}})
		alike := create(rig.JSON{"url": "https://not" + host + "/" + host})
		disabled := create(rig.JSON{"url": "https://" + host, "disabled": true})
		wantStates := func(want ...string) {
			t.Helper()
			for i, l := range rig.List[struct{ Code, URL, State string }](api, "/api/v1/links?group="+group) {
				if alone := api.Get(rig.LinkPath(l.Code)).JSON()["state"]; l.State != want[i] || alone != want[i] {
					t.Errorf("%s is listed as %s and read as %s, want %s", l.URL, l.State, alone, want[i])
				}
			}
		}
		api.Post("/api/v1/admin/blocked-hosts", rig.JSON{"host": host}).Want(http.StatusCreated)
		wantStates("disabled", "active", "blocked", "blocked")
		wantCodes(t, api, "limit=1&state=blocked&q="+host, split, direct)
		wantCodes(t, api, "limit=1&state=active&group="+group, alike)
		wantCodes(t, api, "state=disabled&group="+group, disabled)
		if got := api.Patch(rig.LinkPath(direct), rig.JSON{"title": "x"}).Want(http.StatusOK).JSON()["state"]; got != "blocked" {
			t.Errorf("an edit answers with the state %v", got)
		}
		api.Delete("/api/v1/admin/blocked-hosts/" + host).Want(http.StatusNoContent)
		wantStates("disabled", "active", "active", "active")
	})
}
