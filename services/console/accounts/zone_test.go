package accounts

import (
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
)

func TestAWorkspaceHasItsOwnZoneOrTheInstallations(t *testing.T) {
	eachStore(t, func(t *testing.T, c console) {
		ctx, dir := t.Context(), c.cfg.Directory
		dir.SetDefaultZone(must(time.LoadLocation("Europe/Paris")))
		wantZone := func(workspaceID int64, name string) {
			t.Helper()
			must(dir.Fresh(ctx))
			if got := must(dir.Zone(ctx, workspaceID)).String(); got != name {
				t.Errorf("workspace %d is in %s, want %s", workspaceID, got, name)
			}
		}
		admin := c.actor(adminKey)
		wantZone(admin.WorkspaceID, "Europe/Paris")
		must(c.Setup(ctx, visitor, c.setupTokenNow(), Signup{Name: "ada", Password: goodPassword, TimeZone: "Asia/Shanghai"}))
		wantZone(admin.WorkspaceID, "Asia/Shanghai")
		registered := must(c.Register(ctx, visitor, Signup{Name: "bo", Password: goodPassword, TimeZone: "Asia/Tokyo"}, c.freshAnswer()))
		wantZone(c.actor(registered.Token).WorkspaceID, "Asia/Tokyo")
		wantZone(must(c.CreateWorkspace(ctx, admin, WorkspaceDraft{Name: "Second", TimeZone: "UTC"}, "")).ID, "UTC")

		must(c.UpdateWorkspace(ctx, admin, WorkspacePatch{Name: new("Renamed")}))
		for _, bad := range []string{"Local", "Mars/Olympus", "+08:00", "../etc/passwd"} {
			want(t, errOf(c.UpdateWorkspace(ctx, admin, WorkspacePatch{TimeZone: &bad})), "unknown_zone")
		}
		want(t, errOf(c.UpdateWorkspace(ctx, c.actor(c.member("cy", account.Editor)), WorkspacePatch{TimeZone: new("UTC")})), "forbidden")
		wantZone(admin.WorkspaceID, "Asia/Shanghai")
		if cleared := must(c.UpdateWorkspace(ctx, admin, WorkspacePatch{TimeZone: new("")})); cleared.Name != "Renamed" {
			t.Errorf("the workspace is now %+v", cleared)
		}
		wantZone(admin.WorkspaceID, "Europe/Paris")
	})
}
