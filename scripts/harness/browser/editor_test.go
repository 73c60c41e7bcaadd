package browser

import (
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const page = "https://example.com/"

func osRule(os string) rig.JSON {
	return rig.JSON{"url": page + os, "when": rig.JSON{"os": []string{os}}}
}

// refused saves the editor's form, and waits for the reason that it is not taken.
func (b *tab) refused(status int, reason string) {
	b.t.Helper()
	b.expectRefusal(status)
	b.click(".save .primary")
	b.see(".refusal", reason)
}

func TestASaveDoesWhatItSays(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	// The steps share one browser, because starting it takes longer than they do.
	for _, step := range []func(*testing.T, *tab, *rig.Client){
		rulesKeepTheirIDsWhenMoved, utmReachesEveryPage, twoEditorsLoseNothing, goingBackShowsItsChanges,
		aNewLinkIsWhatWasMeant, aPasswordIsSetOrRemoved, aLinkOpensFromAnotherWorkspace, soDoGroupsAndJobs,
		aDomainTakesSharedText, ownDataIsSavedAndFound,
	} {
		step(t, b, api)
	}
}

func rulesKeepTheirIDsWhenMoved(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page, "code": "order", "rules": []rig.JSON{osRule("ios"), osRule("android")}})
	b.open("/-/links/edit?code=order")
	b.count("[data-move]:disabled", 2)
	b.click("[data-move=up]:enabled")
	b.follow(".save .primary")
	wantLink(t, api, "order", rig.JSON{
		"rules": "[map[id:2 url:" + page + "android when:map[os:[android]]] map[id:1 url:" + page + "ios when:map[os:[ios]]]]",
	})
}

func utmReachesEveryPage(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{
		"url": page, "code": "split", "fallback_url": page + "over", "rules": []rig.JSON{osRule("ios")}, "variants": []rig.JSON{{"url": page + "a", "weight": 1}},
	})
	b.open("/-/links/edit?code=split")
	b.see("#editor", "Nobody goes here while there is an A/B test")
	b.fill("#editor [name=url]", page+"elsewhere")
	b.refused(http.StatusUnprocessableEntity, "Nobody would go here")

	b.open("/-/links/edit?code=split")
	b.click("#utm > summary")
	b.fill("[data-utm=utm_source]", "sms")
	b.follow(".save .primary")
	wantLink(t, api, "split", rig.JSON{
		"url": page + "?utm_source=sms", "fallback_url": page + "over?utm_source=sms",
		"rules":    "[map[id:1 url:" + page + "ios?utm_source=sms when:map[os:[ios]]]]",
		"variants": "[map[id:1 url:" + page + "a?utm_source=sms weight:1]]",
	})
}

func twoEditorsLoseNothing(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page, "code": "two", "tags": []string{"old", "kept"}, "rules": []rig.JSON{osRule("ios")}})
	b.open("/-/links/edit?code=two")
	api.Patch(rig.LinkPath("two"), rig.JSON{"tags": []string{"old", "kept", "theirs"}}).Want(http.StatusOK)
	b.fill("[name=tags]", "kept, mine")
	b.follow(".save .primary")
	wantLink(t, api, "two", rig.JSON{"tags": "[kept theirs mine]"})

	theirs := api.Patch(rig.LinkPath("two"), rig.JSON{"rules": []rig.JSON{osRule("ios"), osRule("android")}}).Want(http.StatusOK).JSON()
	b.fill("[name='rules[0].url']", page+"mine")
	b.refused(http.StatusPreconditionFailed, "somebody else has changed")
	wantLink(t, api, "two", rig.JSON{"rules": theirs["rules"]})
}

