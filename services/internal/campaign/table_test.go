package campaign

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// load reads a whole file with options in the form of a query, and returns
// the rows that want a link.
func load(purpose Purpose, file, query string) (*Mapper, []sheet.Row, error) {
	form, _ := url.ParseQuery(query)
	opt, err := ParseOptions(purpose, form)
	if err != nil {
		return nil, nil, err
	}
	table, err := Open(Source{File: strings.NewReader(file), Size: int64(len(file)), Limits: sheet.Limits{Rows: 300}}, purpose, opt)
	if err != nil {
		return nil, nil, err
	}
	defer table.Close()
	var rows []sheet.Row
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			m, err := table.Layout.Mapper()
			return m, rows, err
		}
		if err != nil {
			return nil, nil, err
		}
		if table.Layout.WantsLink(row) {
			rows = append(rows, row)
		}
	}
}

// wantLinks compares each row's URL, code, title, tags and expiry, or its
// error code.
func wantLinks(t *testing.T, file, query string, want ...string) {
	t.Helper()
	m, rows, err := load(ForCampaign, file, query)
	if err != nil {
		t.Errorf("%.200q: %v", file, err)
		return
	}
	var got []string
	for _, row := range rows {
		d, err := m.Draft(row)
		text := strings.Join(strings.Fields(fmt.Sprint(d.URL, " ", d.Code, " ", d.Title, " ", strings.Join(d.Tags, "+"), " ", exportTime(d.ExpiresAt))), " ")
		if err != nil {
			text = problem.From(err).Code
		}
		got = append(got, text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%.200q gave %q, want %q", file, got, want)
	}
}

func TestEveryWayOfSavingGivesTheSameLinks(t *testing.T) {
	const a, b = "https://a.com/1", "https://b.com/2"
	for _, file := range []string{
		"name,url\nAnn,https://a.com/1\nBob,https://b.com/2\n",
		"NAME; Long URL \nAnn; a.com/1\n\n;\nBob;\u200bb.com/2 \n\n",
		"姓名\t链接（必填）\n张三\thttps://a.com/1\n李四\thttps://b.com/2",
		"Spring sale\n\nname,url\nAnn,https://a.com/1\nBob,https://b.com/2\n",
		"Links,\nname,page\nAnn,https://a.com/1\nBob,https://b.com/2\n",
		"Links\nurl\nhttps://a.com/1\nhttps://b.com/2\n",
		"Source:,https://crm.example.com/list,\nwho,phone,url\nAnn,0101,https://a.com/1\nBob,0102,https://b.com/2\n",
		"Spring sale,,\nwho,mail,where\nann.smith,ann@a.com,a.com/1\nbob.jones,bob@b.com,b.com/2\n",
		"Ann,13800138000,https://a.com/1\nBob,13800138001,https://b.com/2\n",
		"https://a.com/1\nhttps://b.com/2\n",
		"Ann,,https://a.com/1,\nBob,13800138001,https://b.com/2,Paris\n",
		"customer.id,url\n1,https://a.com/1\n2,https://b.com/2\n",
		"website,url\nann.com,https://a.com/1\nbob.com,https://b.com/2\n",
		"page,short_url,error\nhttps://a.com/1,https://s.io/x,\nhttps://b.com/2,https://s.io/y,\n",
	} {
		wantLinks(t, file, "", a, b)
	}
}

func TestOptionalColumns(t *testing.T) {
	wantLinks(t, "\ufeffcode,url\npromo,https://a.com/\n", "", "https://a.com/ promo")
	wantLinks(t, "code,url\npromo,https://a.com/\n", "code_column=none", "https://a.com/")
	wantLinks(t, "网址,短码,标题,标签,过期时间\na.com,春节,你好,甲、乙,2027年3月4日\n", "tz=Asia/Shanghai", "https://a.com 春节 你好 甲+乙 2027-03-04T16:00:00Z")
	for _, choice := range []string{"Second", "b", "2"} {
		wantLinks(t, "first,second\na.com/1,b.com/2\n", "url_column="+choice, "https://b.com/2")
	}
}

func TestBadRowsStopNothing(t *testing.T) {
	wantLinks(t, "name,url,expires\nAnn,,\nBob,https://a.com/1,2,3\nCy,a.com/3,soon\nDi,a.com/4,\n", "expires_column=C",
		"missing_url", "extra_cells", "invalid_date", "https://a.com/4")
	wantLinks(t, "13800138000,oops\n13800138001,a.com/1\n", "", "oops", "https://a.com/1")
	wantLinks(t, "name,page\nAnn,oops\nBob,https://a.com/1\n", "", "oops", "https://a.com/1")
}

func TestAHeaderMayNameOnlyTheURLColumn(t *testing.T) {
	m, _, err := load(ForCampaign, ",url\n0,https://a.com/1\n1,https://b.com/2\n", "")
	if err != nil || m.layout.HeaderRow != 1 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestRefusalsNameTheChoice(t *testing.T) {
	for _, c := range []struct{ file, query, code, words string }{
		{"name,offer,unsubscribe\nAnn,a.com/1,a.com/2\n", "", "ambiguous_column", `"offer" (B), "unsubscribe" (C)`},
		{"url,link\na.com/1,a.com/2\n", "", "ambiguous_column", `"url" (A), "link" (B)`},
		{"url,code,slug\na.com/1,x,y\n", "", "ambiguous_column", "code_column"},
		{"name,phone\nAnn,13800138000\n", "", "no_url_column", `"phone" (B)`},
		{"name,url\n", "", "no_rows", "no rows"},
		{"\n,\n", "", "empty_file", "no rows"},
		{"name,url\nAnn,a.com\n", "url_column=page", "unknown_column", `"url" (B)`},
		{"name,url\nAnn,a.com\n", "url_colum=url", "unknown_option", "url_colum"},
		{"name,phone\nAnn,13800138000\n", "template=https://a.com/{fone}", "unknown_column", `"phone" (B)`},
		{"name,phone\nAnn,1\n", "template=https://a.com/{phone", "invalid_template", "brace"},
		{"name,url\nAnn,a.com\n", "template={url}", "invalid_template", "scheme"},
		{"url\na.com\n", "tz=Beijing", "unknown_zone", "Beijing"},
		{"url,expires\na.com,03/04/2027\n", "", "ambiguous_date", `row 2, "03/04/2027"`},
		{"url\na.com\n" + strings.Repeat("\n", 1<<21), "", "too_many_rows", "300"},
		{"url\n" + strings.Repeat("a.com/1\n", 301), "", "too_many_rows", "300"},
	} {
		_, _, err := load(ForCampaign, c.file, c.query)
		if err == nil || problem.From(err).Code != c.code || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%.60q with %q: got %v, want %s with %s", c.file, c.query, err, c.code, c.words)
		}
	}
}

func TestTemplatesAndUTM(t *testing.T) {
	template := "template=" + url.QueryEscape("a.com/{Code}?u={phone}#top")
	wantLinks(t, "Customers\ncode,phone\na/b 中,+8601&x\nc,\nd,1.38E+10\n", template+"&utm_source=sms+{code}",
		"https://a.com/a%2Fb%20%E4%B8%AD?u=%2B8601%26x&utm_source=sms%20a%2Fb%20%E4%B8%AD#top", "missing_value", "rounded_number")
	wantLinks(t, "013800138000\n013800138001\n", "template=https://a.com/{A}", "https://a.com/013800138000", "https://a.com/013800138001")
	wantLinks(t, "url\nhttps://a.com/c%2B%2B?x+42&q=a+b\nhttps://a.com/?\nhttps://a.com/#/p?x\nhttps://a.com/?utm_source=own\n", "utm_source=sms&utm_medium=m",
		"https://a.com/c%2B%2B?x+42&q=a+b&utm_source=sms&utm_medium=m", "https://a.com/?utm_source=sms&utm_medium=m",
		"https://a.com/?utm_source=sms&utm_medium=m#/p?x", "https://a.com/?utm_source=sms&utm_medium=m")
}

func TestDates(t *testing.T) {
	for want, texts := range map[string][]string{
		"2027-03-04T16:00:00Z": {"2027-03-04", "2027/3/4", "2027.03.04", "4.3.2027", "4 March 2027", "Mar 4, 2027", "04-Mar-27", "20270304", "46450", "２０２７-０３-０４"},
		"2027-03-04T10:30:00Z": {
			"2027-03-04 18:30", "2027-03-04T18:30:00", "2027/3/4 6:30 pm", "2027-03-04T10:30:00+0000", "2027-03-04T18:30:00+08:00",
			"2027-03-04 05:00:00 -05:30", "2027-03-04 10:30:00 UTC", "2027-03-04 10:30:00 +0000 UTC", "Thu, 04 Mar 2027 10:30:00 GMT", "1804156200", "1804156200000",
		},
	} {
		for _, text := range texts {
			wantLinks(t, "url;expires\na.com;"+text, "tz=Asia/Shanghai", "https://a.com "+want)
		}
	}
	wantLinks(t, "url,expires\na.com,2027-02-30\na.com,2027-02-01 25:00\na.com,30\n", "", "invalid_date", "invalid_date", "invalid_date")
	wantLinks(t, "url,expires\na.com,03/04/2027\n", "date_order=mdy", "https://a.com 2027-03-05T00:00:00Z")

	// The one date that shows the order comes after the rows used for detection.
	m, rows, err := load(ForCampaign, "url,expires\n"+strings.Repeat("a.com,03/04/2027\n", 250)+"a.com,03/25/2027\n", "")
	if err != nil {
		t.Fatal(err)
	}
	if d, err := m.Draft(rows[0]); err != nil || time.UnixMilli(d.ExpiresAt).UTC().Month() != time.March {
		t.Errorf("expires %s, %v", exportTime(d.ExpiresAt), err)
	}
}

func TestHyperlinkCellsOnALaterWorksheet(t *testing.T) {
	f := excelize.NewFile()
	defer f.Close()
	_, err := f.NewSheet("List")
	errs := []error{err, f.SetCellStr("Sheet1", "A1", "Notes"), f.SetCellStr("Sheet1", "A2", "https://wiki.example.com/"), f.SetCellStr("List", "A1", "链接")}
	for i, c := range [][2]string{
		{"Open", "https://a.com/1"}, {"a.com/sale", "https://a.com/sale?u=2"}, {"https://a.com/中", "https://a.com/%E4%B8%AD"},
		{"https://a.com/?u=1", "https://a.com/?u=10"},
	} {
		cell := fmt.Sprint("A", i+2)
		errs = append(errs, f.SetCellStr("List", cell, c[0]), f.SetCellHyperLink("List", cell, c[1], "External"))
	}
	var file bytes.Buffer
	if err := cmp.Or(append(errs, f.Write(&file))...); err != nil {
		t.Fatal(err)
	}
	wantLinks(t, file.String(), "", "https://a.com/1", "https://a.com/sale?u=2", "https://a.com/中", "conflicting_hyperlink")
	wantLinks(t, file.String(), "sheet=sheet1", "https://wiki.example.com/")
}

func TestOneStringOnEveryRowCountsEachTime(t *testing.T) {
	f := excelize.NewFile()
	defer f.Close()
	var file bytes.Buffer
	column := slices.Repeat([]string{"https://a.com/" + strings.Repeat("x", 30_000)}, 100)
	if err := cmp.Or(f.SetSheetCol("Sheet1", "A1", &column), f.Write(&file)); err != nil {
		t.Fatal(err)
	}
	src := Source{File: bytes.NewReader(file.Bytes()), Size: int64(file.Len()), Limits: sheet.Limits{Bytes: 100_000, Unpacked: 1 << 20}}
	if _, err := Open(src, ForCampaign, Options{}); !problem.Is(err, problem.TooLarge) {
		t.Fatalf("3 MB of cells within a limit of 1 MiB gave %v", err)
	}
}

func TestChunksKeepEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOf(rapid.Make[sheet.Row]()).Draw(t, "rows")
		for i := range rows {
			rows[i].Numbers = nil // only sheets of orders have them, and those are not stored
		}
		if got, err := DecodeRows(EncodeRows(rows)); err != nil || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", rows) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzTable(f *testing.F) {
	f.Add("Title\nname,url,expires\nAnn,a.com/1,3/4/27 6:30 pm\n", "utm_source={name}")
	f.Add("Link,Custom Link,Destination URL,Engagements\nbit.ly/a,b.co/x|b.co/y,https://a.com,\"1,000\"\n", "")
	f.Add("a;b\n1;2\n", "template=a.com/{a}&header_row=1")
	f.Fuzz(func(t *testing.T, file, query string) {
		for _, purpose := range []Purpose{ForCampaign, ForImport} {
			m, rows, err := load(purpose, file, query)
			errs := []error{err}
			for _, row := range rows {
				_, err := m.Record(row)
				errs = append(errs, err)
			}
			if i := slices.IndexFunc(errs, func(err error) bool { return problem.Is(err, problem.Internal) }); i >= 0 {
				t.Fatalf("the error blames the server: %v", errs[i])
			}
		}
	})
}
