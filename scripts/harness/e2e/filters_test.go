package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestCountriesAndNetworksNeedNoSetUpAndFilterReports(t *testing.T) {
	t.Parallel()
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		const chinese = "https://example.com/cn"
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": countedURL, "rules": []rig.JSON{{"when": rig.JSON{"country": []string{"CN"}}, "url": chinese}}})
		in.Open(t, link.Code, rig.From("117.136.0.9"), rig.UserAgent(rig.Android)).WantRedirect(chinese)
		in.Open(t, link.Code, rig.From("117.136.0.9"), rig.UserAgent(rig.IPhone)).WantRedirect(chinese)
		in.Open(t, link.Code, rig.From("2003:e0::1"), rig.UserAgent(rig.IPhone)).WantRedirect(countedURL)
		wantFinalClicks(t, in, link.Code, 3, 0)

		path := rig.LinkPath(link.Code)
		log := rig.List[rig.JSON](api, path+"/clicks?country=de")
		if len(log) != 1 || log[0]["network"] != "Deutsche Telekom AG" {
			t.Errorf("the German clicks are %v", log)
		}
		s := statsAt(t, in, path+"/stats?country=cn&os=ios&referrer=(none)")
		if s.want(t, "country", "CN", 1); s.Clicks != 1 {
			t.Errorf("the filtered report is %+v", s)
		}
		if top := api.Get("/api/v1/workspace/top-links?network=Deutsche+Telekom+AG").Want(http.StatusOK); !strings.Contains(string(top.Body), link.Code) {
			t.Errorf("the top links are %s", top.Body)
		}
		for _, bad := range []string{"country=China", "city=%ff", "browser=" + strings.Repeat("a", 256)} {
			api.Get(path + "/stats?" + bad).Want(http.StatusUnprocessableEntity)
		}
	})
}
