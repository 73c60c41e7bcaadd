package campaign

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// The headers follow each product's published description; no real export of
// a hosted service was at hand.
func TestImportFormats(t *testing.T) {
	for name, c := range map[string]struct{ file, query, want string }{
		"bitly": {
			"Link,Custom Link,Date created,Title,Destination URL,Engagements,Status\n" +
				`https://bit.ly/3aB,"https://go.co/sale, go.co/%E6%98%A5",2020-10-26T17:20:40+0000,Sale,https://a.com/,"1,204",Active`, "",
			`[{bit.ly true 3aB} {go.co false sale} {go.co false 春}] https://a.com/ "Sale" [] 2020-10-26T17:20:40Z 1204`,
		},
		"bitly without schemes": {
			"Bitlink,Custom Bitlink,Long URL,Clicks,Status\ngo.co/x,go.co/x,https://a.com/,7,archived", "",
			`[{go.co false x}] https://a.com/ "" []  7`,
		},
		"shlink": {
			"createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n" +
				`2025-01-01T08:00:00+08:00,,aB,https://s.co/aB,https://a.com/,T,"x|y, z",3`, "",
			`[{s.co true aB}] https://a.com/ "T" ["x" "y, z"] 2025-01-01T00:00:00Z 3`,
		},
		"shlink with one tag": {
			"shortCode,longUrl,tags,visits\n" + `aB,https://a.com/,"q1,2021",3`, "",
			`[{ false aB}] https://a.com/ "" ["q1,2021"]  3`,
		},
		"yourls table": {
			"keyword,url,title,timestamp,ip,clicks\n007,https://a.com/,T,2021-05-04 08:00:00,203.0.113.9,9", "tz=Asia/Shanghai",
			`[{ false 007}] https://a.com/ "T" [] 2021-05-04T00:00:00Z 9`,
		},
		"yourls plugin": {"source,target,hits\n/abc/,https://a.com/,2", "", `[{ false abc}] https://a.com/ "" []  2`},
		"dub": {
			"Short link,Destination URL,Clicks,Leads,Created at,Link ID,Tags,Archived\n" +
				`https://Go.Co/Ab,https://a.com/,5,1,2024-02-03T04:05:06.789Z,link_1,"x, y",true`, "",
			`[{go.co false Ab}] https://a.com/ "" ["x" "y"] 2024-02-03T04:05:06.789Z 5`,
		},
		"mapped by hand":    {"k,to,n\nabc,a.com,4", "code_column=k&clicks_column=n", `[{ false abc}] https://a.com "" []  4`},
		"saved by Excel":    {"code;url;clicks\nabc;a.com;1.204E+03", "", `[{ false abc}] https://a.com "" []  1204`},
		"unknown password":  {"address,target,password\nabc,https://a.com/,true", "", "password_unknown"},
		"another's hash":    {"code,target,password\nabc,https://a.com/,$2b$10$abcdefgh", "", "password_unknown"},
		"unreadable number": {"code,url,clicks\nabc,https://a.com/,many", "", "invalid_number"},
	} {
		m, rows, err := load(ForImport, c.file, c.query)
		if err != nil || len(rows) != 1 {
			t.Errorf("%s: %d rows, %v", name, len(rows), err)
			continue
		}
		r, err := m.Record(rows[0])
		got := fmt.Sprintf("%v %s %q %q %s %d", r.Names, r.Draft.URL, r.Draft.Title, r.Draft.Tags, exportTime(r.Draft.CreatedAt), r.Draft.Clicks)
		if err != nil {
			got = problem.From(err).Code
		}
		if got != c.want || r.Draft.Disabled || m.layout.IgnoresCase() != (name == "dub") {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestExportImportsBackWhole(t *testing.T) {
	text := rapid.StringMatching(`[-=+@'"|,;\[a中0][-=+@'"|,; a中0]{0,5}[a'|]`)
	moment := rapid.OneOf(rapid.Just(int64(0)), rapid.Int64Range(1, link.MaxTime))
	count := rapid.Int64Range(0, link.MaxCount)
	rapid.Check(t, func(t *rapid.T) {
		l := link.Link{
			GroupID: 7, Domain: "go.co", Code: rapid.StringMatching(`[-=+@'a中0.]{1,5}`).Draw(t, "code"),
			CreatedAt: moment.Draw(t, "created"), Uses: count.Draw(t, "uses"), Blocked: rapid.Bool().Draw(t, "blocked"),
			Counts: link.Counts{Clicks: count.Draw(t, "clicks"), BotClicks: count.Draw(t, "bots")},
			Settings: link.Settings{
				URL: "https://a.com/?q=a,b;c", Title: text.Draw(t, "title"), Tags: rapid.SliceOfN(text, 1, 3).Draw(t, "tags"),
				ForwardQuery: rapid.Bool().Draw(t, "forward"), Disabled: rapid.Bool().Draw(t, "disabled"), RedirectStatus: 307,
				StartsAt: moment.Draw(t, "starts"), ExpiresAt: moment.Draw(t, "expires"), MaxClicks: count.Draw(t, "max"),
				FallbackURL: "weixin://open", Variants: []link.Variant{{URL: "https://b.com/?a&b", Weight: 2}},
				Rules:        []link.Rule{{When: link.Condition{OS: []string{"ios"}}, URL: "https://c.com/"}},
				PasswordHash: "$argon2id$v=19$m=19456,t=2,p=1$" + strings.Repeat("A", 22) + "$" + strings.Repeat("A", 43),
			},
		}
		(&link.Domain{Host: l.Domain, BaseURL: "https://go.co"}).Name(&l)
		group := text.Draw(t, "group")
		var file bytes.Buffer
		w := sheet.NewWriter(&file, sheet.CSV)
		err := cmp.Or(w.Header(ExportHeader()), w.Row(ExportRow(&l, group, true)), w.Row(ExportRow(&l, group, false)), w.Close())
		m, rows, loadErr := load(ForImport, file.String(), "")
		if err != nil || loadErr != nil {
			t.Fatal(err, loadErr)
		}
		want := Record{
			Draft: link.Draft{Settings: l.Settings, CreatedAt: l.CreatedAt, Clicks: l.Clicks, BotClicks: l.BotClicks, Uses: l.Uses, Blocked: l.Blocked},
			Names: []Name{{Host: "go.co", Code: l.Code}}, Group: GroupRef{"7", group},
		}
		if got, err := m.Record(rows[0]); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %+v, %v\nwant %+v", got, err, want)
		}
		if _, err := m.Record(rows[1]); err == nil {
			t.Fatal("a link whose hash was withheld would be imported unprotected")
		}
	})
}

func TestOtherShortenersKeepTheirHostsAndOffSwitches(t *testing.T) {
	for file, want := range map[string]string{
		"短链接,原始链接,访问次数,访问密码,有效期,状态\nhttps://t.cn/A6,a.com,3,1234,永久有效,已禁用":              `[{t.cn true A6}] true 3 "1234"`,
		"short_url,long_url,is_disabled,timestamp\now.ly/x,a.com,1,0000-00-00 00:00:00": `[{ow.ly true x}] true 0 ""`,
		"slug,url,active\nx,a.com,false": `[{ false x}] true 0 ""`,
		"slug,url,active\nx,a.com,true":  `[{ false x}] false 0 ""`,
		"slug,url,enabled\nx,a.com,":     `[{ false x}] false 0 ""`,
	} {
		m, rows, err := load(ForImport, file, "")
		if err != nil {
			t.Fatal(err)
		}
		r, err := m.Record(rows[0])
		if got := fmt.Sprintf("%v %v %d %q", r.Names, r.Draft.Disabled, r.Draft.Clicks, r.Draft.Password); err != nil || got != want {
			t.Errorf("%q gave %s, %v; want %s", file, got, err, want)
		}
	}
}
