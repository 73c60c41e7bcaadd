package e2e

import (
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestImportKeepsEveryCodeAndNeverOverwrites(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, host, code := in.API(t), rig.Unique("go")+".example.org", rig.Unique("b")
		taken := api.CreateLink(rig.JSON{"url": "https://example.com/mine"})
		file := "Link,Custom Link,Date created,Title,Destination URL,Engagements,Status\n" +
			fmt.Sprintf("https://bit.ly/%s,\"%s/sale, %[2]s/Sale\",2020-10-26T17:20:40+0000,Sale,https://example.com/s,1204,active\n", code, host) +
			"https://bit.ly/" + taken.Code + ",,,,https://example.com/theirs,1,active\n" +
			host + "/sale,,,,https://example.com/other,0,active\n" +
			host + "/api,,,,https://example.com/reserved,0,active\n"

		// The real run after the dry one shows that the dry one made nothing.
		for _, dryRun := range []string{"true", "false"} {
			job := startSheetJob(api, importsPath, file, map[string]string{"dry_run": dryRun}).wait(t, 1, 3)
			reasons := sheetColumn(t, job.sheet(t, "failed=true"), "error")
			if job.Conflicts != 2 || !slices.Equal(job.NewDomains, []string{host}) || !strings.Contains(reasons[0], "example.com/mine") ||
				!strings.Contains(reasons[1], "earlier row") || !strings.Contains(reasons[2], "reserved") {
				t.Fatalf("dry_run=%s: %+v, errors %q", dryRun, *job, reasons)
			}
		}
		got := api.Get(rig.LinkPath(code)).Want(200).JSON()
		sheetWant(t, []string{fmt.Sprint(got["title"], " ", got["clicks"], " ", got["created_at"])}, "Sale 1204 2020-10-26T17:20:40Z")
		in.Open(t, "sale", rig.Host(host)).WantRedirect("https://example.com/s")
		in.Open(t, "Sale", rig.Host(host)).WantRedirect("https://example.com/s")
		in.Open(t, taken.Code).WantRedirect("https://example.com/mine")

		if again := startSheetJob(api, importsPath, file, nil).wait(t, 0, 3); again.Existing != 1 {
			t.Errorf("a second import gave %+v", *again)
		}
	})
}

func TestDryRunNoticesACodeRepeatedFarApart(t *testing.T) {
	prefix, file := rig.Unique("far"), "keyword,url\n"
	for i := range 1500 {
		file += fmt.Sprintf("%s%d,https://example.com/%d\n", prefix, i%1499, i)
	}
	for _, dryRun := range []string{"true", "false"} {
		startSheetJob(rig.Shared(t, rig.Single).API(t), importsPath, file, map[string]string{"dry_run": dryRun}).wait(t, 1499, 1)
	}
}

func TestImportLimitsCountAliasesAndDomains(t *testing.T) {
	const header, twenty = "aliases,url\n", "a b c d e f g h i j k l m n o p q r s t"
	api, dryRun := rig.Start(t, rig.Single).API(t), map[string]string{"dry_run": "true"}
	tooMany := header + strings.Repeat(twenty+",https://a.com\n", 500_000) + "u,https://a.com\n"
	refusal := api.Upload(importsPath, "list.csv", []byte(tooMany), dryRun).WantProblem(413, "10000000 short links")
	sheetWant(t, []string{refusal.Code}, "too_many_links")

	hosts := header
	for i := range 101 {
		hosts += fmt.Sprintf("go%d.example.org/a,https://a.com\n", i)
	}
	api.Upload(importsPath, "list.csv", []byte(hosts), nil).WantProblem(422, "100 domains")
	for path, want := range map[string]int{importsPath: 0, "/api/v1/domains": 1} {
		if got := rig.List[rig.JSON](api, path); len(got) != want {
			t.Errorf("%s holds %v", path, got)
		}
	}

	job := startSheetJob(api, importsPath, header+twenty+",https://a.com\n"+twenty+" u,https://a.com\n", dryRun).wait(t, 1, 1)
	sheetWant(t, sheetColumn(t, job.sheet(t, "failed=true"), "error"), `row 3, column "aliases", value "`+twenty+` u": a row can have at most 20 short links`)
}

