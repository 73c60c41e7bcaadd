package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// Half of the links have a code that the node denied just before, which tempts it to remember
// that. The others have generated codes, which its filter has yet to learn.
func TestAcknowledgedLinkWorksAtOnceOnEveryNode(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		groups := []string{in.API(t).NewGroup(), in.API(t).NewGroup(), in.API(t).NewGroup()}
		prefix := rig.Unique("now")
		rig.Concurrently(t, 10_000, 100, func(i int) error {
			node, body := in.Node(i/2), rig.JSON{"url": fmt.Sprint("https://example.com/", i), "group": groups[i%len(groups)]}
			if i%2 == 0 {
				code := fmt.Sprint(prefix, i)
				body["code"] = code
				if err := node.CheckStatus(code, http.StatusNotFound); err != nil {
					return err
				}
			}
			link, err := in.Consoles[i/4%len(in.Consoles)].API(t).Unchecked().TryCreateLink(body)
			if err != nil {
				return err
			}
			return node.CheckRedirect(link.Code, link.URL)
		})
	})
}

func TestEditAndDeletionReachEveryNodeWithinASecond(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		links := api.CreateLinks(api.NewGroup(), 2)
		edited, deleted := links[0], links[1]
		awaitRedirect(t, in, edited.Code, edited.URL)
		awaitRedirect(t, in, deleted.Code, deleted.URL)

		api.Patch(rig.LinkPath(edited.Code), rig.JSON{"url": "https://example.com/new"}).Want(http.StatusOK)
		api.Delete(rig.LinkPath(deleted.Code)).Want(http.StatusNoContent)
		time.Sleep(time.Second)
		for _, node := range in.Redirects {
			node.Open(t, edited.Code).WantRedirect("https://example.com/new")
			node.Open(t, deleted.Code).Want(http.StatusGone)
		}
		api.Get(rig.LinkPath(deleted.Code)).WantProblem(http.StatusNotFound)
	})
}
