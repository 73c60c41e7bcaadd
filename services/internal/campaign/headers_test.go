package campaign

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

func withTemplate(text string) string { return "template=" + url.QueryEscape(text) }

func wantRefused(t *testing.T, file, query, code string, words ...string) {
	t.Helper()
	_, _, err := load(ForCampaign, file, query)
	if err == nil || problem.From(err).Code != code || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("%.80q with %q: got %v, want %s with %q", file, query, err, code, words)
	}
}

func openText(t *testing.T, file, query string) *Table {
	t.Helper()
	form, _ := url.ParseQuery(query)
	opt, err := ParseOptions(ForCampaign, form)
	if err != nil {
		t.Fatal(err)
	}
	src := Source{File: strings.NewReader(file), Size: int64(len(file)), IsShortLink: func(url string) bool { return strings.HasPrefix(url, "https://s.io/") }}
	table, err := Open(src, ForCampaign, opt)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { table.Close() })
	return table
}

// workbook returns an XLSX file whose worksheets are S1, S2 and so on.
func workbook(t *testing.T, sheets ...[][]any) string {
	t.Helper()
	f := excelize.NewFile()
	defer f.Close()
	errs := []error{f.SetSheetName("Sheet1", "S1")}
	for i, rows := range sheets {
		name := fmt.Sprint("S", i+1)
		_, err := f.NewSheet(name)
		errs = append(errs, err)
		for j := range rows {
			errs = append(errs, f.SetSheetRow(name, fmt.Sprint("A", j+1), &rows[j]))
		}
	}
	var file bytes.Buffer
	if err := cmp.Or(append(errs, f.Write(&file))...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestRecipientsAreToldFromTitlesAndHeaders(t *testing.T) {
	byLetter, fixed := withTemplate("a.com/?u={A}"), withTemplate("a.com/")
	for _, c := range []struct{ file, query, rows string }{
		{"phone\nN/A\n13800138001\n13800138002", byLetter, "[2 3 4]"},
		{"手机号\n无\n拒绝提供\n13800138002", byLetter, "[2 3 4]"},
		{"msisdn_a\n#N/A\n13800138001", byLetter, "[2 3]"},
		{"N/A\n13800138001\n13800138002", byLetter, "[1 2 3]"},
		{"1.38E+10\n13800138001", byLetter, "[1 2]"},
		{"1380\n13800138001\n13800138002", byLetter, "[1 2 3]"},
		{"\u206613800138000\u2069\n１３８００１３８００１", byLetter, "[1 2]"},
		{"Spring sale\nphone\n13800138001", byLetter, "[3]"},
		{"Spring sale\n\nKundennummer\n13800138001", byLetter, "[4]"},
		{"phone\n13800138001\nphone\n13800138002", withTemplate("a.com/{phone}"), "[2 3 4]"},
		{"phone\n\t13800138001\n\t13800138002", withTemplate("a.com/{phone}"), "[2 3]"},
		{"\t13800138001\n\t13800138002", byLetter, "[1 2]"},
		{"Gutscheincode\nAB12CD\nEF34GH", byLetter, "[2 3]"},
		{"ABCDEF\nAB12CD\nEF34GH", byLetter, "[1 2 3]"},
		{"1,Ann\n2,Bob", byLetter, "[1 2]"},
		{"Ann,Leeds\nBob,Leeds", byLetter, "[1 2]"},
		{"name,city\nAnn,Leeds\nBob,York", fixed, "[2 3]"},
		{"name,city\nAnn,Leeds\nBob,York", fixed + "&utm_content={city}", "[2 3]"},
		{"wer,Ort\nAnn,Leeds\nBob,York", fixed + "&utm_content={ort}", "[2 3]"},
		{"name,2025,2026\nAnn,5,7\nBob,6,8", byLetter, "[2 3]"},
		{"Spring sale,\n2027-03-01,\nname,phone\nAnn,13800138001\nBob,13800138002", fixed, "[4 5]"},
		{"Ann,N/A\nBob,https://a.com/1", "", "[1 2]"},
		{"Ann,\nBob,https://a.com/1\nCy,https://a.com/2", "", "[1 2 3]"},
		{"Ann,Leeds,oops\nBob,Leeds,https://a.com/1", "", "[1 2]"},
		{"Ann,htp:/a.com\nBob,https://a.com/1", "", "[1 2]"},
		{"Spring sale\n\nAnn,https://a.com/1\nBob,https://a.com/2", "", "[3 4]"},
		{"name,url\nAnn,link\nBob,https://a.com/1", "", "[2 3]"},
		{"Zielseite\noops\nhttps://a.com/1", "", "[2 3]"},
		{"Ann,Leeds\nBob,York", byLetter + "&header_row=none", "[1 2]"},
	} {
		_, rows, err := load(ForCampaign, c.file, c.query)
		var numbers []int64
		for _, row := range rows {
			numbers = append(numbers, row.Number)
		}
		if fmt.Sprint(numbers) != c.rows {
			t.Errorf("%q with %q has the recipients %v, %v; want %s", c.file, c.query, numbers, err, c.rows)
		}
	}
	wantLinks(t, "phone\n13800138001\n\ufeffphone\n", byLetter, "https://a.com/?u=13800138001", "repeated_header")
}

func TestATopThatReadsTwoWaysIsRefused(t *testing.T) {
	byLetter := withTemplate("a.com/?u={A}")
	for _, c := range []struct{ file, query, row string }{
		{"Ann,Leeds\nBob,York", byLetter, "row 1"},
		{"Kundennummer\nverweigert\n13800138001", byLetter, "row 2"},
		{"Spring sale\n13800138001,Ann\n13800138002,Bob", byLetter, "row 1"},
		{"13800138001\nphone\n13800138002", withTemplate("a.com/{phone}"), "row 2"},
		{"Ann,Leeds\nname,city\nZoe,York", withTemplate("a.com/{name}"), "row 1"},
		{"Ann,https://a.com/1\nname,url\nZoe,https://a.com/2", "", "row 2"},
	} {
		wantRefused(t, c.file, c.query, "ambiguous_header", "header_row", c.row)
	}
}

func TestNoRowBelowAKnownHeaderVanishes(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`138[0-9]{8}`), rapid.SampledFrom([]string{"N/A", "无", "#REF!", "138001", "refused", "1.38E+10", "ann@a.com", "-"}))
	rapid.Check(t, func(t *rapid.T) {
		top := rapid.SampledFrom([]string{"phone\n", "手机号\n", "Spring sale\n\nmobile\n"}).Draw(t, "top")
		cells := rapid.SliceOfN(cell, 1, 40).Draw(t, "cells")
		if _, rows, err := load(ForCampaign, top+strings.Join(cells, "\n"), withTemplate("a.com/{A}")); err != nil || len(rows) != len(cells) {
			t.Fatalf("%d of %d rows, %v", len(rows), len(cells), err)
		}
	})
}

