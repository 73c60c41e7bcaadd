package campaigns

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const byPhone = "template=https://a.com/x?u={phone}"

// everything returns all the text that the database holds of a campaign's rows and links.
func (f *fixture) everything(job campaign.Job) string {
	var texts []string
	must(0, must(f.shard(f.ctx, job.GroupID)).Select(f.ctx, &texts, `SELECT CONCAT(url, ' ', title, ' ', extra, ' ', search) FROM $.links WHERE group_id = ?
		UNION ALL SELECT settings FROM $.link_history WHERE group_id = ? UNION ALL SELECT tag FROM $.link_tags WHERE group_id = ?
		UNION ALL SELECT spec FROM $.jobs WHERE group_id = ?`, job.GroupID, job.GroupID, job.GroupID, job.GroupID))
	return strings.ToLower(f.stored(job) + strings.Join(texts, "\n"))
}

func (f *fixture) wantHeld(job campaign.Job, stays []string, goes ...string) {
	f.t.Helper()
	held := f.everything(job)
	for _, text := range slices.Concat(stays, goes) {
		if strings.Contains(held, text) != slices.Contains(stays, text) {
			f.t.Errorf("%q should be held: %v, in\n%s", text, slices.Contains(stays, text), held)
		}
	}
}

func (f *fixture) found(contact string) (places []string) {
	for _, row := range must(f.FindPerson(f.ctx, f.actor, contact)) {
		places = append(places, fmt.Sprint(row.Campaign.Name, " ", row.Number))
	}
	return places
}

func (f *fixture) startErasing(contact string, want int) []campaign.Job {
	f.t.Helper()
	rows, started, err := f.ErasePerson(f.ctx, f.actor, contact)
	if err != nil || rows != want {
		f.t.Fatalf("erasing %d rows (%v), want %d", rows, err, want)
	}
	return started
}

func (f *fixture) finishAll(jobs []campaign.Job) {
	for _, job := range jobs {
		f.finish(job, nil)
	}
}

func TestAnErasureKeepsOnlyWhatWasChosen(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.finish(f.create("code,nick,phone,city,level,mail\nann,小安,13800138000,Leeds,goldcard,ann@example.com\n", withCodes+"&title_column=nick&tags_column=level&"+url.Values{
			"link":         {"main=https://a.com/x?u={phone}&c={city}"},
			"fallback_url": {"https://a.com/late/{mail}"}, "rules": {`[{"when":{"os":["ios"]},"url":"https://a.com/app?n={nick}"}]`},
		}.Encode()))
		f.finish(f.fix(scopeOf(job), "x?u=13800138000", "y?u=13800138000"))

		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{Columns: []string{"City"}, Links: true}))
		f.wantHeld(job, []string{"leeds"}, "goldcard", "/x?u=138")
		f.wantPaths("ann", "/y?u=13800138000&c=Leeds")
		f.want(f.found("138 0013 8000"), "list 2")

		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{Columns: []string{"D"}}))
		f.wantHeld(job, []string{"leeds", "https://a.com/late/"}, "13800138000", "小安", "%e5%b0%8f", "example.com")
		f.wantPaths("ann", "/y?c=Leeds")
		f.want(f.found("13800138000"))

		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
		f.wantHeld(job, nil, "leeds")
		f.wantPaths("ann", "/y")

		_, err := f.Erase(f.ctx, f.actor, job.ID, Kept{Columns: []string{"town"}})
		f.wantRefusal(err, "unknown_column", "town")
	})
}

func TestAnErasureLeavesNothingInSQLitesFiles(t *testing.T) {
	cfg := storetest.SQLite(t)
	f := newFixture(t, storetest.Open(t, cfg))
	random := rand.New(rand.NewPCG(1, 2))
	file := "phone,title,tags\n13800138000,solo-title,solo-tag\n"
	for range 1200 {
		file += fmt.Sprintf("139%08d,nickname%x,hobby%x\n", random.IntN(1e8), random.Uint64(), random.Uint64())
	}
	job := f.finish(f.create(file, "title_column=title&tags_column=tags&"+byPhone))
	f.finish(f.fix(scopeOf(job), "/x", "/longer"))
	want := func(held bool, texts ...string) {
		t.Helper()
		var all []byte
		for _, name := range must(filepath.Glob(filepath.Join(cfg.Dir, "*.db*"))) {
			if !strings.HasSuffix(name, "-shm") {
				all = append(all, must(os.ReadFile(name))...)
			}
		}
		for _, text := range texts {
			if bytes.Contains(all, []byte(text)) != held {
				t.Errorf("the files should hold %q: %v", text, held)
			}
		}
	}
	want(true, "13800138000", "solo-title", "solo-tag")
	f.finishAll(f.startErasing("13800138000", 1))
	want(false, "13800138000", "solo-title", "solo-tag")
	want(true, "u=139", "nickname", "hobby")
	f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
	want(false, "u=139", "nickname", "hobby")
}

