package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestABatchKeyCoversItsUnreadableItems(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		key := rig.Unique("key")
		send := func(expiry string) *rig.Response {
			links := []rig.JSON{{"url": "https://example.com/a"}, {"url": "https://example.com/b", "expires_at": expiry}}
			return in.API(t).Post("/api/v1/links/batch", rig.JSON{"links": links}, func(r *http.Request) { r.Header.Set("Idempotency-Key", key) })
		}
		if first, again := send("soon").Want(200), send("soon").Want(200); string(first.Body) != string(again.Body) || !strings.Contains(string(first.Body), "invalid_time") {
			t.Errorf("got %s, and then %s", first.Body, again.Body)
		}
		send("later").WantProblem(422, "idempotency")
	})
}

func TestAnOddSearchIsRefusedByName(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		in.API(t).Get("/api/v1/links?q="+url.QueryEscape(strings.Repeat("中", 6000))).WantProblem(422, "limit")
		in.API(t).Get("/api/v1/links?q="+url.QueryEscape(in.BaseURL+"/%FF")).WantProblem(422, "UTF-8")
	})
}

func TestAnImportDoesNotTakeOverTheSiteThatItLinksTo(t *testing.T) {
	api, site := rig.Shared(t, rig.Single).API(t), rig.Unique("site")+".example"
	file := "shorturl,url\nhttps://" + site + "/abc,https://" + site + "/post\n"
	api.Upload("/api/v1/imports", "old.csv", []byte(file), nil).WantProblem(422, "same site")
	api.CreateLink(rig.JSON{"url": "https://" + site + "/post"})
}
