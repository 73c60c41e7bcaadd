package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestCampaignReturnsTheSameSheet(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := rig.Unique("vip")
		job := startSheetJob(in.API(t), campaignsPath, "Spring list\n\n姓名;phone;id;URL;code\n"+
			"张三;+8613800138000;110101199003071234;https://example.com/c%2B%2B?x+42#faq;\n"+
			"=1+1;007;1.50;example.com/same;"+code+"\n\n"+
			"Cy;;;example.com/same;\nDi;;;not a link;\nEd;;;example.com/e;"+code+"\n",
			map[string]string{"utm_source": "sms", "code_column": "code"}).wait(t, 3, 2)

		for format, formula := range map[string]string{"csv": "'=1+1", "xlsx": "=1+1"} {
			rows := job.sheet(t, "format="+format)
			sheetWant(t, sheetColumn(t, rows, "Spring list"), "", "姓名", "张三", formula, "", "Cy", "Di", "Ed")
			rows = rows[2:]
			sheetWant(t, rows[0], "姓名", "phone", "id", "URL", "code", "short_url", "error")
			sheetWant(t, slices.Concat(rows[1][1:3], rows[2][1:3]), "+8613800138000", "110101199003071234", "007", "1.50")
			codes, reasons := sheetCodes(t, rows), sheetColumn(t, rows, "error")
			if codes[1] != code || codes[3] == code || codes[2]+codes[4]+codes[5] != "" ||
				!strings.Contains(reasons[4], "scheme") || !strings.Contains(reasons[5], "taken") {
				t.Fatalf("codes %q, errors %q", codes, reasons)
			}
			in.Open(t, codes[0]).WantRedirect("https://example.com/c%2B%2B?x+42&utm_source=sms#faq")
			in.Open(t, codes[1]).WantRedirect("https://example.com/same?utm_source=sms")
			in.Open(t, codes[3]).WantRedirect("https://example.com/same?utm_source=sms")
		}
	})
}

func TestCampaignWithByteOrderMarkUsesTheCodeColumn(t *testing.T) {
	in, code := rig.Shared(t, rig.Single), rig.Unique("bom")
	startSheetJob(in.API(t), campaignsPath, "\ufeffcode,url\n"+code+",https://example.com/bom\n", nil).wait(t, 1, 0)
	in.Open(t, code).WantRedirect("https://example.com/bom")
}

func TestRefusedFilesCreateNothing(t *testing.T) {
	api := rig.Start(t, rig.Single, rig.Flags("--max-file-rows", "2000", "--max-file-size", "1MiB")).API(t)
	rows := "name,url\n" + strings.Repeat("Ann,https://example.com/\n", 1500)
	upload := func(file string, fields map[string]string) *rig.Response {
		return api.Upload(campaignsPath, "list.csv", []byte(file), fields)
	}
	upload("", nil).WantProblem(422, "empty")
	upload("%PDF-1.7 and so on", nil).WantProblem(422, "PDF")
	upload("PK\x03\x04 cut short", nil).WantProblem(422, "damaged")
	upload(rows+"\"Bob,https://example.com/\n", nil).WantProblem(422, "row 1502", "quotation mark")
	upload(rows+rows, nil).WantProblem(413, "2000 rows")
	upload(rows+strings.Repeat("\n", 1<<20), nil).WantProblem(413, "1 MiB")
	upload(rows, map[string]string{"domain": "nobody.example"}).WantProblem(422, "domain")
	upload(rows, map[string]string{"utm_sorce": "sms"}).WantProblem(422, "utm_sorce")
	api.Post(campaignsPath, rig.JSON{"file": rows}).WantProblem(400, "multipart")
	api.As("").Upload(campaignsPath, "list.csv", []byte(rows), nil).WantProblem(401)

	ambiguous := "offer,unsubscribe\nhttps://example.com/o,https://example.com/u\n"
	upload(ambiguous, nil).WantProblem(422, "offer", "unsubscribe", "url_column")
	var preview struct {
		Problem struct{ Field string }
		Rows    []struct{ URL string }
	}
	api.Upload(campaignsPath+"/preview", "list.csv", []byte(ambiguous), nil).Want(200).Decode(&preview)
	sheetWant(t, []string{preview.Problem.Field}, "url_column")
	api.Upload(campaignsPath+"/preview", "list.csv", []byte(ambiguous), map[string]string{"url_column": "B"}).Want(200).Decode(&preview)
	sheetWant(t, []string{preview.Rows[0].URL}, "https://example.com/u")

	for path, want := range map[string]int{campaignsPath: 0, "/api/v1/links": 0, "/api/v1/groups": 1} {
		if got := rig.List[rig.JSON](api, path); len(got) != want {
			t.Errorf("%s holds %v", path, got)
		}
	}
}

