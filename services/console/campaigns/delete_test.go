package campaigns

import (
	"fmt"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

func TestDeletingACampaign(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		create := func(code, fields string) campaign.Job {
			return f.finish(f.create("code,url\n"+code+",https://a.com/x\n", withCodes+fields))
		}
		remove := func(job campaign.Job, code string, groupStays bool) {
			t.Helper()
			f.finish(f.Delete(f.ctx, f.actor, job.ID))
			_, err := f.Get(f.ctx, f.actor, job.Kind, job.ID)
			f.wantRefusal(err, "campaign_not_found")
			_, err = f.link(code)
			f.wantRefusal(err, "link_not_found")
			_, err = f.cfg.Links.Create(f.ctx, f.actor, link.Draft{Code: code, Settings: link.Settings{URL: "https://a.com/"}}, "")
			f.wantRefusal(err, "code_taken")
			var left int
			must(0, must(f.shard(f.ctx, job.GroupID)).Get(f.ctx, &left,
				"SELECT (SELECT COUNT(*) FROM $.job_chunks WHERE job_id = ?) + (SELECT COUNT(*) FROM $.job_outcomes WHERE job_id = ?)", job.ID, job.ID))
			if _, err := f.group(f.ctx, f.actor, job.GroupID); (err == nil) != groupStays || left != 0 {
				t.Errorf("after deleting %s: %d chunks are left, and its group gives %v", code, left, err)
			}
		}
		remove(create("alone", ""), "alone", false)

		first := create("first", "")
		second := create("second", fmt.Sprint("&group=", first.GroupID))
		f.finish(f.fix(scopeOf(first), "/x", "/y"))
		remove(first, "first", true)
		f.wantPaths("second", "/x")
		if fixes := must(f.Fixes(f.ctx, f.actor, Scope{ID: first.GroupID}, "", 0)).Items; len(fixes) != 0 {
			t.Errorf("its fixes remain: %+v", fixes)
		}
		remove(second, "second", true) // the group was not made for this one

		job := create("joined", "")
		f.newLink("binned", "https://a.com/x", job.GroupID)
		f.change(link.Ref{Code: "binned"}, link.Delete)
		remove(job, "joined", true)

		job = create("left", "")
		f.newLink("purged", "https://a.com/x", job.GroupID)
		f.change(link.Ref{Code: "purged"}, link.Delete)
		f.change(link.Ref{Code: "purged"}, link.Purge)
		remove(job, "left", false)

		job = create("old", "") // as format 1 stored it
		must(must(f.shard(f.ctx, job.GroupID)).Exec(f.ctx, `UPDATE $.jobs SET spec = REPLACE(spec, ',"own_group":true', ''), created_at = created_at - 1 WHERE id = ?`, job.ID))
		if must(f.reload(f.ctx, job)).Spec.OwnGroup {
			t.Fatal("the campaign still records its group")
		}
		remove(job, "old", false)

		_, err := f.Delete(f.ctx, f.actor, must(f.create("url\nhttps://a.com/\n", "")).ID)
		f.wantRefusal(err, "still_running")
	})
}
