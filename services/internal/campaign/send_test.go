package campaign

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const customers = "name,phone,city,page\nAnn,13800138000,São Paulo,a.com/ann\nBob,13800138001,,\n"

// sendForm makes a query of options that are written as "name=value".
func sendForm(options ...string) url.Values {
	form := url.Values{}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		form.Add(name, value)
	}
	return form
}

func loadSend(t *testing.T, file string, options ...string) (*Mapper, []sheet.Row) {
	t.Helper()
	m, rows, err := load(ForCampaign, file, sendForm(options...).Encode())
	if err != nil {
		t.Fatal(err)
	}
	return m, rows
}

// wantDestinations compares each row's URLs, or its error.
func wantDestinations(t *testing.T, m *Mapper, rows []sheet.Row, variant int, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		drafts, err := m.Drafts(row, variant)
		var urls []string
		for _, d := range drafts {
			urls = append(urls, d.URL)
		}
		if err != nil {
			urls = []string{RowErrorText(problem.From(err))}
		}
		got = append(got, strings.Join(urls, " "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamedLinksComeFromTemplatesAndCells(t *testing.T) {
	m, rows := loadSend(t, customers, "link=offer={page}", "link=退订＝b.com/stop?u=｛phone｝")
	wantDestinations(t, m, rows, 0, "https://a.com/ann https://b.com/stop?u=13800138000", `row 3, column "page", value "": the cell is empty`)

	m, rows = loadSend(t, customers, "link=offer={page|a.com/all}", "link=near=https://b.com/{city|not known}?c={city|}", "utm_term={city|none}")
	wantDestinations(t, m, rows, 0,
		"https://a.com/ann?utm_term=S%C3%A3o%20Paulo https://b.com/S%C3%A3o%20Paulo?c=S%C3%A3o%20Paulo&utm_term=S%C3%A3o%20Paulo",
		"https://a.com/all?utm_term=none https://b.com/not%20known?c=&utm_term=none")

	m, rows = loadSend(t, "phone,city\n13800138000,#N/A\n", "template=https://a.com/{city|unknown}")
	wantDestinations(t, m, rows, 0, `row 2, column "city", value "#N/A": the cell holds a spreadsheet's error in place of a value; correct its formula`)
}

func TestOptionsSpareTheOptOutLink(t *testing.T) {
	m, rows := loadSend(t, "phone,short_code,link_expiry\n13800138000,vip,\n13800138001,,2099-01-01T00:00:00Z\n",
		"link=stop=https://a.com/stop", "link=offer=https://a.com/o", "link=shop=https://a.com/s", "opt_out=STOP", "tz=Asia/Shanghai",
		"starts_at=2098-03-01T09:00", "expires_at=2098-03-31", "max_clicks=3", "forward_query=true", "fallback_url=a.com/late?u={phone}", "tags=x, y",
		`rules=[{"when":{"os":["ios"]},"url":"https://a.com/ios?u={phone}"}]`, `variants=[{"url":""},{"url":"https://a.com/b"}]`)
	shared := link.Settings{
		URL: "https://a.com/s", Tags: []string{"x", "y"}, ForwardQuery: true, MaxClicks: 3, FallbackURL: "https://a.com/late?u=13800138000",
		StartsAt: time.Date(2098, 3, 1, 1, 0, 0, 0, time.UTC).UnixMilli(), ExpiresAt: time.Date(2098, 3, 31, 16, 0, 0, 0, time.UTC).UnixMilli(),
	}
	main := shared
	main.URL, main.Rules = "https://a.com/b", []link.Rule{{When: link.Condition{OS: []string{"ios"}}, URL: "https://a.com/ios?u=13800138000"}}
	want := []link.Draft{{Settings: link.Settings{URL: "https://a.com/stop", Tags: shared.Tags}}, {Code: "vip", Settings: main}, {Settings: shared}}
	if got, err := m.Drafts(rows[0], 1); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	own := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	if got, err := m.Drafts(rows[1], 0); err != nil || got[0].ExpiresAt != 0 || got[1].ExpiresAt != own || got[1].URL != "https://a.com/o" {
		t.Errorf("a row with its own expiry got %+v, %v", got, err)
	}
}

func TestARowFailsBeforeItsLinksIfItsMessageWould(t *testing.T) {
	m, rows := loadSend(t, customers, "template=https://a.com/", "message={name} in {city}: {link}", "bare_links=true")
	wantDestinations(t, m, rows, 0, "https://a.com/", `row 3, column "city", value "": the cell for {city} is empty; fill it in, or give a default`)
	if text, err := m.Message(rows[0], []message.Link{{URL: "https://s.cn/x", Code: "x"}}); text != "Ann in São Paulo: s.cn/x" {
		t.Errorf("the message is %q, %v", text, err)
	}
}

func TestRepeatsFailAndNameTheFirstRow(t *testing.T) {
	m, rows := loadSend(t, "name,phone\nAnn,13800138000\nBob,\nAnn again,+86 138-0013-8000\nCy,\nDi,1.38E+10\n", "template=https://a.com/", "unique=phone")
	rows, err := DecodeRows(EncodeRows(rows))
	if err != nil {
		t.Fatal(err)
	}
	wantDestinations(t, m, rows, 0, "https://a.com/", "https://a.com/", `row 4, column "phone", value "+86 138-0013-8000": repeats row 2`, "https://a.com/",
		`row 6, column "phone", value "1.38E+10": `+lostDigits().Detail)
}

func checkSend(options ...string) error {
	m, _, err := load(ForCampaign, customers, sendForm(options...).Encode())
	if err != nil {
		return err
	}
	m.layout.UploadedAt = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	return m.layout.Check(link.Policy{})
}

func TestBadOptionsOfASendAreRefusedAtOnce(t *testing.T) {
	var many []string
	for i := range MaxLinks + 1 {
		many = append(many, fmt.Sprintf("link=n%d=https://a.com/", i))
	}
	if err := checkSend(many[1:]...); err != nil {
		t.Error(err)
	}
	for options, want := range map[string]string{
		strings.Join(many, "\n"):                       "too_many:links",
		"link=https://a.com/?u={phone}":                "invalid_link:unnamed",
		"link=my offer=https://a.com/":                 "invalid_name:send",
		"link=a=https://a.com/\nlink=A=https://b.com/": "invalid_name:twice",
		"link=a":                                                  "invalid_link:empty",
		"link=a=https://a.com/[phone]":                            "invalid_template:disguised",
		"link=a=https://a.com/{town}":                             "unknown_column",
		"link=a={name}/{phone}":                                   "invalid_template",
		"link=a=https://a.com/\ntemplate=https://b.com/":          "conflicting_options:links",
		"link=a=https://a.com/\nopt_out=b":                        "invalid_link:unknown",
		"link=a={page}\nopt_out=a\nvariants=[{}]":                 "invalid_link:only_opt_out",
		"unique=mail":                                             "unknown_column",
		"bare_code=maybe":                                         "invalid_option:boolean",
		"expires_at=2026-12-30":                                   "invalid_option:past",
		"expires_at=03/04/2027":                                   "ambiguous_date:option",
		"expires_at=soon":                                         "invalid_date",
		"starts_at=2028-01-01\nexpires_at=2027-06-01":             "invalid_option:before_start",
		"max_clicks=0":                                            "invalid_option:up_to",
		"redirect_status=200":                                     "invalid_option:redirect_status",
		`rules=[{"when":{"country":["UK"]},"url":"{page}"}]`:      "invalid_option:condition",
		`rules=[{"when":{"os":["ios"]}}]`:                         "missing_url",
		`variants=a.com,b.com`:                                    "invalid_option:json_list",
		`variants=[{"url":"a.com","weight":50},{"url":"b.com"}]`:  "invalid_option:weights",
		`variants=[{"url":"a.com","name":"B"},{"url":"b.com/b"}]`: "invalid_name:twice",
	} {
		if err := checkSend(strings.Split(options, "\n")...); err == nil || problem.From(err).ID() != want {
			t.Errorf("%.80q gave %v, want %s", options, err, want)
		}
	}
	for _, option := range []string{"link=a=ftp://a.com/", "fallback_url=ftp://a.com/", `variants=[{"url":"ftp://a.com/"}]`} {
		if err := checkSend(option); err == nil || !strings.Contains(err.Error(), "ftp") {
			t.Errorf("%s gave %v", option, err)
		}
	}
}

func FuzzSendOptions(f *testing.F) {
	f.Add("offer={page|a.com}", `[{"url":"b.com/{city|}","weight":2}]`, "2027-03-31 18:00")
	f.Add("＝", `[null]`, "0")
	f.Fuzz(func(t *testing.T, named, variants, expiry string) {
		m, rows, err := load(ForCampaign, customers, sendForm("link="+named, "variants="+variants, "expires_at="+expiry).Encode())
		if err != nil {
			if !problem.Is(err, problem.Invalid) {
				t.Fatal(err)
			}
			return
		}
		for i, variant := range m.layout.Send.DrawVariants(len(rows)) {
			if drafts, err := m.Drafts(rows[i], variant); err == nil && drafts[0].URL == "" {
				t.Fatal("a link has no destination")
			}
		}
	})
}

func TestVariantsAreDealtInProportion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var send Send
		total, n := 0, rapid.IntRange(0, 4000).Draw(t, "rows")
		for _, weight := range rapid.SliceOfN(rapid.IntRange(1, link.MaxWeight), 1, link.MaxVariants).Draw(t, "weights") {
			send.Variants, total = append(send.Variants, Variant{Weight: weight}), total+weight
		}
		counts := make([]int, len(send.Variants))
		for _, variant := range send.DrawVariants(n) {
			counts[variant]++
		}
		for i, v := range send.Variants {
			if off := counts[i]*total - n*v.Weight; off <= -total || off >= total {
				t.Fatalf("%d rows were dealt as %v", n, counts)
			}
		}
	})
	halves := Send{Variants: []Variant{{Weight: 1}, {Weight: 1}}}
	if first := halves.DrawVariants(200); slices.IsSorted(first) || slices.Equal(first, halves.DrawVariants(200)) {
		t.Error("the variants follow the order of the list")
	}
}

