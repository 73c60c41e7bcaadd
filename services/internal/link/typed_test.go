package link

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestTheURLIsTakenOutOfSharedText(t *testing.T) {
	const x = "https://example.com/x"
	for text, want := range map[string]string{
		"春季大促" + x + " 复制打开":                         x,
		"【商城】" + x + "?tk=a1 CZ01 「春装」点击链接直接打开":      x + "?tk=a1",
		"7.43 复制打开，看看 " + x + "/ a@b.cN 01/23 abc:/": x + "/",
		"快看：" + x + "，满100减20":                       x,
		x + " 复制打开":                                  x,
		x + "，复制打开":                                  x,
		"example.com/x 复制打开":                         x,
		"Sale:" + x:                                  x,
		"Look (" + x + ").":                          x,
		"[Sale](" + x + ")":                          x,
		"Sale\n<" + x + ">\nNow":                     x,
		"See " + x + "_(y), or " + x + "_(y)":        x + "_(y)",
		"春节 - 百科 https://example.com/wiki/春节":        "https://example.com/wiki/春节",
		"example.com/x":                              x,
		"":                                           "",
	} {
		if got, err := TypedURL("url", text); got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAURLThatStandsAloneIsLeftAsItIs(t *testing.T) {
	for _, url := range []string{
		"https://example.com/a.", "https://example.com/my file.pdf", "https://example.com/?q=red shoes&page=2", "https://例子。中国/春节",
		"https://example。com/", "https://example.com/wiki/你好，世界", "https://example.com/wiki/《诗经》", "https://example.com/2024春节",
		"https://example.com/r?to=https://example.org/", "weixin://open?url=https://example.org/ x", "sms:1?body=see https://example.org/",
	} {
		if got, err := TypedURL("url", url); got != url || err != nil {
			t.Errorf("%q gave %q, %v", url, got, err)
		}
	}
	if got, _ := TypedURL("url", "example.com/r?to=https://example.org/"); got != "https://example.com/r?to=https://example.org/" {
		t.Errorf("a URL within a URL gave %q", got)
	}
}

func TestTextThatCanBeReadTwoWaysIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"春季大促https://example.com/x复制打开":                      "words",
		"大促 https://example.com/x复制打开":                       "words",
		"大促https://example.com/春节":                           "words",
		"https://example.com/s?q=iphone 手机":                  "words",
		"https://example.com/x have a look":                  "words",
		"https://example.com/a https://example.com/b":        "several",
		"领券 https://example.com/a 退订 https://example.com/ab": "several",
	} {
		if got, err := TypedURL("url", text); err == nil || problem.From(err).Variant != want {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func FuzzTypedURL(f *testing.F) {
	f.Add("春季大促https://example.com/x 复制打开")
	f.Add("(example.com/a b).")
	f.Fuzz(func(t *testing.T, text string) {
		url, err := TypedURL("url", text)
		if err != nil && problem.From(err).Field != "url" || !strings.Contains("https://"+text, strings.TrimPrefix(url, "https://")) {
			t.Fatalf("got %q, %v", url, err)
		}
	})
}
