package browser

import (
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func wantLink(t *testing.T, api *rig.Client, code string, want rig.JSON) {
	t.Helper()
	got := api.Get(rig.LinkPath(code)).Want(http.StatusOK).JSON()
	for field, value := range want {
		if fmt.Sprint(got[field]) != fmt.Sprint(value) {
			t.Errorf("%s is %v, want %v", field, got[field], value)
		}
	}
}

func TestEditor(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "taken"})

	b.fill("#shorten [name=url]", "https://example.com/a?x=%2f+y#top")
	b.follow("[data-carry]")
	b.fill("[name=code]", "taken")
	b.fill("[name=tags]", "red，blue")
	for _, fold := range []string{"utm", "limits", "protection", "rules", "variants"} {
		b.click("#" + fold + " > summary")
	}
	b.fill("[data-utm=utm_source]", "sms & mail")
	b.choose("[name=expires_at]", "2099-01-01T08:00")
	b.fill("[name=password]", "sesame")
	b.click("#rules [data-add-row]")
	b.fill("[name='rules[0].url']", "example.com/phone")
	for i, url := range []string{"example.com/dropped", "example.com/b"} {
		b.click("#variants [data-add-row]")
		b.fill(fmt.Sprintf("[name='variants[%d].url']", i), url)
	}
	b.click("#variants [data-remove-row]")

	b.expectRefusal(http.StatusUnprocessableEntity)
	b.click(".save .primary")
	b.see("#rules .refusal", "at least one condition")
	b.click("#rules .picker summary")
	b.click("#rules [value=phone]")
	b.expectRefusal(http.StatusConflict)
	b.click(".save .primary")
	b.see("label:has([name=code][aria-invalid]) .refusal", "That code is taken")
	b.fill("[name=code]", "春天")
	b.follow(".save .primary")
	wantLink(t, api, "春天", rig.JSON{
		"url": "https://example.com/a?x=%2f+y&utm_source=sms%20%26%20mail#top", "expires_at": "2099-01-01T00:00:00Z",
		"tags": "[red blue]", "has_password": true,
		"rules":    "[map[id:1 url:https://example.com/phone?utm_source=sms%20%26%20mail when:map[device:[phone]]]]",
		"variants": "[map[id:1 url:https://example.com/b?utm_source=sms%20%26%20mail weight:50]]",
	})

	// Saving changes only what was touched, and undoes nothing that a colleague did meanwhile.
	api.CreateLink(rig.JSON{
		"url": "https://example.com/first", "code": "shared", "tags": []string{"a,b"}, "starts_at": "2020-01-01T00:00:30Z",
		"rules": []rig.JSON{{"url": "https://example.com/r", "when": rig.JSON{"os": []string{"ios", "android"}, "language": []string{"zh-CN"}}}},
	})
	b.open("/-/links/edit?code=shared")
	want := api.Patch(rig.LinkPath("shared"), rig.JSON{"url": "https://example.com/second"}).Want(http.StatusOK).JSON()
	b.fill("[name=title]", "Shared")
	b.follow(".save .primary")
	b.toast("Link saved")
	got := api.Get(rig.LinkPath("shared")).JSON()
	want["title"], want["version"], want["updated_at"] = "Shared", got["version"], got["updated_at"]
	if !reflect.DeepEqual(got, want) {
		t.Errorf("after a new title the link is\n%v, want\n%v", got, want)
	}

	b.follow(".tabs a[href*=history]")
	b.see(".timeline", "https://example.com/first", "Shared")
	b.click(".timeline button")
	b.follow("dialog[open] .primary")
	wantLink(t, api, "shared", rig.JSON{"url": "https://example.com/first", "title": "Shared"})
}

func TestListSelectionAndRecycleBin(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	for i := range 27 {
		api.CreateLink(rig.JSON{"url": "https://example.com/", "code": fmt.Sprint("n", i), "title": []string{"pear", "plum", "quince"}[i%3]})
	}
	b.open("/-/links")
	b.follow("[rel=next]")
	b.count(".links > li", 2)
	b.fill("[name=q]", "quince")
	b.count(".links > li", 9)

	b.click("[data-select-all]")
	b.see("#selection", "9 selected")
	b.click("[data-open=retag]")
	b.fill("#retag [name=tags]", "fruit")
	b.follow("#retag .primary")
	b.toast("9 links updated")
	b.open("/-/links")
	b.choose("[name=tag]", "fruit")
	b.count(".links > li", 9)

	b.click("[data-code=n2] > input")
	b.click("[data-code=n5] > input")
	b.follow("#selection [value=delete]")
	b.count(".links > li", 7)
	b.open("/-/links?state=deleted")
	b.click("[data-code=n2] summary")
	b.follow("[data-code=n2] [formaction*=restore]")
	b.click("[data-select-all]")
	b.click("#selection [value=purge]")
	b.follow("#confirm [value=yes]")
	b.see("main", "The recycle bin is empty")
	wantLink(t, api, "n2", rig.JSON{"state": "active", "tags": "[fruit]"})
	api.Get(rig.LinkPath("n5")).Want(http.StatusNotFound)
}
