package campaign

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestBrokenCellsFailTheirRow(t *testing.T) {
	for want, cells := range map[string][]string{
		"spreadsheet_error": {"#N/A", "#n/a", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#SPILL!", "#NV", "#¡VALOR!", "#ЗНАЧ!", "Err:502", "########"},
		"rounded_number":    {"1.38E+10", "1.38e+10", "1,38E+10", "1.38E10", "1E+10", "1.38E+010", "+8.6138E+12", "１.３８E+１０", "1.38×10^10", "13800138000.0"},
	} {
		for _, cell := range cells {
			file := "name;id\nAnn;" + cell
			wantLinks(t, file, withTemplate("a.com/?u={id}"), want)
			wantLinks(t, file, withTemplate("a.com/")+"&utm_content={id}", want)
			wantLinks(t, file, withTemplate("a.com/")+"&code_column=id", want)
		}
	}
	wantLinks(t, "name,id\nAnn,12E45\nBob,#1\nCy,#SALE!\nDi,12.50\n", withTemplate("a.com/{id}"),
		"https://a.com/12E45", "https://a.com/%231", "https://a.com/%23SALE%21", "https://a.com/12.50")
	wantLinks(t, "url,expires,title\n#REF!,,\na.com,#N/A,\na.com,,#N/A\na.com/?u=#N/A,,\na.com/?u=1.38E+10&x,,\na.com/?t={title},,\na.com/?q={keyword}#n,,\n", "",
		"spreadsheet_error", "spreadsheet_error", "spreadsheet_error", "spreadsheet_error", "rounded_number", "unfilled_placeholder", "https://a.com/?q={keyword}#n")
	wantLinks(t, "url,code\na.com,无\na.com,NULL\n", "", "https://a.com", "https://a.com")
}

func TestIDsThatLostTheirLastDigitsFail(t *testing.T) {
	byID := withTemplate("a.com/{id}")
	wantLinks(t, workbook(t, [][]any{{"id"}, {1.10101199003071234e17}, {"110101199003071234"}, {13800138000}}), byID,
		"rounded_number", "https://a.com/110101199003071234", "https://a.com/13800138000")
	wantLinks(t, "id\n110101199003071000\n110101199103072000\n", byID, "rounded_number", "rounded_number")
	wantLinks(t, "id\n110101199003071000\n110101199103072001\n", byID, "https://a.com/110101199003071000", "https://a.com/110101199103072001")
}

func TestInvisibleCharactersReachNoLink(t *testing.T) {
	invisible := rapid.StringOfN(rapid.RuneFrom([]rune("\u2066\u2069\u200b\u200c\u200d\u200e\u202a\u202c\u00ad\u061c\ufeff\ufe0f\u3164\U000e0041")), 0, 2, -1)
	rapid.Check(t, func(r *rapid.T) {
		spoil := func(text string) (spoilt string) {
			for _, c := range text {
				spoilt += invisible.Draw(r, "invisible") + string(c)
			}
			return spoilt + invisible.Draw(r, "invisible")
		}
		for file, query := range map[string]string{
			"phone\n" + spoil("+8613"):          withTemplate(spoil("a.com/?u={phone}")),
			"url\n" + spoil("a.com/?u=%2B8613"): "",
		} {
			m, rows, err := load(ForCampaign, file, query)
			if err != nil {
				r.Fatal(err)
			}
			if d, err := m.Draft(rows[0]); d.URL != "https://a.com/?u=%2B8613" {
				r.Fatalf("%+q gave %+q, %v", file, d.URL, err)
			}
		}
	})
	for _, text := range []string{"علی\u200cرضا", "👩\u200d👧", "❤\ufe0f"} {
		wantLinks(t, "name\n"+text, withTemplate("a.com/{name}"), "https://a.com/"+escape(text))
	}
}

func TestWhatExportsPutRoundANumberReachesNoLink(t *testing.T) {
	wantLinks(t, "id\n'13800138001\n`11010119900307123X\n'+44 7700 900001\n13800138002\x00\n'90s\n", withTemplate("a.com/{id}"),
		"https://a.com/13800138001", "https://a.com/11010119900307123X", "https://a.com/%2B44%207700%20900001", "https://a.com/13800138002", "https://a.com/%2790s")
}

func TestPlaceholdersInDisguise(t *testing.T) {
	const file = "手机号,city\n13800138000,York\n"
	for _, text := range []string{"｛手机号｝", "{手机号｝", "｛｛ 手机号 ｝｝"} {
		wantLinks(t, file, withTemplate("a.com/?u="+text)+"&utm_term="+url.QueryEscape(text), "https://a.com/?u=13800138000&utm_term=13800138000")
	}
	for _, text := range []string{
		"【手机号】", "[city]", "[[City]]", "<city>", "（手机号）", "«city»", "%city%", "*|CITY|*", "#city#", "__city__", "$city", "${city}",
		"%7Bcity%7D", "%7b%7bcity%7d%7d", url.QueryEscape("{手机号}"), url.QueryEscape("｛手机号｝"),
	} {
		wantRefused(t, file, withTemplate("a.com/{A}?x=(1)&u="+text), "invalid_template", "template: ", "placeholder")
		wantRefused(t, file, withTemplate("a.com/")+"&utm_term="+url.QueryEscape(text), "invalid_template", "utm_term: ", "placeholder")
	}
	wantRefused(t, file, withTemplate("a.com/?u=【手机】"), "invalid_template", "【手机】")
	wantRefused(t, file, withTemplate("a.com/o？u={A}"), "invalid_template", "full-width")
	wantLinks(t, file, withTemplate("a.com/city/?filter[city]={city}&j=%7B%22city%22:1%7D#city")+"&utm_campaign=【春节】",
		"https://a.com/city/?filter[city]=York&j=%7B%22city%22:1%7D&utm_campaign="+escape("【春节】")+"#city")
}

func TestTypedParametersWin(t *testing.T) {
	wantLinks(t, "url\na.com/?a=%2B&utm_source=own&b#utm_source=x\na.com/?utm_source&UTM_SOURCE=2&xutm_source=3&\n", "utm_source=sms",
		"https://a.com/?a=%2B&utm_source=sms&b#utm_source=x", "https://a.com/?utm_source=sms&xutm_source=3&")
}

func TestAPastExpiryFailsOnlyInACampaign(t *testing.T) {
	const file = "url,code,expires\na.com,x,2026-05-31\na.com,y,2026-06-01\n"
	opt := Options{Now: time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)}
	for purpose, want := range map[Purpose][]bool{ForCampaign: {true, false}, ForImport: {false, false}} {
		table, err := Open(Source{File: strings.NewReader(file), Size: int64(len(file))}, purpose, opt)
		if err != nil {
			t.Fatal(err)
		}
		m, _ := table.Layout.Mapper()
		for i, row := range table.Sample {
			if _, err := m.Draft(row); (err != nil) != want[i] {
				t.Errorf("purpose %d, row %d: %v", purpose, row.Number, err)
			}
		}
	}
}

