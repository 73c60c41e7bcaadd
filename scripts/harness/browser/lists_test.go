package browser

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func namedGroup(api *rig.Client, name string) string {
	return fmt.Sprint(api.Post("/api/v1/groups", rig.JSON{"name": name}).Want(http.StatusCreated).JSON()["id"])
}

// find asks a picker for its search, and takes the one match of a text.
func (b *tab) find(picker, text string) {
	b.t.Helper()
	b.wait(`document.querySelector(%s)`, picker+" [data-find]")
	evaluate[bool](b, `(select => {
		select.querySelector("[data-find]").selected = true;
		return select.dispatchEvent(new Event("change", {bubbles: true}));
	})(document.querySelector(%s))`, picker)
	b.see(".finder", "There are more")
	b.fill(".finder input", text)
	b.count(".finder [data-choose]", 1)
	b.click(".finder [data-choose]")
}

func TestManyGroups(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	older, newer := namedGroup(api, "Été"), namedGroup(api, "Été")
	for i := range 60 {
		namedGroup(api, fmt.Sprint("Week ", i))
	}
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "older", "group": older})
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "newer", "group": newer})

	b.open("/-/links")
	b.see("[data-code=older] .origin", "Été #"+older)
	b.see("[data-code=newer] .origin", "Été #"+newer)
	b.count(".filters [name=group] option", 53)
	b.find(".filters [name=group]", "ete #"+older)
	b.count(".links > li", 1)
	b.see(".links", "older")
	b.open("/-/analytics?group=" + older)
	b.wait(`document.querySelector("select[name=group]").selectedOptions[0].text === %s`, "Été #"+older)

	b.open("/-/links/new")
	b.fill("[name=url]", "https://example.com/")
	b.fill("[name=code]", "picked")
	b.find("select[name=group]", "#"+newer)
	b.follow(".save .primary")
	wantLink(t, api, "picked", rig.JSON{"group": newer})

	b.open("/-/groups")
	b.count(".items > li", 51)
	b.follow("[rel=next]")
	b.count(".items > li", 12)
	b.fill("[name=q]", "ÉTÉ")
	b.count(".items > li", 2)
	b.click(".items > li:first-child summary")
	b.click(".items > li:first-child [formaction$=delete]")
	b.see("#confirm", "Été #"+newer, "cannot be undone")
	b.follow("#confirm [value=yes]")
	b.toast("Group deleted")
	b.count(".items > li", 1)
	in.Open(t, "newer").Want(http.StatusGone)
	if name := b.text(".items .strong"); name != "Été" {
		t.Errorf("the group that is left is shown as %q", name)
	}
}

func TestManyTagsAndCommas(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	var batch []rig.JSON
	for i := range 1100 {
		batch = append(batch, rig.JSON{"url": "https://example.com/", "code": fmt.Sprint("n", i), "tags": []string{fmt.Sprintf("t%04d", i)}})
	}
	api.Batch(batch)
	b.open("/-/links")
	b.choose("[name=tag]", "t0600")
	b.see(".links", "n600")
	b.find("[name=tag]", "T1099")
	b.count(".links > li", 1)
	b.see(".links", "n1099")

	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "comma", "tags": []string{"a", "a, b", "c，d", "e"}})
	b.open("/-/links?q=comma")
	b.click("[data-select-all]")
	b.click("[data-open=retag]")
	b.fill("#retag [name=tags]", "a, b")
	b.click("#retag [value=untag]")
	b.follow("#retag .primary")
	wantLink(t, api, "comma", rig.JSON{"tags": "[a c，d e]"})
	b.open("/-/links/edit?code=comma")
	b.fill("[name=tags]", "c，d, f")
	b.follow(".save .primary")
	wantLink(t, api, "comma", rig.JSON{"tags": "[c，d f]"})

	// The last page of the bin is emptied, and the bin is not.
	for i := range 26 {
		api.Delete(rig.LinkPath(fmt.Sprint("n", i))).Want(http.StatusNoContent)
	}
	b.open("/-/links?state=deleted")
	b.follow("[rel=next]")
	b.count(".links > li", 1)
	b.click("[data-select-all]")
	b.follow("#selection [value=restore]")
	b.count(".links > li", 25)

	api.Post("/api/v1/admin/blocked-hosts", rig.JSON{"host": "example.com"}).Want(http.StatusCreated)
	b.open("/-/links?state=blocked&q=comma")
	b.see(".links", "Blocked", "example.com is blocked")
	b.resize(375, 800)
	b.wait(`(code => code.scrollWidth <= code.clientWidth)(document.querySelector(".links .strong"))`)
}

func TestListsWithAServerAway(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.On(rig.StartServers(t)))
	b, api := setUp(t, in), in.API(t)
	// Consecutive groups lie on the two servers by turns.
	away, here := namedGroup(api, "Away"), namedGroup(api, "Here")
	for code, group := range map[string]string{"away": away, "here": here} {
		api.CreateLink(rig.JSON{"url": "https://example.com/", "code": code, "group": group, "tags": []string{code}})
	}
	wantRefusals := func(paths ...string) {
		for _, path := range paths {
			began := time.Now()
			api.Get(path).WantProblem(http.StatusServiceUnavailable)
			t.Logf("%s was refused after %v", path, time.Since(began))
			if took := time.Since(began); took > 5*time.Second { // three, and room for a busy machine
				t.Errorf("%s took %v", path, took)
			}
		}
	}
	in.Servers.Freeze(t, "mysql0")
	wantRefusals("/api/v1/links")
	in.Servers.Thaw(t, "mysql0")

	for _, fail := range []func(testing.TB, string){in.Servers.Freeze, in.Servers.Kill} {
		fail(t, "mysql1")
		wantRefusals("/api/v1/links", "/api/v1/tags", "/api/v1/export")
		api.Get("/api/v1/links?group=" + here).Want(http.StatusOK)
		b.open("/-/links")
		b.see(".missing", "leaves out 1 group", "Away")
		b.count(".links > li", 1)
		b.see(".links", "here")
	}
	b.open("/-/links?group=" + away)
	b.see(".missing", "Away")
	b.count(".empty", 0)
	b.open("/-/tags")
	b.see("main", "Away", "here")
	api.Delete("/api/v1/groups/" + away).WantProblem(http.StatusServiceUnavailable)
	api.Get("/api/v1/groups/" + away).Want(http.StatusOK)
}
