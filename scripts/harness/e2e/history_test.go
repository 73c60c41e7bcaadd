package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestHistoryLeadsBackToAnEarlierDestination(t *testing.T) {
	type revision struct {
		Version     int
		Action, URL string
	}
	const first, second, third = "https://example.com/1", "https://example.com/2", "https://example.com/3"
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		code := api.CreateLink(rig.JSON{"url": first}).Code
		path := rig.LinkPath(code)
		api.Patch(path, rig.JSON{"url": second}).Want(http.StatusOK)
		api.Patch(path, rig.JSON{"url": third}).Want(http.StatusOK)
		awaitRedirect(t, in, code, third)

		api.Post(path+"/revert", rig.JSON{"version": 1}).Want(http.StatusOK)
		awaitRedirect(t, in, code, first)
		api.Post(path+"/revert", rig.JSON{"version": 99}).WantProblem(http.StatusUnprocessableEntity, "version")

		want := []revision{{3, "revert", third}, {2, "update", second}, {1, "update", first}}
		if got := rig.List[revision](api, path+"/history?limit=2"); !slices.Equal(got, want) {
			t.Errorf("the history is %v; want %v", got, want)
		}
	})
}

func TestRecycleBinRestoresAndPurges(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, tag := in.API(t), rig.Unique("bin")
		link := api.CreateLink(rig.JSON{"url": "https://example.com/bin", "group": api.NewGroup(), "tags": []string{tag}})
		path, bin := rig.LinkPath(link.Code), "state=deleted&group="+link.Group
		in.Open(t, link.Code).WantRedirect(link.URL)

		api.Delete(path).Want(http.StatusNoContent)
		wantCodes(t, api, "group="+link.Group)
		wantCodes(t, api, bin, link.Code)
		api.Patch(path, rig.JSON{"title": "Too late"}).WantProblem(http.StatusNotFound)
		awaitStatus(t, in, link.Code, http.StatusGone, rig.Method(http.MethodHead))

		api.Post(path+"/restore", nil).Want(http.StatusOK)
		wantCodes(t, api, "tag="+tag, link.Code)
		rig.Eventually(t, func() error { return in.Node(1).CheckRedirect(link.Code, link.URL) })
		in.WaitForClicks(t)
		if got := api.Link(link.Code).Clicks; got != 2 {
			t.Errorf("the restored link has %d clicks; want one from before and one from after", got)
		}

		api.Delete(path).Want(http.StatusNoContent)
		api.Post(path+"/purge", nil).Want(http.StatusNoContent)
		wantCodes(t, api, bin)
		api.Post(path+"/restore", nil).WantProblem(http.StatusNotFound)
		api.Post("/api/v1/links", rig.JSON{"url": link.URL, "code": link.Code, "group": link.Group}).WantProblem(http.StatusConflict)
		awaitStatus(t, in, link.Code, http.StatusGone)
	})
}