func goingBackShowsItsChanges(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page + "first", "code": "past"})
	for _, patch := range []rig.JSON{
		{"url": page + "second"},
		{"fallback_url": page + "over", "rules": []rig.JSON{osRule("ios")}, "variants": []rig.JSON{{"url": page + "a", "weight": 80}}},
	} {
		api.Patch(rig.LinkPath("past"), patch).Want(http.StatusOK)
	}
	later := []string{page + "over", "iOS → " + page + "ios", "Weight 80 → " + page + "a"}
	b.open("/-/links/history?code=past")
	b.see(".timeline ins", later...)
	b.click(".timeline li:nth-child(2) button")
	b.see("dialog[open] del", append(later, page+"second")...)
	b.see("dialog[open] ins", page+"first")

	// A change that the dialog does not show is not undone.
	api.Patch(rig.LinkPath("past"), rig.JSON{"url": page + "third"}).Want(http.StatusOK)
	b.expectRefusal(http.StatusPreconditionFailed)
	b.click("dialog[open] .primary")
	b.see("dialog[open]", "Somebody has just changed the link")
	wantLink(t, api, "past", rig.JSON{"url": page + "third"})
}

func aNewLinkIsWhatWasMeant(t *testing.T, b *tab, api *rig.Client) {
	const shared = "春季大促" + page + "x 复制打开"
	group := api.NewGroup()
	b.open("/-/links?group=" + group)
	b.fill("#shorten [name=url]", shared)
	b.follow("#shorten .primary")
	b.fill("#shorten [name=url]", shared)
	b.follow("[data-carry]")
	b.click("#limits > summary")
	b.choose("[name=expires_at]", "2020-01-01T08:00")
	b.refused(http.StatusUnprocessableEntity, "already passed")
	b.choose("[name=expires_at]", "")
	b.follow(".save .primary")
	b.count(".links > li", 2)
	made := rig.List[rig.JSON](api, "/api/v1/links?group="+group)
	if len(made) != 2 || made[0]["url"] != page+"x" || made[1]["url"] != page+"x" {
		t.Errorf("the group has %v", made)
	}
}

func aPasswordIsSetOrRemoved(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page, "code": "locked", "password": "sesame"})
	b.open("/-/links/edit?code=locked")
	b.fill("[name=password]", "another")
	b.click("[name=remove_password]")
	b.follow(".save .primary")
	wantLink(t, api, "locked", rig.JSON{"has_password": false})
}

func aLinkOpensFromAnotherWorkspace(_ *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page, "code": "far", "title": "In the first workspace"})
	evaluate[int](b, `fetch("/-/workspaces", {method: "POST", body: new URLSearchParams({name: "Second"})}).then(answer => answer.status)`)
	b.open("/-/links")
	b.see("main", "Make your first short link")
	b.open("/-/analytics?code=far")
	b.see("main", "In the first workspace")
	b.open("/-/links")
	b.see(".links", "In the first workspace")
}

func soDoGroupsAndJobs(_ *testing.T, b *tab, api *rig.Client) {
	sheet := []byte("url,code\n" + page + ",brought\n")
	job := api.Upload("/api/v1/campaigns", "Lanterns.csv", []byte("url\n"+page+"\n"), nil).Want(202)
	brought := api.Upload("/api/v1/imports", "Lanterns.csv", sheet, nil).Want(202)
	for _, path := range []string{
		"/-/campaigns/" + job.Text("id"), "/-/imports/" + brought.Text("id"), "/-/analytics?group=" + job.Text("group"), "/-/groups/" + job.Text("group") + "/fix",
	} {
		evaluate[int](b, `fetch("/-/workspaces", {method: "POST", body: new URLSearchParams({name: "Twin"})}).then(answer => answer.status)`)
		b.open(path)
		b.see("main", "Lanterns")
	}
	b.open("/-/account")
	b.see("#workspaces", "Twin #3", "Twin #4")
}

func aDomainTakesSharedText(t *testing.T, b *tab, api *rig.Client) {
	b.open("/-/settings/domains")
	b.click(".items [data-open]")
	b.fill("dialog[open] [name=root_url]", "春季大促"+page+"x 复制打开")
	b.follow("dialog[open] .primary")
	if got := api.Get("/api/v1/domains/127.0.0.1").Text("root_url"); got != page+"x" {
		t.Errorf("the bare domain leads to %q", got)
	}
}
