package message

import (
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

var (
	headers = []string{"name", "city", "姓名", "a|b", "price"}
	cells   = []string{"Ann {link}", "", "李雷", "both", "9"}
	links   = []Link{{"https://s.example/Ab3xY", "Ab3xY"}, {"https://s.example/Zz9", "Zz9"}}
)

func scopeOf(names ...string) Scope {
	return Scope{
		Links:     names,
		HasHeader: func(name string) bool { return slices.Contains(headers, name) },
		Find: func(name string) (int, error) {
			if i := slices.Index(headers, name); i >= 0 {
				return i, nil
			}
			return 0, problem.Field(field, "unknown_column", "there is no column {name:.60q}; the columns are {columns}", name, headers)
		},
	}
}

func cellOf(column int) string { return cells[column] }

func TestMessagesAreFilled(t *testing.T) {
	one, two, bare, voucher := scopeOf(), scopeOf("offer", "stop"), scopeOf(), scopeOf()
	bare.Bare, voucher.OwnCode = true, true
	for _, c := range []struct {
		scope      Scope
		text, want string
	}{
		{one, "Hi {name}: {link} ({code})", "Hi Ann {link}: https://s.example/Ab3xY (Ab3xY)"},
		{one, "{city|your town} {姓名|you}{city|}!", "your town 李雷!"},
		{one, "\ufeff｛姓名｝您好\r\n{{ LINK }} ｛city｜本地｝\r\n", "李雷您好\nhttps://s.example/Ab3xY 本地"},
		{one, "{a|b}, ${{price}}, 20% off, 5% (today) for $5", "both, $9, 20% off, 5% (today) for $5"},
		{bare, "{link} https://a.example", "s.example/Ab3xY https://a.example"},
		{two, "{link:stop} {Link：Offer} {code: stop}", "https://s.example/Zz9 https://s.example/Ab3xY Zz9"},
		{scopeOf("offer"), "{link}", "https://s.example/Ab3xY"},
		{voucher, "{code:link}", "Ab3xY"},
	} {
		template, err := Parse(Tidy(c.text), c.scope)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := template.Fill(cellOf, links); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
	}
}

func TestMessagesThatWouldGoOutWrongAreRefused(t *testing.T) {
	scope := scopeOf("offer", "stop")
	scope.OwnCode = true
	for id, texts := range map[string][]string{
		"invalid_template:brace":       {"Hi {name", "Hi name}", "{{name}"},
		"unknown_column":               {"{nickname}", "{}"},
		"invalid_message:link":         {"{link}", "{link:sale}", "{code:sale}"},
		"invalid_message:code":         {"{code}"},
		"invalid_message:sign":         {"-20% {link}", "=> {link}", "@all {link}", "+++ Sale {link}"},
		"invalid_message:dollar":       {"Hi ${name}"},
		"invalid_message:broken":       {"Hi \xff"},
		"invalid_message:long":         {strings.Repeat("长", MaxCharacters+1)},
		"invalid_message:placeholders": {strings.Repeat("{name}", MaxPlaceholders+1)},
		"invalid_message:disguised": {
			"Hi [name]", "尊敬的【姓名】您好", "尊敬的#姓名#您好", "Hi *|name|*", "20% off %name%", "Hi $name,", "Hi «name»", "<<name>>",
			"See [link]", "See <link:offer>", "点击[链接]领取", "https://a.example/?u=%7Bname%7D",
		},
	} {
		for _, text := range texts {
			if _, err := Parse(text, scope); err == nil || problem.From(err).ID() != id {
				t.Errorf("%.40q: got %v, want %s", text, err, id)
			}
		}
	}
}

func TestSizes(t *testing.T) {
	a := func(n int) string { return strings.Repeat("a", n) }
	for _, c := range []struct {
		rules Rules
		text  string
		want  Size
		over  int
	}{
		{GSM, a(160), Size{160, 1, false}, 0},
		{GSM, a(161), Size{161, 2, false}, 1},
		{GSM, a(159) + "€", Size{161, 2, false}, 1},
		{GSM, a(306), Size{306, 2, false}, 146},
		{GSM, a(310), Size{310, 3, false}, 4},
		{GSM, a(152) + "[" + a(152), Size{306, 3, false}, 1},
		{GSM, "é£ñΩ\n", Size{5, 1, false}, 0},
		{GSM, a(69) + "’", Size{70, 1, true}, 0},
		{GSM, a(70) + "`", Size{71, 2, true}, 1},
		{GSM, a(66) + "😀" + a(66), Size{134, 3, true}, 1},
		{China, a(70), Size{70, 1, true}, 0},
		{China, "【店】" + a(67) + "€", Size{71, 2, true}, 1},
		{China, a(135), Size{135, 3, true}, 1},
	} {
		if got := c.rules.Measure(c.text); got != c.want || got.Over() != c.over {
			t.Errorf("%s, %q: got %+v and %d over, want %+v and %d", c.rules, c.text, got, got.Over(), c.want, c.over)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Hi {name|you} [x] {{link:offer}} %7B 20% $a")
	f.Fuzz(func(t *testing.T, text string) {
		template, err := Parse(Tidy(text), scopeOf("offer", "stop"))
		if err != nil {
			return
		}
		if got := template.Fill(func(int) string { return "" }, links); strings.ContainsAny(got, "{}") {
			t.Errorf("%q left a brace in %q", text, got)
		}
	})
}

func BenchmarkFillAndMeasure(b *testing.B) {
	template, err := Parse("Hi {name}, 20% off in {city|your town} until Sunday: {link:offer} Opt out: {link:stop}", scopeOf("offer", "stop"))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		GSM.Measure(template.Fill(cellOf, links))
	}
}
