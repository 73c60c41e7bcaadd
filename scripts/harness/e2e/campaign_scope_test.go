package e2e

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestTwoCampaignsInOneGroupAreFixedAndDeletedApart(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		first := startSheetJob(api, campaignsPath, "url\nexample.com/old/1\nftp://example.com/\n", nil).wait(t, 1, 1)
		second := startSheetJob(api, campaignsPath, "url\nexample.com/old/2\n", map[string]string{"group": first.Group}).wait(t, 1, 0)
		one, two := sheetCodes(t, first.sheet(t, ""))[0], sheetCodes(t, second.sheet(t, ""))[0]

		rows := rig.List[struct {
			Number  int
			Outcome string
			Errors  []struct{ Code, Column, Value string }
		}](api, first.path+"/rows?limit=1&report=true")
		if len(rows) != 2 || rows[1].Number != 3 {
			t.Fatalf("the rows are %+v", rows)
		}
		sheetWant(t, []string{rows[0].Outcome, rows[1].Errors[0].Code, rows[1].Errors[0].Column, rows[1].Errors[0].Value}, "made", "scheme_not_allowed", "url", "ftp://example.com/")

		fix := in.Run(t, "campaign", "fix", first.ID, "--find", "/old", "--replace", "/new").WantSuccess()
		sheetWant(t, []string{api.Link(one).URL, api.Link(two).URL, api.Get(first.rewrites() + "/" + fix).Text("campaign")},
			"https://example.com/new/1", "https://example.com/old/2", first.ID)
		later := api.Post(first.path+"/rewrites", rig.JSON{"find": "/new", "replace": "/newer"}).Want(200).Text("id")
		in.Run(t, "campaign", "fix", first.ID, "--undo", fix).WantFailure("later fix " + later)

		in.Run(t, "campaign", "delete", first.ID).WantFailure("1 link", "--yes")
		in.Run(t, "campaign", "delete", first.ID, "--yes").WantSuccess()
		api.Get(first.path).WantProblem(404)
		api.Get(rig.LinkPath(one)).WantProblem(404)
		in.Open(t, two).WantRedirect("https://example.com/old/2")

		alone := startSheetJob(api, campaignsPath, "url\nexample.com/\n", nil).wait(t, 1, 0)
		api.Delete(alone.path).Want(204)
		api.Get("/api/v1/groups/" + alone.Group).WantProblem(404)
	})
}

func TestAnImportThatMayLeaveLinksOpenNeedsConfirming(t *testing.T) {
	in, code := rig.Shared(t, rig.Single), rig.Unique("dub")
	api, file := in.API(t), "Short link,Destination URL,Clicks\nhttps://git.new/"+code+",https://example.com/old,3\nhttps://git.new/x,ftp://example.com/,0\n"
	sheetWant(t, []string{api.Upload(importsPath, "dub.csv", []byte(file), nil).WantProblem(422, "Dub").Code}, "may_be_unprotected")
	saved := sheetSave(t, "dub.csv", []byte(file))
	in.Run(t, "import", saved).WantFailure("passwords", "--allow-unprotected")

	dry := startSheetJob(api, importsPath, file, map[string]string{"dry_run": "true"}).wait(t, 1, 1)
	api.Post(dry.path+"/run", nil).WantProblem(422, "Dub")
	in.Open(t, code).Want(404)
	job := &sheetJob{api: api, path: importsPath + "/" + api.Post(dry.path+"/run?allow_unprotected=true", nil).Want(202).Text("id")}
	in.Run(t, "campaign", "fix", "--import", job.wait(t, 1, 1).ID, "--find", "/old", "--replace", "/new").WantSuccess()
	in.Open(t, code).WantRedirect("https://example.com/new")

	if said := in.Run(t, "import", saved, "--allow-unprotected").WantSuccess(); !strings.Contains(said, `row 3, column "Destination URL", value "ftp://example.com/"`) {
		t.Errorf("the command said %s", said)
	}
}