func TestARowsErrorNamesItsCell(t *testing.T) {
	for _, c := range []struct {
		purpose     Purpose
		file, query string
		fromLink    error // what the rules of links say, if the mapper passes the row
		want        string
	}{
		{file: "name,手机号\n\nAnn,#N/A", query: withTemplate("a.com/{name}/{B}"), want: `row 3, column "手机号", value "#N/A": the cell holds`},
		{file: "url,expires\na.com,soon", want: `row 2, column "expires", value "soon": "soon" is not a date`},
		{file: "name,url\nAnn,a.com/1,2", want: `row 2, column "C", value "2": the row has 3 cells`},
		{file: "13800138000,ftp://a.com", fromLink: problem.Field("url", "scheme_not_allowed", "no"), want: `row 1, column "B", value "ftp://a.com": no`},
		{file: "url,slug\na.com,vip", fromLink: problem.New(problem.Conflict, "code_taken", "taken"), want: `row 2, column "slug", value "vip": taken`},
		{file: "url,tags\na.com,x", fromLink: problem.Field("tags[0]", "too_long", "long"), want: `row 2, column "tags", value "x": long`},
		{
			file: "id,name\n1," + strings.Repeat("n", 9000), query: withTemplate("a.com/{id}/{name}"), fromLink: problem.Field("url", "url_too_long", "long"),
			want: `row 2, column "name", value "` + strings.Repeat("n", maxBlamedRunes) + `…": long`,
		},
		{file: "url\na.com", fromLink: problem.New(problem.Conflict, "group_archived", "archived"), want: "row 2: archived"},
		{purpose: ForImport, file: "code,url,password\nx,a.com,secret", fromLink: problem.Field("password", "too_long", "long"), want: `row 2, column "password", value "hidden"`},
	} {
		m, rows, err := load(c.purpose, c.file, c.query)
		if err != nil {
			t.Fatal(c.file, err)
		}
		if _, err = m.Draft(rows[0]); err == nil {
			err = c.fromLink
		}
		if got := RowErrorText(m.Blame(rows[0], err)); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestALayoutOfTheFirstReleaseIsReadAsItWas(t *testing.T) {
	var layout Layout
	err := json.Unmarshal([]byte(`{"format":"csv","header_row":1,"first_row":2,"header":["id","别名","有效期"],"width":3,
		"columns":{"code":1,"expires":2},"template":"a.com/?utm_source=own&u={id}&v=｛id｝","utm":{"utm_source":"sms"}}`), &layout)
	if err != nil {
		t.Fatal(err)
	}
	m, err := layout.Mapper()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, cells := range [][]string{{"#N/A", "小李", "2025-01-01"}, {"1e+10", "#N/A", "#N/A"}, {"1.38E+10"}} {
		d, err := m.Draft(sheet.Row{Number: 2, Cells: cells})
		if got = append(got, strings.Join([]string{d.URL, d.Code, exportTime(d.ExpiresAt)}, " ")); err != nil {
			got[len(got)-1] = problem.From(err).Code
		}
	}
	want := []string{"https://a.com/?utm_source=own&u=%23N%2FA&v=｛id｝ 小李 2025-01-02T00:00:00Z", "https://a.com/?utm_source=own&u=1e%2B10&v=｛id｝  ", "rounded_number"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