func TestCampaignIsMadeOnceForOneKey(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		key, file := rig.Header("Idempotency-Key", rig.Unique("key")), "url\nexample.com/1\nexample.com/2\n"
		t.Run("at once", func(t *testing.T) {
			for i := range 4 {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					t.Parallel()
					api := in.Consoles[i%len(in.Consoles)].API(t)
					first, again := startSheetJob(api, campaignsPath, file, nil, key), startSheetJob(api, campaignsPath, file, nil, key)
					sheetWant(t, []string{again.ID, again.Group}, first.ID, first.Group)
				})
			}
		})
		api := in.API(t)
		job := startSheetJob(api, campaignsPath, file, nil, key).wait(t, 2, 0)
		if links := rig.List[rig.Link](api, "/api/v1/links?group="+job.Group); len(links) != 2 {
			t.Fatalf("the group has %d links", len(links))
		}
		api.Upload(campaignsPath, "list.csv", []byte(file+"example.com/3\n"), nil, key).WantProblem(422, "idempotency")
	})
}

func TestWhoClicked(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		job := startSheetJob(api, campaignsPath, "name,phone\nAnn,+8601\nBob,02\nCy,03\nDi,\n",
			map[string]string{"template": "https://example.com/o?u={phone}"}).wait(t, 3, 1)
		codes := sheetCodes(t, job.sheet(t, ""))
		start := time.Now().Truncate(time.Second)
		in.Open(t, codes[0]).WantRedirect("https://example.com/o?u=%2B8601")
		in.Open(t, codes[0]).Want(302)
		in.Open(t, codes[1], rig.UserAgent(rig.Preview)).Want(302)
		other := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": job.Group})
		in.Open(t, other.Code).Want(302)
		api.WaitClicks(codes[0], 2, 0)
		api.WaitClicks(codes[1], 0, 1)
		api.WaitClicks(other.Code, 1, 0)

		report := job.sheet(t, "report=true&tz=Asia/Shanghai")
		sheetWant(t, sheetColumn(t, report, "clicks"), "2", "0", "0", "")
		sheetWant(t, sheetColumn(t, report, "bot_clicks"), "0", "1", "0", "")
		first := sheetColumn(t, report, "first_click")
		if at, err := time.Parse(time.RFC3339, first[0]); err != nil || at.Before(start) || !strings.HasSuffix(first[0], "+08:00") || first[1] != "" {
			t.Errorf("first clicks %q, %v", first, err)
		}
		sheetWant(t, sheetColumn(t, job.sheet(t, "clicked=true"), "name"), "Ann")
		sheetWant(t, sheetColumn(t, job.sheet(t, "clicked=false&format=xlsx"), "name"), "Bob", "Cy")
		reach := api.Get(job.path + "/reach").Want(200).JSON()
		sheetWant(t, []string{fmt.Sprint(reach["clicked"], reach["clicks"], reach["recipients"], reach["click_rate"], reach["opted_out"])}, "1 2 3 0.3333 0")

		api.Post(job.path+"/erase", rig.JSON{"keep_links": true}).Want(200)
		report = job.sheet(t, "report=true")
		sheetWant(t, slices.Concat(sheetColumn(t, report, "name"), sheetColumn(t, report, "phone")), make([]string, 8)...)
		sheetWant(t, sheetColumn(t, report, "clicks"), "2", "0", "0", "")
		in.Open(t, codes[2]).WantRedirect("https://example.com/o?u=03")
	})
}