func TestErasingPeople(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		file := "name,phone,mail\n"
		for i := range 8 {
			file += fmt.Sprintf("person%d,1380013800%[1]d,p%[1]d@example.com\n", i)
		}
		first := f.finish(f.create(file, "name=first&message=Hi+{name}+{link}&"+byPhone))
		second := f.finish(f.create("tel,url\n+86 138-0013-8000,nonsense://\n", "name=second&url_column=url"))
		f.want(f.found("0086 13800138000"), "second 2", "first 2")
		f.want(f.found("P0@Example.com"), "first 2")

		download := must(f.PersonFile(f.ctx, f.actor, "13800138000", ""))
		defer download.Close()
		if held := string(must(io.ReadAll(download))); !strings.Contains(held, "Hi person0 https://go.example/") || !strings.Contains(held, "x?u=13800138000") || strings.Contains(held, "person1") {
			t.Errorf("the download is\n%s", held)
		}

		// All of these rewrite one chunk, side by side.
		started := f.startErasing("13800138000", 2)
		for i := 1; i < 7; i++ {
			started = append(started, f.startErasing(fmt.Sprintf("p%d@example.com", i), 1)...)
		}
		f.finishAll(started)
		_, columns := f.sheet(first, RowQuery{Report: true})
		f.want(columns["name"], append(make([]string, 7), "person7")...)
		f.want(columns["message"][:7], make([]string, 7)...)
		f.want(columns["link_state"][6:], "deleted", "active")
		f.wantHeld(first, []string{"13800138007"}, "13800138000", "13800138006", "p3@")
		f.wantHeld(second, nil, "8000", "nonsense")
		f.startErasing("13800138000", 0)

		for _, event := range must(accountdb.Events(f.ctx, f.cfg.Store.Control(), f.actor.WorkspaceID, 1<<62, 0, 100)) {
			if text := event.Subject + event.Detail; strings.Contains(text, "8000") || strings.Contains(text, "@") {
				t.Errorf("the audit log holds %+v", event)
			}
		}
	})
}

func TestAPersonInARunningCampaignIsErasedWhenItEnds(t *testing.T) {
	f := onSQLite(t)
	job := must(f.create("phone\n13800138000\n13800138001\n", byPhone))
	f.finishAll(f.startErasing("13800138000", 1))
	f.wantHeld(f.finish(job, nil), []string{"u=13800138001"}, "13800138000")
}

func TestANumberOfTwoCountriesNeedsItsCode(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("phone\n+44 7700 900123\n+91 77009 00123\n", byPhone))
	_, _, err := f.ErasePerson(f.ctx, f.actor, "07700 900123")
	f.wantRefusal(err, "invalid_contact:several_countries")
	f.finishAll(f.startErasing("+44 7700 900123", 1))
	f.wantHeld(job, []string{"+91 77009 00123"}, "+44 7700")
}

func TestANumberInEveryRowIsNoPersons(t *testing.T) {
	f := onSQLite(t)
	must(f.create("phone,hotline\n"+strings.Repeat("13800138000,4008123123\n", MaxPersonRows+1), byPhone))
	_, _, err := f.ErasePerson(f.ctx, f.actor, "400-812-3123")
	f.wantRefusal(err, "too_many_rows:person")
}

func TestCampaignsAreErasedByAge(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.finish(f.create("phone\n13800138000\n", byPhone))
		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{Links: true}))
		db := must(f.shard(f.ctx, job.GroupID))
		sweepAfter := func(days, want int) {
			t.Helper()
			for range 2 { // as two consoles would
				must(0, f.sweep(f.ctx, time.Now().Add(time.Duration(days)*24*time.Hour), map[int64]int64{}))
			}
			started := must(campaigndb.Busy(f.ctx, db, job.WorkspaceID))
			if len(started) != want {
				t.Fatalf("after %d days the erasures are %+v", days, started)
			}
			f.finishAll(started)
		}
		sweepAfter(link.MaxEraseAfterDays, 0)
		must(f.cfg.Store.Control().Exec(f.ctx, "UPDATE $.workspaces SET erase_after_days = 30"))
		sweepAfter(29, 0)
		f.wantHeld(job, []string{"13800138000"})
		sweepAfter(30, 1)
		f.wantHeld(job, nil, "13800138000")
		sweepAfter(31, 0)
	})
}
