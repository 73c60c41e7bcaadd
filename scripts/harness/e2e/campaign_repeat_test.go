package e2e

import (
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestRepeatedUploadGetsTheFirstAnswer(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, other := in.API(t), in.Consoles[len(in.Consoles)-1].API(t)
		for _, collection := range []string{campaignsPath, importsPath} {
			key := rig.Header("Idempotency-Key", rig.Unique("key"))
			file := []byte("code,url\n" + rig.Unique("c") + ",https://example.com/1\n" + rig.Unique("c") + ",\n")
			fields := map[string]string{"code_column": "A", "title_column": "A", "tags_column": "A"}
			first := api.Upload(collection, "list.csv", file, fields, key).Want(202)
			job := &sheetJob{api: api, path: collection + "/" + first.Text("id")}
			if job.wait(t, 1, 1); collection == campaignsPath {
				api.Post(job.path+"/erase", nil).Want(200)
			}
			for range 8 {
				again := other.Upload(collection, "list.csv", file, fields, key).Want(202)
				sheetWant(t, []string{string(again.Body), again.Text("state")}, string(first.Body), "running")
			}
		}
	})
}

// More downloads than a console has slots, so each must give its own back.
func TestDownloadsFreeTheirSlots(t *testing.T) {
	api := rig.Shared(t, rig.Single).API(t)
	job := startSheetJob(api, campaignsPath, "url\nexample.com/1\n", nil).wait(t, 1, 0)
	for _, path := range []string{job.path + "/sheet", "/api/v1/export?group=" + job.Group, "/api/v1/groups/" + job.Group + "/clicks?format=csv"} {
		for range 40 {
			api.Get(path).Want(200)
		}
	}
}
