package browser

import (
	"errors"
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// finishedJob uploads a file to "campaigns" or "imports", and returns the job's id.
func finishedJob(t testing.TB, api *rig.Client, collection, file string, fields map[string]string) string {
	id := api.Upload("/api/v1/"+collection, "spring.csv", []byte(file), fields).Want(202).Text("id")
	rig.Eventually(t, func() error {
		if job := api.Get("/api/v1/" + collection + "/" + id); job.Text("state") != "done" {
			return errors.New(job.String())
		}
		return nil
	})
	return id
}

func TestACampaignsPageShowsBadRowsAndDeadLinks(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	id := finishedJob(t, api, "campaigns", "name,url,code\nAnn,example.com/春节/98,ann\nBob,example.com/98,bob\nCy,ftp://example.com/a/very/long/path/that/would/run/off/the/screen/of/a/phone,\nDi,,\n",
		map[string]string{"code_column": "code"})
	api.Patch(rig.LinkPath("bob"), rig.JSON{"disabled": true}).Want(200)
	page := "/-/campaigns/" + id

	b.resize(375, 800)
	b.speak("zh-CN")
	b.open(page)
	b.click("#tab-unclicked")
	b.see("#unclicked", "链接已停用")
	b.click("#tab-failed")
	b.see("#failed", "第 4 行", "ftp://example.com/a/very", "第 5 行")
	b.wait("[...document.querySelectorAll('#failed .wrong')].every(e => /\\p{Script=Han}/u.test(e.innerText) && e.getBoundingClientRect().right <= innerWidth)")
	b.wait("document.documentElement.scrollWidth <= innerWidth")

	b.resize(1440, 900)
	b.speak("en-GB")
	b.open(page)
	b.follow("#fix")
	for _, change := range [][2]string{{"98", "88"}, {"88", "77"}} {
		b.fill("[name=find]", change[0])
		b.fill("[name=replace]", change[1])
		b.click("#try")
		b.see("#preview", "2 links would change", "example.com/春节/")
		b.follow("#apply")
		b.wait("!document.querySelector('[data-poll]')")
	}
	b.expectRefusal(http.StatusConflict)
	b.click("#rewrites li:last-child button")
	b.click("#confirm [value=yes]")
	b.wait("document.getElementById('toasts').textContent.includes('undo that first')")

	api.Patch(rig.LinkPath("bob"), rig.JSON{"url": "https://example.com/mine"}).Want(200)
	b.click("#rewrites li:first-child button")
	b.follow("#confirm [value=yes]")
	b.see("#rewrites li:first-child", "Partly undone", "1 of 2 links restored", "Undo")

	b.open(page)
	b.click("#job .menu summary")
	b.click("#delete")
	b.follow("#confirm [value=yes]")
	b.see("main", "No campaigns yet")
	api.Get(rig.LinkPath("ann")).WantProblem(404)
}

func TestATrialRunIsConfirmedAndImportedForReal(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	b.open("/-/imports/new")
	b.attach("dub.csv", "Short link,Destination URL,Clicks\nhttps://dub.sh/old,https://example.com/old,3\n")
	b.see("#upload", "open to everybody", "Import them even if")
	b.follow("[name=dry_run]")
	b.see("#all", "Row 2", "Would be imported")

	b.expectRefusal(http.StatusUnprocessableEntity)
	b.click("#run")
	b.see("#trial .refusal", "Tick the box")
	in.Open(t, "old").Want(http.StatusNotFound)
	b.click("[name=allow_unprotected]")
	b.follow("#run")
	b.see("#all", "Imported")
	in.Open(t, "old").WantRedirect("https://example.com/old")
}

func TestAnImportSaysThatLinksUnderAFolderAreMadeTwice(t *testing.T) {
	b := setUp(t, rig.Start(t, rig.Single))
	b.open("/-/imports/new")
	b.attach("shlink.csv", "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n"+
		",,s/one,https://s.co/s/one,https://example.com/1,,,0\n,,s/two,https://s.co/s/two,https://example.com/2,,,0\n")
	b.see("#upload", "Import them even if")
	b.follow("[name=dry_run]")
	b.see("#base-path", "folder s/", "with it, and without")
	b.look("import-base-path")
}

func TestGoOnIsNotOfferedWhenItWouldBeRefused(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "2"))
	b, api := setUp(t, in), in.API(t)
	group := api.NewGroup()
	in.Creators[0].Stop(t) // so that the campaign cannot end before it is cancelled
	id := api.Upload("/api/v1/campaigns", "spring.csv", []byte("url\nexample.com/\n"), map[string]string{"group": group}).Want(202).Text("id")
	b.open("/-/campaigns/" + id)
	b.follow("#stop")
	b.see("#stopped", "It was cancelled", "Go on")
	in.Creators[0].Start(t)
	api.Post("/api/v1/campaigns/"+id+"/erase", nil).Want(200)
	b.open("/-/campaigns/" + id)
	b.see("#stopped", "cannot go on")
	b.count("#resume", 0)
}
