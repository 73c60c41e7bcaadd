package message

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/link"
)

// A link of this setup has 31 characters.
var setup = Setup{BaseURL: "https://go.shop.example", CodeLength: 7}

func surveyOf(t *testing.T, text string, scope Scope, setup Setup, names ...string) *Summary {
	t.Helper()
	template, err := Parse(text, scope)
	if err != nil {
		t.Fatal(err)
	}
	s := NewSurvey(template, setup)
	for i, name := range names {
		s.Add(Row{Number: int64(i + 2), Cell: func(int) string { return name }})
	}
	return s.Summary()
}

func want(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestSurveyCountsPartsAndFindsSavings(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	setup := setup
	setup.Others = []*link.Domain{{Host: "shop.example", BaseURL: "https://shop.example"}, {Host: "longer.shop.example", BaseURL: "https://longer.shop.example"}}
	sum := surveyOf(t, "{name} {link}", scopeOf(), setup, x(128), x(129), x(136), x(138), "Zoë Zoë")
	want(t, "parts", sum.ByParts, []PartCount{{1, 2}, {2, 3}})
	want(t, "totals", [3]int64{sum.Rows, sum.Parts, sum.UnicodeRows}, [3]int64{5, 8, 1})
	want(t, "longest", [2]any{sum.Longest[0].Row, sum.Longest[0].Size}, [2]any{int64(5), Size{170, 2, false}})
	want(t, "characters", sum.Characters, []Character{{Rune: 'ë', Column: 0, FirstRow: 6, Rows: 1}})
	want(t, "savings", sum.Savings, []Saving{
		{BareShortCode, 5, map[string]string{"bare_links": "true", "code_length": "5"}, 3, 3},
		{ShortText, 10, nil, 3, 3},
		{BareLinks, 0, map[string]string{"bare_links": "true"}, 2, 2},
		{NewDomain, 7, nil, 2, 2},
		{OtherDomain, 0, map[string]string{"domain": "shop.example"}, 1, 1},
		{ShortCode, 6, map[string]string{"code_length": "6"}, 1, 1},
	})

	sum = surveyOf(t, "Don’t miss it – {name}, all is half price this week: {link}", scopeOf(), setup, "Ann", "Zoë")
	want(t, "characters", sum.Characters, []Character{{'–', InText, 2, 2}, {'’', InText, 2, 2}, {'ë', 0, 3, 1}})
	want(t, "plain text", sum.Savings[1], Saving{PlainText, 0, map[string]string{"message": "Don't miss it - {name}, all is half price this week: {link}"}, 1, 1})
}

func TestNoGuessableCodeIsProposed(t *testing.T) {
	names := strings.Fields(strings.Repeat("xx ", 7000))
	for _, saving := range surveyOf(t, strings.Repeat("x", 128)+"{name} {link}", scopeOf(), setup, names...).Savings {
		if saving.Kind == ShortCode {
			t.Errorf("got %+v for 7,000 links", saving)
		}
	}
}

func TestSavingsAreWhatTheChangeWouldSave(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aaaaaaaa€[😀李")
	for round := range 12 {
		names := make([]string, 50)
		for i := range names {
			for range random.IntN(300) {
				names[i] += string(alphabet[random.IntN(len(alphabet)-round%6)])
			}
		}
		const text = "{link} {name} {code}"
		before := surveyOf(t, text, scopeOf(), setup, names...)
		for _, saving := range before.Savings {
			scope, changed := scopeOf(), setup
			switch scope.Bare = saving.Options["bare_links"] != ""; saving.Kind {
			case ShortCode, BareShortCode:
				changed.CodeLength = saving.Length
			case NewDomain:
				changed.BaseURL = "https://" + strings.Repeat("y", saving.Length)
			case ShortText:
				continue
			}
			want(t, fmt.Sprint(round, saving), saving.Parts, before.Parts-surveyOf(t, text, scope, changed, names...).Parts)
		}
	}
}

func TestWarnings(t *testing.T) {
	china := setup
	china.Rules = China
	for text, warnings := range map[string][]Warning{
		"【店】{name}您好 {link} 拒收请回复R":  {{StrayBrackets, "", 1}},
		"您好 {link}，拒收请回复R【店】":        nil,
		"{name}您好 {link} 回T退订":       {{NoSignature, "", 1}, {NoOptOut, "", 2}},
		"【店】您好 {link}拒收请回复R":         {{LinkTouches, "{link}", 2}},
		"【店】您好，拒收请回复R":               {{LinkUnused, "{link}", 2}},
		"【店】s.example/{code} 拒收请回复R": nil,
	} {
		want(t, text, surveyOf(t, text, scopeOf(), china, "李雷", "【韩梅梅】").Warnings, warnings)
	}
	want(t, "GSM", surveyOf(t, "{link:a}. Or {link:b}.Bye", scopeOf("a", "b", "c"), setup, "").Warnings, []Warning{{LinkTouches, "{link:b}", 1}, {LinkUnused, "{link:c}", 1}})
}

func TestPastedURLsAreNamed(t *testing.T) {
	for _, c := range []struct {
		text, want string
		found      []Pasted
	}{
		{
			"Sale (https://shop.example/sale.html?u={phone|0}). Stop: www.shop.example/unsubscribe!", "Sale ({link:sale}). Stop: {link:optout}!",
			[]Pasted{{"sale", "https://shop.example/sale.html?u={phone|0}", false}, {"optout", "https://www.shop.example/unsubscribe", true}},
		},
		{
			"点击https://a.cn/offer?u={手机号}领取，或 b.cn/offer/12。b.cn/offer/12", "点击{link:offer2}领取，或 {link:offer3}。{link:offer3}",
			[]Pasted{{"offer2", "https://a.cn/offer?u={手机号}", false}, {"offer3", "https://b.cn/offer/12", false}},
		},
		{"https://a.fr/café https://b.fr https://c.fr", "{link:caf} {link:b} https://c.fr", []Pasted{{"caf", "https://a.fr/café", false}, {"b", "https://b.fr", false}}},
		{text: "https://a.cn/x/活动 ann@b.com/x Mon.Tue/Wed go.cn/{code} {city|https://c.cn/x} https://own.example/abc"},
	} {
		got, found := NameURLs(c.text, []string{"Offer"}, 2, func(url string) bool { return link.HostOf(url) == "own.example" })
		if want(t, c.text, found, c.found); c.found == nil {
			c.want = c.text
		}
		want(t, c.text, got, c.want)
	}
	want(t, "named", NameLink("{link} {{ code }} {link:b} {name}", "a"), "{link:a} {{code:a}} {link:b} {name}")
}

func FuzzNameURLs(f *testing.F) {
	f.Add("See https://a.example/x?u={name}. 或 www.b.cn/活动")
	f.Fuzz(func(t *testing.T, text string) {
		if got, found := NameURLs(text, nil, 20, func(string) bool { return false }); len(found) == 0 && got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func BenchmarkSurvey(b *testing.B) {
	template, err := Parse("【小店】{name}您好，会员日全场八折，点击 {link:offer} 领取，退订 {link:stop} 拒收请回复R", scopeOf("offer", "stop"))
	if err != nil {
		b.Fatal(err)
	}
	s := NewSurvey(template, setup)
	for b.Loop() {
		s.Add(Row{Cell: cellOf})
	}
}