func TestAListOnSeveralWorksheetsIsNotCutShort(t *testing.T) {
	list := func(url string) [][]any { return [][]any{{"name", "url"}, {"Ann", url}} }
	file := workbook(t, list("a.com/1"), nil, list("a.com/2"))
	wantRefused(t, file, "", "ambiguous_sheet", `"S1" "S3"`)
	wantLinks(t, file, "sheet=S3", "https://a.com/2")
	wantLinks(t, workbook(t, list("a.com/1"), [][]any{{"source", "link"}, {"wiki", "b.com/"}}, [][]any{{"name", "url"}}), "", "https://a.com/1")
}

func TestHeadersWithAnotherMeaningAreAskedAbout(t *testing.T) {
	for header, param := range map[string]string{
		"有效期": "expires_column", "Valid until": "expires_column", "expires": "expires_column", "别名": "code_column",
		"code": "code_column", "Alias": "code_column", "title": "title_column", "标签": "tags_column",
	} {
		file := "name,url," + header + "\nAnn,a.com/1,2027-03-04\n"
		wantRefused(t, file, "", "ambiguous_column", param, header, "none")
		wantLinks(t, file, param+"=none", "https://a.com/1")
		want := "https://a.com/1 2027-03-04"
		if param == "expires_column" {
			want = "https://a.com/1 2027-03-05T00:00:00Z"
		}
		wantLinks(t, file, param+"=C", want)
	}
	wantRefused(t, "链接,别名,有效期\na.com,小李,2025-01-01\n", "", "ambiguous_column", `code_column: the column "别名" (B)`, `expires_column for "有效期" (C)`)
	wantLinks(t, "name,url,short code,link title,link tags,expires_at\nAnn,a.com,vip,Hi,x,2027-03-04\n", "", "https://a.com vip Hi x 2027-03-05T00:00:00Z")
	wantLinks(t, "name,url,code\nAnn,a.com,SAVE5\n", "utm_content={code}", "https://a.com?utm_content=SAVE5")
}

