package campaigns

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
)

const (
	shlinkHeader = "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n"
	dubHeader    = "Short link,Destination URL,Clicks,Created at\n"
	confirmed    = "allow_unprotected=true"
)

func TestShlinksCodesWorkWithTheirBasePathAndWithout(t *testing.T) {
	for _, base := range []string{"", "s/", "apps/%E7%9F%AD/"} {
		f := onSQLite(t)
		row := func(code string) string {
			return fmt.Sprintf("2025-01-01T08:00:00+08:00,,%s,https://s.co/%[1]s,https://a.com/x,,,3\n", base+code)
		}
		job := f.finish(f.bring(shlinkHeader+row("two/parts")+row("%E6%98%A5%E8%8A%82")+row("abc"), confirmed))
		_, columns := f.sheet(job, RowQuery{})
		f.want(columns["outcome"], "made", "made", "made")
		f.wantPaths("two/parts", "/x", strings.Replace(base, "%E7%9F%AD", "短", 1)+"two/parts", "/x")
		if l, err := f.link("春节"); err != nil || !l.ForwardQuery {
			t.Errorf("under %q: %+v, %v", base, l, err)
		}
	}
}

func TestALimitSetAfterAnImportCountsItsVisitsUnderEveryName(t *testing.T) {
	f := onSQLite(t)
	f.finish(f.bring(shlinkHeader+",,s/abc,https://s.co/s/abc,https://a.com/x,,,3\n", confirmed))
	var clicks int64
	for _, code := range []string{"s/abc", "abc"} {
		l := must(f.cfg.Creator.UpdateLink(f.ctx, link.Ref{Code: code}, link.Patch{Fields: []string{"max_clicks"}, Settings: link.Settings{MaxClicks: 3}}))
		if clicks += l.Clicks; l.Uses != 3 {
			t.Errorf("%s has spent %d of its 3 uses", code, l.Uses)
		}
	}
	if clicks != 3 {
		t.Errorf("the two links have %d clicks", clicks)
	}
}

func TestAFolderThatIsNotShlinksBasePathStaysInTheCode(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.bring(shlinkHeader+",,a/one,https://s.co/s/a/one,https://a.com/x,,,0\n", confirmed))
	_, columns := f.sheet(job, RowQuery{})
	f.want(append(columns["outcome"], job.Spec.BasePath), "made", "")
	f.wantPaths("a/one", "/x", "s/a/one", "/x")
}

func TestADryRunForeseesTakenExternalIDs(t *testing.T) {
	f := onSQLite(t)
	f.finish(f.bring("code,url,externalId\nold,https://a.com/x,1\n", ""))
	dry := f.finish(f.bring("code,aliases,url,External ID\nold,,https://a.com/x,1\na,,https://a.com/x,1\nb,b2,https://a.com/x,2\nc,,https://a.com/x,2\n", "dry_run=true"))
	job := f.finish(f.ImportForReal(f.ctx, f.actor, dry.ID, false, ""))
	_, columns := f.sheet(job, RowQuery{})
	f.want(columns["outcome"], "already_here", "failed", "made", "failed")
	if job.Progress != dry.Progress {
		t.Errorf("the dry run gave %+v, and the import %+v", dry.Progress, job.Progress)
	}
}

func TestDubsOwnHostsAreNotAdded(t *testing.T) {
	f, file := onSQLite(t), dubHeader
	for i, host := range strings.Fields("dub.sh git.new chatg.pt spti.fi cal.link amzn.id ggl.link fig.page") {
		file += fmt.Sprintf("https://%s/c%d,https://a.com/x,0,\n", host, i)
	}
	if job := f.finish(f.bring(file, confirmed)); job.Done != 8 || len(job.Spec.NewDomains) != 0 {
		t.Errorf("the import is %+v", job)
	}
	f.wantPaths("c1", "/x", "c7", "/x")
}

func TestAFileThatMayLeaveLinksOpenMakesNothingUntilConfirmed(t *testing.T) {
	for id, file := range map[string]string{
		"may_be_unprotected":        dubHeader + "https://dub.sh/a,https://a.com/x,0,\n",
		"may_be_unprotected:shlink": shlinkHeader + ",,a,https://s.co/a,https://a.com/x,,,0\n",
		"may_be_unprotected:column": "code,url,Max visits\na,https://a.com/x,1\n",
	} {
		f := onSQLite(t)
		_, err := f.bring(file, "")
		f.wantRefusal(err, id)
		dry := f.finish(f.bring(file, "dry_run=true"))
		_, err = f.ImportForReal(f.ctx, f.actor, dry.ID, false, "")
		f.wantRefusal(err, id)
		_, err = f.link("a")
		f.wantRefusal(err, "link_not_found")
		f.finish(f.ImportForReal(f.ctx, f.actor, dry.ID, true, ""))
		f.wantPaths("a", "/x")
	}
}

