package e2e

import (
	"net/http"
	"testing"

	"github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestIfMatchStopsAChangeOfAnOlderVersion(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		code := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": api.NewGroup()}).Code
		path, match := rig.LinkPath(code), func(tags string) rig.Tweak { return rig.Header("If-Match", tags) }
		first := api.Get(path).Want(http.StatusOK).Header.Get("ETag")
		second := api.Patch(path, rig.JSON{"title": "First"}, match(first)).Want(http.StatusOK).Header.Get("ETag")
		if first != `"1"` || second != `"2"` {
			t.Fatalf("the tags are %s and %s", first, second)
		}
		for _, late := range []*rig.Response{
			api.Patch(path, rig.JSON{"title": "Second"}, match(first)),
			api.Patch(path, rig.JSON{"title": "Second"}, match(`"0", "other"`)),
			api.Post(path+"/revert", rig.JSON{"version": 1}, match(first)),
			api.Delete(path, match(first)),
		} {
			late.WantProblem(http.StatusPreconditionFailed, "version 2")
		}
		_, err := kitexClient(t, in, rig.AdminKey).DeleteLink(t.Context(), &hoplinev1.DeleteLinkRequest{Code: code, IfVersion: 1})
		wantRPC(t, err, "version_conflict")
		for _, tags := range []string{`"1", "2"`, `W/"3"`, "*"} {
			api.Patch(path, rig.JSON{"title": tags}, match(tags)).Want(http.StatusOK)
		}
	})
}