func TestExportImportsBackWhole(t *testing.T) {
	from, to := rig.Shared(t, rig.Cluster), rig.Start(t, rig.Single)
	api, tag := from.API(t), rig.Unique("moving")
	host, group := api.NewDomain(), api.Post("/api/v1/groups", rig.JSON{"name": tag}).Want(201).Text("id")
	plain := api.CreateLink(rig.JSON{"url": "https://example.com/?a=1,2", "tags": []string{tag}, "title": "=SUM(A1)", "max_clicks": 1})
	api.CreateLink(rig.JSON{
		"url": "https://example.com/full", "code": "-春节", "domain": host, "group": group, "title": "'quoted", "tags": []string{tag, "a|b, c"},
		"password": "open sesame", "forward_query": true, "redirect_status": 307, "fallback_url": "https://example.com/over",
		"starts_at": "2020-01-01T00:00:00Z", "expires_at": "2099-01-01T08:00:00.123+08:00",
		"rules":    []rig.JSON{{"when": rig.JSON{"os": []string{"ios"}}, "url": "https://example.com/ios"}},
		"variants": []rig.JSON{{"url": "https://example.com/a", "weight": 3}},
	})
	from.Open(t, plain.Code).Want(302)
	api.WaitClicks(plain.Code, 1, 0)
	dated := rig.Unique("dated")
	startSheetJob(api, importsPath, "code,url,tags,created_at\n"+dated+",https://example.com/d,"+tag+",2025-01-01T08:00:00+08:00\n", nil).wait(t, 1, 0)

	file := filepath.Join(t.TempDir(), "links.csv")
	from.Run(t, "export", "--tag", tag, "-o", file).WantSuccess()
	to.Run(t, "import", file).WantSuccess()

	links := func(in *rig.Installation) []rig.JSON {
		all := rig.List[rig.JSON](in.API(t), "/api/v1/links?tag="+tag)
		for _, l := range all {
			for _, local := range []string{"id", "group", "short_url", "updated_at", "created_by", "first_click", "last_click"} {
				delete(l, local)
			}
		}
		slices.SortFunc(all, func(a, b rig.JSON) int { return strings.Compare(fmt.Sprint(a["url"]), fmt.Sprint(b["url"])) })
		return all
	}
	if got, want := links(to), links(from); len(got) != 3 || !reflect.DeepEqual(got, want) {
		t.Fatalf("imported %v\nexported %v", got, want)
	}
	sheetWant(t, []string{to.API(t).Get(rig.LinkPath(dated)).Text("created_at")}, "2025-01-01T00:00:00Z")
	sheetWant(t, sheetColumn(t, sheetCells(t, to.API(t).Get("/api/v1/export?q=full").Want(200).Body), "group_name"), tag)
	to.Open(t, plain.Code).Want(410)
	to.Open(t, url.PathEscape("-春节"), rig.Host(host)).Want(200)
	to.Node(0).Submit(t, url.PathEscape("-春节"), url.Values{"password": {"open sesame"}}, rig.Host(host)).Want(303)
}

func TestExportHoldsOnlyWhatTheSearchFinds(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, word := in.API(t), rig.Unique("needle")
		group := api.NewGroup()
		api.CreateLinks(group, 3)
		match := api.CreateLink(rig.JSON{"url": "https://example.com/" + word, "group": group})
		deleted := api.CreateLink(rig.JSON{"url": "https://example.com/" + word})
		api.Delete(rig.LinkPath(deleted.Code)).Want(204)
		export := func(query string) []string {
			return sheetCodes(t, sheetCells(t, api.Get("/api/v1/export?"+query).Want(200).Body))
		}

		sheetWant(t, export("q="+word), match.Code)
		if all := export("group=" + group); len(all) != 4 {
			t.Errorf("the group's export holds %q", all)
		}
	})
}