func TestOnlyTheAddedColumnsOfAReturnedSendAreStale(t *testing.T) {
	for header, want := range map[string][]int{
		"phone short_url_a short_url_b code_a code_b variant message sms_length sms_parts error clicks clicks_a opted_out link_state note": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13},
		"phone short_url code error":      {1, 2, 3},
		"phone short_url message":         {1},
		"phone short_url_old city":        nil,
		"message short_url error variant": {1, 2},
	} {
		l := Layout{Header: strings.Fields(header), Width: len(strings.Fields(header))}
		if got := l.staleByName(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", header, got, want)
		}
	}
	wantLinks(t, "url,short_url,code,error\na.com/1,https://s.cn/old,old,\n", "", "https://a.com/1")
}

func TestAFurtherCampaignChangesOnlyTheOptionsGiven(t *testing.T) {
	m, rows := loadSend(t, customers, "template=https://a.com/{phone}", "utm_source=sms", "max_clicks=2", "message=Hi {link}")
	next, err := m.layout.With(sendForm("link=offer=https://b.com/{name}", "utm_medium=again", "max_clicks="), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	changed, err := next.Mapper()
	if err != nil || next.Send.Shared.MaxClicks != 0 || next.Send.Message != "Hi {link}" || len(m.layout.UTM) != 1 {
		t.Fatalf("got %+v, %v from %+v", next, err, m.layout)
	}
	wantDestinations(t, changed, rows[:1], 0, "https://b.com/Ann?utm_source=sms&utm_medium=again")
	for option, want := range map[string]string{"message={town}": "unknown_column", "encoding=big5": "unknown_option"} {
		if _, err := m.layout.With(sendForm(option), time.Now()); err == nil || problem.From(err).Code != want {
			t.Errorf("%s gave %v", option, err)
		}
	}
}