func TestOldColumnsOfAReturnedSheetGiveWay(t *testing.T) {
	for file, want := range map[string]string{
		"name,url,short_url,error\nAnn,a.com,https://s.io/x,":                                              "Ann a.com",
		"url,short_url,error,clicks,bot_clicks,first_click,last_click,link_state,note\na.com,,x,1,0,,,,hi": "a.com hi",
		"url,short_url,error,short_url,error\na.com,https://s.io/x,,https://s.io/y,":                       "a.com",
		"error,clicks,url,short_url\nE1,4,a.com,https://s.io/x":                                            "E1 4 a.com",
		"13800138000,a.com/1,https://s.io/x,\n13800138001,,,the cell is empty":                             "13800138000 a.com/1",
	} {
		table := openText(t, file, "")
		kept := table.Layout.Kept(table.Sample[0].Cells)
		if strings.Join(kept, " ") != want || table.Layout.KeptWidth() != len(kept) || table.Undecided != nil {
			t.Errorf("%q keeps %q, %v", file, kept, table.Undecided)
		}
	}
	wantLinks(t, "name,short_url,error,id\n'@ann,https://s.io/x,,7\n", withTemplate("a.com/{name}/{D}"), "https://a.com/%40ann/7")
}

func TestOddPhonesAreCountedInTheWholeFile(t *testing.T) {
	file := "name,手机号,born,order\nAnn,无,1990-01-02,1\n" + strings.Repeat("Bob,138 0013 8000,1990-01-02,20270001\n", 300) +
		"Cy,138001,,\nDi,+86 13800138000,,\nEd,1380013800,,\nFay,,,\nGus,8613800138000,,\nHal,\u206613800138000\u2069,,\n"
	odd, err := openText(t, file, "").OddPhones(t.Context(), nil)
	if got, want := fmt.Sprint(odd), "[{1 4 [{2 无} {303 138001} {305 1380013800} {306 }]}]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAZeroInBracketsIsNotOdd(t *testing.T) {
	file := "name,phone\n" + strings.Repeat("Ann,+447700900001\n", 9) + "Bo,+44 (0)7700 900002\nCy,07700 900003\nDi,+44 7700 9000\n"
	odd, err := openText(t, file, "").OddPhones(t.Context(), nil)
	if got, want := fmt.Sprint(odd), "[{1 1 [{13 +44 7700 9000}]}]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOneSharedStringCannotPassTheUnpackedLimit(t *testing.T) {
	for _, text := range []string{strings.Repeat("x", 32_000), strings.Repeat(" ", 32_000)} {
		file := workbook(t, append([][]any{{"url"}, {"a.com"}}, slices.Repeat([][]any{{text}}, 100)...))
		_, err := Open(Source{File: strings.NewReader(file), Size: int64(len(file)), Limits: sheet.Limits{Unpacked: 1 << 20}}, ForCampaign, Options{})
		if err == nil || problem.From(err).Code != "unpacks_too_large" {
			t.Errorf("3 MB of cells within a limit of 1 MiB gave %v", err)
		}
	}
}