func TestRewriteAndUndo(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		urls := []string{"https://example.com/old/a%2Bb?u=1#x", "https://example.com/old?u=2", "https://example.com/new?u=3", "https://example.com/old?" + strings.Repeat("x", 8100)}
		job := startSheetJob(api, campaignsPath, "url\n"+strings.Join(urls, "\n"), nil).wait(t, 4, 0)
		codes, outside := sheetCodes(t, job.sheet(t, "")), api.CreateLink(rig.JSON{"url": urls[0]})
		api.Patch(rig.LinkPath(codes[2]), rig.JSON{"fallback_url": "https://example.com/old"}).Want(200)
		stored := func() (all []string) {
			for _, code := range codes {
				all = append(all, api.Link(code).URL)
			}
			return all
		}
		type answer struct {
			ID                         string
			Matched, Invalid, Restored int
			Samples                    []struct{ Before, After, Error string }
		}
		post := func(path string, body any, tweaks ...rig.Tweak) (a answer) {
			api.Post(path, body, tweaks...).Want(200).Decode(&a)
			return a
		}

		tooLong := rig.JSON{"find": "/old", "replace": "/" + strings.Repeat("n", 100)}
		api.Post(job.rewrites(), tooLong).WantProblem(422, "1 of the 4", codes[3], "8192")
		api.Post(job.rewrites(), rig.JSON{"find": "https://", "replace": "javascript://"}).WantProblem(422, "scheme")
		api.Post(job.rewrites(), rig.JSON{"find": "", "replace": "x"}).WantProblem(422, "find")
		api.Post(job.rewrites(), rig.JSON{"find": "/old"}).WantProblem(422, "replace")
		tooLong["dry_run"] = true
		if a := post(job.rewrites(), tooLong); a.Matched != 4 || a.Invalid != 1 || a.Samples[0].Error == "" || a.Samples[1].Before != urls[0] {
			t.Fatalf("the preview is %.100v", a)
		}
		sheetWant(t, stored(), urls...)

		key, request := rig.Header("Idempotency-Key", rig.Unique("key")), rig.JSON{"find": "/old", "replace": "/older"}
		first, repeat := post(job.rewrites(), request, key), post(job.rewrites(), request, key)
		second := post(job.rewrites(), rig.JSON{"find": "/older", "replace": "/新"})
		if first.Matched != 4 || repeat.ID != first.ID || api.Link(outside.Code).URL != urls[0] {
			t.Fatalf("first %+v, repeat %+v", first, repeat)
		}
		sheetWant(t, stored()[:3], "https://example.com/%E6%96%B0/a%2Bb?u=1#x", "https://example.com/%E6%96%B0?u=2", urls[2])

		api.Patch(rig.LinkPath(codes[1]), rig.JSON{"url": "https://example.com/mine"}).Want(200)
		for _, id := range []string{second.ID, first.ID, first.ID} {
			if a := post(job.rewrites()+"/"+id+"/undo", nil); a.Restored != 3 {
				t.Fatalf("undo %s: %+v", id, a)
			}
		}
		sheetWant(t, stored(), urls[0], "https://example.com/mine", urls[2], urls[3])
		sheetWant(t, []string{api.Get(rig.LinkPath(codes[2])).Text("fallback_url")}, "https://example.com/old")
		if listed := rig.List[answer](api, job.rewrites()+"?limit=1"); len(listed) != 2 || listed[0].ID != second.ID {
			t.Errorf("the list is %+v", listed)
		}
		api.Post("/api/v1/groups/"+outside.Group+"/rewrites/"+first.ID+"/undo", nil).WantProblem(404)
	})
}

func TestAStoppedCampaignWaitsForAFixToBeUndone(t *testing.T) {
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--shards", "2"))
	api := in.API(t)
	group := api.NewGroup()
	sent := api.CreateLink(rig.JSON{"url": "https://example.com/old/1", "group": group})
	in.Creators[0].Stop(t) // so that the campaign cannot end before it is cancelled
	job := startSheetJob(api, campaignsPath, "url\nexample.com/old/2\n", map[string]string{"group": group})
	fix := rig.JSON{"find": "/old", "replace": "/new"}
	sheetWant(t, []string{api.Post(job.rewrites(), fix).WantProblem(409).Code}, "still_running")
	sheetWant(t, []string{api.Post(job.path+"/cancel", nil).Want(200).Text("state")}, "failed")
	in.Start(t)

	id := api.Post(job.rewrites(), fix).Want(200).Text("id")
	sheetWant(t, []string{api.Post(job.path+"/resume", nil).WantProblem(409, "fix "+id).Code}, "fixed_meanwhile")
	api.Post(job.rewrites()+"/"+id+"/undo", nil).Want(200)
	api.Post(job.path+"/resume", nil).Want(200)
	resumed := sheetCodes(t, job.wait(t, 1, 0).sheet(t, ""))[0]
	api.Post(job.rewrites(), fix).Want(200)
	sheetWant(t, []string{api.Link(sent.Code).URL, api.Link(resumed).URL}, "https://example.com/new/1", "https://example.com/new/2")
}

