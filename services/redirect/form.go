package redirect

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

const maxFormBytes = 16 << 10

// The fields of the pages' forms.
const (
	passwordField = "password"
	// referrerField carries the Referer of the request that got the form, since
	// the post's own names the form's page. It is in base64, to pass any bytes.
	referrerField = "referrer"
	// visitField is random, and tells a form sent twice from two visits.
	visitField = "visit"
	proofField = "proof"
	// onwardField comes of the neutral page's button, which no script presses.
	onwardField = "onward"
)

// readForm sets v.form, if the request is a post.
func (v *visit) readForm() (err error) {
	if v.form == nil && v.c.Request.Header.IsPost() {
		v.form, err = httpserver.ReadForm(v.c, maxFormBytes)
	}
	return err
}

// referrer returns where the visitor came from, before any of our pages.
func (v *visit) referrer() []byte {
	if v.form.Has(referrerField) {
		carried, _ := base64.RawURLEncoding.DecodeString(v.form.Get(referrerField)) // only a forged one fails
		return carried
	}
	header := v.c.Request.Header.Peek("Referer")
	from, err := url.Parse(string(header))
	if v.form != nil && err == nil && strings.EqualFold(from.Host, string(v.c.Request.URI().Host())) {
		return nil
	}
	return header
}

// showForm shows a page whose form has hidden fields, given as names and values.
func (v *visit) showForm(p page, fields ...string) {
	referrer := v.referrer()
	fields = append(fields, referrerField, base64.RawURLEncoding.EncodeToString(referrer[:min(len(referrer), click.MaxReferrer)]))
	var inputs []byte
	for i := 0; i < len(fields); i += 2 {
		inputs = fmt.Appendf(inputs, `<input type="hidden" name="%s" value="%s">`, fields[i], html.EscapeString(fields[i+1]))
	}
	v.write(p, bytes.Replace(v.worded(p), []byte(hiddenFields), inputs, 1))
}