func TestADryRunGivesEveryRowAnOutcomeAndCanBeImported(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.newLink("same", "https://a.com/x", 0)
		f.newLink("taken", "https://a.com/mine", 0)
		dry := f.finish(f.bring("code,aliases,url,password\nnew,,https://a.com/x,sesame\nsame,,https://a.com/x,\nmain,ok taken,https://a.com/x,\ntaken,,https://a.com/x,\n", "dry_run=true"))
		const conflict = `conflict: the code "taken" is taken on go.example: it leads to https://a.com/mine`
		name, columns := f.sheet(dry, RowQuery{})
		f.want(append(columns["outcome"], name), "would_be_made", "already_here", "would_be_partly_made", "failed", "list-dry-run-report.csv")
		f.want(columns["error"], "", "",
			`row 4, column "aliases", value "taken": `+conflict+"; the row's main link go.example/main would be made", `row 5, column "code", value "taken": `+conflict)
		f.want(columns["password"], "hidden", "", "", "")

		job := f.finish(f.ImportForReal(f.ctx, f.actor, dry.ID, false, "once"))
		_, columns = f.sheet(job, RowQuery{})
		f.want(columns["outcome"], "made", "already_here", "partly_made", "failed")
		if job.Progress != dry.Progress || !strings.HasSuffix(columns["error"][2], "go.example/main was made") {
			t.Errorf("the dry run gave %+v, and the import %+v with %q", dry.Progress, job.Progress, columns["error"])
		}
		f.wantPaths("main", "/x", "ok", "/x", "taken", "/mine")
		f.wantPassword("new", "sesame")
		if again := must(f.ImportForReal(f.ctx, f.actor, dry.ID, false, "once")); again.ID != job.ID {
			t.Errorf("a repeat started import %d", again.ID)
		}
		_, err := f.ImportForReal(f.ctx, f.actor, job.ID, false, "")
		f.wantRefusal(err, "not_a_dry_run")
	})
}

func (f *fixture) wantPassword(code, plain string) {
	f.t.Helper()
	if !must(password.Verify(f.ctx, must(f.link(code)).PasswordHash, plain)) {
		f.t.Errorf("the password of %s is not %q", code, plain)
	}
}

func TestPlainPasswordsAreNeverStored(t *testing.T) {
	f := onSQLite(t)
	file := "code,url,password\na,https://a.com/,sesame\nb,nonsense,sesame two\nc,https://a.com/,$sesame$$\nd,https://a.com/," + strings.Repeat("sesame", link.MaxPassword) + "\n"
	job := must(f.bring(file, ""))
	must(f.Cancel(f.ctx, f.actor, job.Kind, job.ID))
	whileStopped := f.stored(job)
	_, columns := f.sheet(job, RowQuery{})
	f.want(columns["outcome"], "not_reached", "not_reached", "not_reached", "not_reached")

	job = f.finish(f.Resume(f.ctx, f.actor, job.Kind, job.ID))
	if text := whileStopped + f.stored(job); strings.Contains(text, "sesame") || !strings.Contains(text, "longer than the limit") || job.Done != 1 {
		t.Errorf("%d links; the database held %s", job.Done, text)
	}
	f.wantPassword("a", "sesame")

	var many strings.Builder
	for i := range maxPlainPasswords + 1 {
		fmt.Fprintf(&many, "c%d,https://a.com/,word%[1]d\n", i)
	}
	_, err := f.bring("code,url,password\n"+many.String(), "")
	f.wantRefusal(err, "too_many_passwords", "5000")
}

func TestABlockedLinkStaysBlockedThroughAnExport(t *testing.T) {
	from, to := onSQLite(t), onSQLite(t)
	must(from.cfg.Links.Create(from.ctx, from.actor, link.Draft{Code: "bad", Settings: link.Settings{URL: "https://a.com/", FallbackURL: "https://a.com/also-bad"}}, ""))
	from.change(link.Ref{Code: "bad"}, link.Block)
	file := must(from.Export(from.ctx, from.actor, links.Filter{}, ""))
	defer file.Close()
	if job := to.finish(to.bring(string(must(io.ReadAll(file))), "")); job.State != campaign.Done || job.Done != 1 {
		t.Fatalf("the import is %+v", job)
	}
	if l := must(to.link("bad")); !l.Blocked || l.Disabled {
		t.Errorf("the imported link is %+v", l)
	}
}
