package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestAFullDiskIsNamedAndRedirectsGoOn(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Stopped(), rig.Flags("--spool-size", "1MB"))
	node := in.Node(0)
	disk := rig.NewDisk(t, node.DataDir, 48)
	node.Wrapper = disk.Wrapper
	in.Start(t)
	api := in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/kept"})
	wantFull := func() {
		t.Helper()
		in.Open(t, link.Code).WantRedirect(link.URL)
		in.Open(t, rig.Unique("absent")).Want(http.StatusNotFound)
		// The first writes may still fit the room that the database has.
		var answer *rig.Response
		rig.Eventually(t, func() error {
			if answer = api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/more"}); answer.Status == http.StatusCreated {
				return fmt.Errorf("there is still room: %v", answer)
			}
			return nil
		})
		answer.WantProblem(http.StatusServiceUnavailable, "disk full")
		api.Upload("/api/v1/campaigns", "people.csv", []byte("url\nhttps://example.com/a\n"), nil).WantProblem(http.StatusServiceUnavailable, "disk full")
	}
	node.Stop(t)
	for range 2 {
		disk.Fill(t)
		node.Start(t)
		disk.Fill(t)
		wantFull()
		node.Stop(t)
	}
	disk.Fill(t)
	node.Start(t)
	node.Kill()
	disk.Fill(t)
	node.Start(t)
	wantFull()

	disk.Free(t)
	made := api.CreateLink(rig.JSON{"url": "https://example.com/after"})
	in.Open(t, made.Code).WantRedirect(made.URL)
}
