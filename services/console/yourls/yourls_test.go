package yourls

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/cloudwego/hertz/pkg/app"
)

func FuzzRead(f *testing.F) {
	const parts = "multipart/form-data; boundary=b"
	f.Add("", "action=shorturl&url=https%3A%2F%2Fexample.com")
	f.Add(parts, "--b\r\nContent-Disposition: form-data; name=\"url\"\r\n\r\nexample.com\r\n--b--\r\n")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		post := func(contentType, body string) *request {
			c := app.NewContext(0)
			c.Request.SetMethod(http.MethodPost)
			c.Request.Header.SetContentTypeBytes([]byte(contentType))
			c.Request.SetBodyStream(strings.NewReader(body), len(body))
			return read(c)
		}
		for name, value := range post(contentType, body).values {
			if value == "" {
				t.Errorf("%q is given, and empty", name)
			}
		}
		if r := post("", "url="+url.QueryEscape(body)); r.err == nil && r.values["url"] != body {
			t.Errorf("%q came as %q", body, r.values["url"])
		}
	})
}
