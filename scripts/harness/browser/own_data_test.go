package browser

import (
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func ownDataIsSavedAndFound(t *testing.T, b *tab, api *rig.Client) {
	api.CreateLink(rig.JSON{"url": page, "external_id": "A-1"})
	b.open("/-/links/new")
	b.fill("#editor [name=url]", page)
	b.fill("#editor [name=code]", "sale/spring")
	b.click("#own-data > summary")
	b.fill("[name=external_id]", "A-1")
	b.refused(http.StatusConflict, "A-1")
	b.fill("[name=external_id]", "A-2")
	b.fill("[name=metadata]", "{\n  \"note\": \"</textarea>\"\n}")
	b.follow(".save .primary")
	b.open("/-/links?q=a-2")
	b.see("main", "sale/spring")

	b.open("/-/links/edit?code=sale/spring")
	b.fill("[name=title]", "Spring")
	b.follow(".save .primary")
	wantLink(t, api, "sale/spring", rig.JSON{"title": "Spring", "external_id": "A-2", "metadata": "map[note:</textarea>]"})
	b.speak("zh-CN")
	b.resize(375, 800)
	b.open("/-/links/edit?code=sale/spring")
	b.see("#own-data", "外部 ID")
	b.look("own-data")
	b.speak("en")
	b.resize(1440, 900)
}
