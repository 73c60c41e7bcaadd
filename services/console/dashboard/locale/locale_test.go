package locale

import (
	"testing"
)

func TestWording(t *testing.T) {
	set, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	en, zh := set.Choose("", "fr, zh;q=0.5, en;q=0.8"), set.Choose("nonsense!", "zh-TW,en;q=0.9;q=0.9")
	for i, c := range []struct{ got, want any }{
		{en.N(1, "%d link", "%d links"), "1 link"},
		{en.N(1200, "%d link", "%d links"), "1,200 links"},
		{zh.N(1, "%d link", "%d links"), "1 条链接"},
		{zh.T("%d of %d recipients clicked", 2, 5), "5 位收件人中有 2 位点击"},
		{en.Short(9999), "9,999"},
		{en.Short(12_549), "12.5K"},
		{en.Short(999_990), "1M"},
		{zh.Short(12_549), "1.3万"},
		{Percent(1, 1_000_000), "<0.1%"},
		{Percent(999_999, 1_000_000), "99.9%"},
		{zh.Country("DE"), "德国"},
		{en.Country(""), ""},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
}
