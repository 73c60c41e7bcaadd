package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// accountsFeed opens a live feed, which fails if it has not ended within rig.Patience.
func accountsFeed(t *testing.T, url, token string) io.Reader {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := http.DefaultClient.Do(request)
	if err != nil || answer.StatusCode != http.StatusOK {
		t.Fatal(answer, err)
	}
	t.Cleanup(func() { _ = answer.Body.Close() })
	return answer.Body
}

func TestLosingAccessEndsALiveFeed(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, console := in.API(t), in.Consoles[len(in.Consoles)-1].URL()
		workspace := accountsWorkspace(t, api)
		stays, leaves := accountsInvite(t, api, workspace, "editor"), accountsInvite(t, api, workspace, "viewer")
		_, kept := stays.newKey(rig.JSON{})
		revokedID, revoked := stays.newKey(rig.JSON{})
		link := api.As(kept).CreateLink(rig.JSON{"url": "https://example.com/"})
		const live = "/api/v1/workspace/clicks/live"
		control := accountsFeed(t, console+live, kept)
		lost := map[string]io.Reader{
			"a revoked key":           accountsFeed(t, console+live, revoked),
			"a removed member":        accountsFeed(t, console+live, leaves.cookie.Value),
			"a removed member's page": accountsFeed(t, console+"/-/analytics/live", leaves.cookie.Value),
		}
		stays.do("DELETE", "/api/v1/keys/"+revokedID, nil).Want(204)
		api.Delete("/api/v1/members/"+leaves.do("GET", "/api/v1/account", nil).Text("id"), accountsIn(workspace)).Want(204)
		in.Open(t, link.Code).Want(302)
		for who, feed := range lost {
			if events, err := io.ReadAll(feed); err != nil || strings.Contains(string(events), link.Code) {
				t.Errorf("the feed of %s did not end before the next click: %v, %s", who, err, events)
			}
		}
		for word := ""; !strings.Contains(word, link.Code); {
			if _, err := fmt.Fscan(control, &word); err != nil {
				t.Fatalf("a key that was kept lost its feed: %v", err)
			}
		}
		leaves.do("DELETE", "/api/v1/session", nil, accountsIn(workspace)).Want(204)
	})
}

func TestRevokingTheServersOwnKeyIsExplained(t *testing.T) {
	in := rig.Start(t, rig.Single)
	api, server := in.API(t), in.Consoles[0]
	shorten := func() rig.Result {
		return rig.Run(t, rig.Command(t, "shorten", "--data", server.DataDir, "https://example.com/"))
	}
	api.Delete(fmt.Sprint("/api/v1/keys/", rig.List[rig.JSON](api, "/api/v1/keys")[0]["id"])).Want(204)
	shorten().WantFailure("revoked", "restart the server")
	server.Restart(t)
	shorten().WantSuccess()
}
