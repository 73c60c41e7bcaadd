package browser

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// In a cluster the console is on another host than the short links.
func TestFirstRunToCampaignReport(t *testing.T) {
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		t.Run(string(mode), func(t *testing.T) {
			in := rig.Start(t, mode, rig.Copies(1), rig.Env("HOPLINE_ADMIN_KEY="))
			b := setUp(t, in)
			b.see("main", "Make your first short link")
			shortenOpenAndSeeTheClick(b, in)
			uploadDownloadFixAndReport(b, in)

			b.open("/")
			b.follow("nav a[href='/-/admin']")
			b.count("#processes tbody tr", len(in.Processes))
			b.see("#processes", "creator", "redirect", "analytics", "console")
		})
	}
}

func shortenOpenAndSeeTheClick(b *tab, in *rig.Installation) {
	b.fill("#shorten [name=url]", "example.com/menu?table=7")
	run(b, chromedp.KeyEvent(kb.Enter))
	code := path.Base(b.text("#made a"))
	b.click("#made .copy")
	b.toast("Copied")
	b.click("#made [data-show]")
	if image := b.download("#remote [value=png]"); !strings.HasPrefix(image, "\x89PNG") {
		b.t.Errorf("the QR code starts with %.8q", image)
	}
	b.click("#remote [data-close]")

	b.follow(".links .strong")
	b.count(".connected", 1)
	in.Open(b.t, code, func(r *http.Request) { r.Header.Set("Referer", "https://news.example.org/today") }).
		WantRedirect("https://example.com/menu?table=7")
	b.see("#feed", "/"+code, "news.example.org")

	b.choose("[name=range]", "7d")
	b.wait("location.search.includes('range=7d') && location.search.includes('tz=Asia%%2FShanghai')")
	b.see("#figure-0 b", "1")
	b.see("#list-referrers", "example.org", "100%")
	b.wait("(document.querySelector('.plot').focus(), true)")
	b.see(".marker", "Clicks")
	if report := b.download("#download a"); !strings.Contains(report, "news.example.org") {
		b.t.Errorf("the report lacks the referrer:\n%s", report)
	}
}

func uploadDownloadFixAndReport(b *tab, in *rig.Installation) {
	sheet := "phone,landing,profile\n"
	for i := range 4 {
		sheet += fmt.Sprintf("0770090000%d,https://example.com/offre?u=%[1]d,https://example.net/people/%[1]d\n", i)
	}
	b.follow("nav a[href='/-/campaigns']")
	b.follow("#new")
	b.attach("spring.csv", sheet+"07700900009,,\n")
	b.see("#preview", "Choose one")
	b.choose("#url_column", "B")
	b.see("#preview", "Will lead to", "landing · The cell is empty")
	b.follow("#start")
	b.see("#job", "Done", "Links made")

	rows := readSheet(b, "#sheet-csv")
	code := func(row int) string { return path.Base(rows[row][3]) }
	in.Open(b.t, code(1)).WantRedirect("https://example.com/offre?u=0")

	campaign := evaluate[string](b, "location.pathname")
	b.follow("#fix")
	b.fill("[name=find]", "offre")
	b.fill("[name=replace]", "offer")
	b.click("#try")
	b.see("#preview", "4 links would change")
	b.follow("#apply")
	b.see("#rewrites", "Done", "4 links updated")
	waitForRedirect(b, in, code(2), "https://example.com/offer?u=1")
	b.click("#rewrites button")
	b.follow("#confirm [value=yes]")
	b.see("#rewrites", "Undone")
	waitForRedirect(b, in, code(2), "https://example.com/offre?u=1")

	in.WaitForClicks(b.t)
	b.open(campaign)
	b.see("#reach", "50%", "2 of 4 recipients clicked")
	b.see("#clicked", "07700900000", "07700900001")
	b.click("#tab-unclicked")
	b.see("#unclicked", "07700900002", "07700900003")
	if silent := readSheet(b, "#unclicked footer a"); len(silent) != 3 || silent[1][0] != "07700900002" {
		b.t.Errorf("those who did not click are %q", silent)
	}
	if report := readSheet(b, "#report"); report[1][5] != "1" || report[3][5] != "0" {
		b.t.Errorf("the report is %q", report)
	}
}

func waitForRedirect(b *tab, in *rig.Installation, code, url string) {
	b.t.Helper()
	rig.Eventually(b.t, func() error { return in.Node(0).CheckRedirect(code, url) })
}

func readSheet(b *tab, selector string) [][]string {
	b.t.Helper()
	b.settle()
	return parseSheet(b, b.download(selector))
}

func parseSheet(b *tab, file string) [][]string {
	b.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file, "\ufeff"))).ReadAll()
	b.must(err)
	return rows
}

func TestImportWithATrialRun(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	for _, button := range []string{"[name=dry_run]", "#start"} {
		in.Open(t, "old").Want(http.StatusNotFound)
		b.open("/-/imports/new")
		b.attach("yourls.csv", "keyword,url,title,clicks\nold,https://example.com/old,Old link,41\n")
		b.see("#preview", "keyword", "https://example.com/old")
		b.see("[name=group]", "As in the file") // an import makes no group of its own
		b.follow(button)
		b.see("#job", "Done")
	}
	b.open("/-/links")
	b.see("[data-code=old]", "Old link", "41")
}

func TestDemoLetsAnyoneInAndLeavesTheDataFolderAlone(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--demo"))
	b := newTab(t, in.BaseURL)
	b.open("/")
	b.see(".demo", "This is a demo")
	b.open("/-/analytics")
	b.wait("JSON.parse(document.querySelector('.plot').dataset.points).filter(point => point[1] != '0').length >= 29")
	b.see("#list-countries", "China")
	in.Open(t, "docs").WantRedirect("https://docs.example.com/start")
	if files, _ := os.ReadDir(in.Processes[0].DataDir); len(files) > 0 {
		t.Errorf("the demo wrote %v to --data", files)
	}
}
