package campaigns

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

func (f *fixture) createNamed(file, fields string, links ...string) (campaign.Job, error) {
	up := f.upload(file, fields)
	defer up.Close()
	for _, named := range links {
		up.AddField("link", named)
	}
	return f.Create(f.ctx, f.actor, up, "")
}

func TestARowGetsAllOfItsLinksOrNone(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.newLink("taken", "https://a.com/", 0)
		job := f.finish(f.createNamed("url,more,short_code\na.com/1,a.com/m1,taken\na.com/2,ftp://a.com/m2,vip\na.com/3,a.com/m3,vip\n",
			"bare_code=true", "offer={url}", "more={more}"))
		_, columns := f.sheet(job, RowQuery{})
		f.want(columns["code_offer"], "", "", "vip")
		if reasons := columns["error"]; !strings.Contains(reasons[0], `column "short_code"`) || !strings.Contains(reasons[1], `column "more"`) {
			t.Errorf("the errors are %q", reasons)
		}
		db := must(f.shard(f.ctx, job.GroupID))
		links := must(linkdb.Scan(f.ctx, db, job.GroupID, linkdb.Filter{}, 0, 100))
		if len(links) != 2 || job.Done != 1 || job.Failed != 2 {
			t.Fatalf("%+v made %d links", job.Progress, len(links))
		}
		for i, l := range links {
			want := link.Recipient{JobID: job.ID, Position: campaign.Position(0, 3), Link: i}
			if got := must(campaigndb.RecipientOf(f.ctx, db, job.GroupID, l.ID)); got != want {
				t.Errorf("%s is for %+v, want %+v", l.URL, got, want)
			}
		}
	})
}

func TestAResumedSendIsWholeAcrossChunks(t *testing.T) {
	const rows = 1200
	f, file := onSQLite(t), "phone\n"
	for i := range rows {
		file += fmt.Sprintln(13800138000 + i)
	}
	job := must(f.createNamed(file+"+86 138 0013 8000\n", `unique=phone&bare_code=true&variants=[{"url":"a.com/A","weight":3},{"url":"a.com/B","weight":1}]`,
		"offer=", "stop=a.com/stop/{phone}"))
	must(f.Cancel(f.ctx, f.actor, job.Kind, job.ID))
	job = f.finish(f.Resume(f.ctx, f.actor, job.Kind, job.ID))
	_, columns := f.sheet(job, RowQuery{})
	if a := strings.Count(strings.Join(columns["variant"], ""), "A"); job.Spec.Chunks != 3 || job.Done != rows || a < 899 || a > 901 {
		t.Fatalf("%+v in %d chunks, with %d rows in A", job.Progress, job.Spec.Chunks, a)
	}
	f.want(columns["error"][rows:], `row 1202, column "phone", value "+86 138 0013 8000": repeats row 2`)
	for i := 0; i < rows; i += 53 {
		f.wantPaths(columns["code_offer"][i], "/"+columns["variant"][i], columns["code_stop"][i], "/stop/"+columns["phone"][i])
	}
}
