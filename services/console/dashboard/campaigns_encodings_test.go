package dashboard

import (
	"testing"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/console/dashboard/locale"
)

func TestTheReadersEncodingComesFirst(t *testing.T) {
	for _, c := range []struct{ shown, header, want string }{
		{"en", "", "windows-1252"},
		{"en", "ja,en;q=0.8", "shift_jis"},
		{"en", "en;q=0.5, ru;q=0.9", "windows-1251"},
		{"zh-CN", "", "gb18030"},
		{"zh-CN", "en-US", "gb18030"},
		{"zh-CN", "zh-TW,zh;q=0.9", "big5"},
	} {
		r := &request{c: app.NewContext(0), Locale: &locale.Locale{Tag: c.shown}}
		r.c.Request.Header.Set("Accept-Language", c.header)
		if got := r.encodings(); got[0] != c.want {
			t.Errorf("pages in %s and a browser that asks for %q get %q, want %s first", c.shown, c.header, got, c.want)
		}
	}
}