func TestCampaignCommands(t *testing.T) {
	in, dir := rig.Shared(t, rig.Single), t.TempDir()
	list := sheetSave(t, "list.csv", []byte("name,offer,help\nAnn,example.com/old?u=1,example.com/h\nBob,example.com/old?u=2,example.com/h\n"))
	out, report := filepath.Join(dir, "out.xlsx"), filepath.Join(dir, "report.csv")
	in.Run(t, "campaign", "create", list, "-o", out).WantFailure("offer", "help", "--url-column")
	in.Run(t, "campaign", "create", list, "-o", list, "--url-column", "offer").WantFailure("overwrite")
	id := in.Run(t, "campaign", "create", list, "-o", out, "--url-column", "offer").WantSuccess()
	codes := sheetCodes(t, sheetLoad(t, out))

	if preview := in.Run(t, "campaign", "fix", id, "--find", "/old", "--replace", "/new", "--dry-run").WantSuccess(); !strings.Contains(preview, "example.com/new?u=2") {
		t.Fatalf("the preview is %q", preview)
	}
	rewrite := in.Run(t, "campaign", "fix", id, "--find", "/old", "--replace", "/new").WantSuccess()
	in.Open(t, codes[1]).WantRedirect("https://example.com/new?u=2")
	in.Run(t, "campaign", "fix", id, "--undo", rewrite).WantSuccess()
	in.Open(t, codes[1]).WantRedirect("https://example.com/old?u=2")

	in.API(t).WaitClicks(codes[1], 2, 0)
	in.Run(t, "campaign", "report", id, "--not-clicked", "-o", report).WantSuccess()
	sheetWant(t, sheetColumn(t, sheetLoad(t, report), "name"), "Ann")
	in.Run(t, "campaign", "report", "99999999", "-o", report).WantFailure("no campaign")
}

func TestLibreOfficeShowsTheSameCells(t *testing.T) {
	soffice := rig.Tool(t, "soffice")
	job := startSheetJob(rig.Shared(t, rig.Single).API(t), campaignsPath, "姓名,phone,id,note,url\n"+
		"张三 😀,+8613800138000,110101199003071234,=1+1,example.com/1\n"+
		"José,007,12.5,\"two\nlines, <&> _x0041_\",example.com/2\n"+
		"Cy,+86-138-0013-8000,+1.5550100,-1-1,example.com/3\n", nil).wait(t, 3, 0)
	dir := t.TempDir()
	// UTF-8 with commas, taking quoted cells as text.
	const csvOptions = "Text - txt - csv (StarCalc):44,34,76,1,,0,true"
	for format, options := range map[string][]string{"xlsx": nil, "csv": {"--infilter=" + csvOptions}} {
		ours := job.api.Get(job.path + "/sheet?format=" + format).Want(200).Body
		args := []string{"-env:UserInstallation=file://" + dir, "--headless", "--convert-to", "csv:" + csvOptions, "--outdir", dir, sheetSave(t, format+"."+format, ours)}
		rig.Run(t, exec.CommandContext(t.Context(), soffice, append(options, args...)...)).WantSuccess()
		sheetWant(t, slices.Concat(sheetLoad(t, filepath.Join(dir, format+".csv"))...), slices.Concat(sheetCells(t, ours)...)...)
	}
}

// The hash strategy proposes one code for all of these rows, in chunks that are
// made at the same time.
func TestRepeatedURLsGetLinksOfTheirOwn(t *testing.T) {
	const n = 2500
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		file := "url\n" + strings.Repeat("example.com/"+rig.Unique("same")+"\n", n)
		job := startSheetJob(in.API(t), campaignsPath, file, map[string]string{"code_strategy": "hash"}).wait(t, n, 0)
		if codes := slices.Compact(slices.Sorted(slices.Values(sheetCodes(t, job.sheet(t, ""))))); len(codes) != n {
			t.Fatalf("%d rows share %d codes", n, len(codes))
		}
	})
}
