package dashboard

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
)

// maxFormBytes holds a link with every rule and variant at its longest, twice.
const maxFormBytes = 4 << 20

// The cookies that static/preferences.js sets.
const (
	languageCookie = "hopline_language"
	themeCookie    = "hopline_theme"
	zoneCookie     = "hopline_zone"
)

// request is one request, with who made it and how they read.
type request struct {
	*locale.Locale
	c      *app.RequestContext
	client accounts.Client
	actor  account.Actor // zero on a public page
	zone   *time.Location
	// values holds the query, followed by the form.
	values  url.Values
	missing missing
}

func (d *Dashboard) newRequest(ctx context.Context, c *app.RequestContext) *request {
	r := &request{
		c: c, client: session.Client(ctx, c), zone: time.UTC,
		Locale: d.locales.Choose(string(c.Cookie(languageCookie)), c.Request.Header.Get("Accept-Language")),
	}
	r.values, _ = url.ParseQuery(string(c.URI().QueryString())) // what is malformed counts as absent
	if zone, err := timezone.Load("tz", string(c.Cookie(zoneCookie))); err == nil {
		r.zone = zone
	}
	return r
}

func (r *request) readForm() error {
	limit := int64(maxFormBytes)
	if r.actor.AccountID == 0 {
		limit = inflight.Small
	}
	form, err := httpserver.ReadForm(r.c, limit)
	for name, values := range form {
		r.values[name] = append(r.values[name], values...)
	}
	return err
}

// text returns a value without the blanks around it.
func (r *request) text(name string) string { return strings.TrimSpace(r.values.Get(name)) }

func (r *request) checked(name string) bool { return r.values.Get(name) == "true" }

// choice is checked for a value that may be absent.
func (r *request) choice(name string) *bool {
	if r.text(name) == "" {
		return nil
	}
	return new(r.checked(name))
}

// number returns a whole number, or zero for none.
func (r *request) number(name string) (int64, error) { return parseNumber(name, r.text(name)) }

func parseNumber(field, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, problem.Field(field, "invalid_number", "must be a whole number")
	}
	return n, nil
}

// deadline returns the time that a choice of so many hours leads to, or zero for never.
func (r *request) deadline(name string) (int64, error) {
	const century = 100 * 366 * 24
	hours, err := r.number(name)
	if hours == 0 {
		return 0, err
	}
	return time.Now().Add(time.Duration(min(hours, century)) * time.Hour).UnixMilli(), nil
}

// id returns the number in the path. Anything else gives one that names nothing.
func (r *request) id() int64 {
	if id, err := strconv.ParseInt(r.c.Param("id"), 10, 64); err == nil && id > 0 {
		return id
	}
	return -1
}

func (r *request) ref() link.Ref {
	return link.Ref{Domain: r.text("domain"), Code: r.values.Get("code")}
}

// scripted reports whether our script made the request, rather than the browser.
func (r *request) scripted() bool { return r.c.Request.Header.Get("Hopline-Script") != "" }

func (r *request) sendJSON(status int, v any) error {
	r.c.SetStatusCode(status)
	r.c.SetContentType("application/json")
	return json.NewEncoder(r.c.Response.BodyWriter()).Encode(v)
}

// goTo leads to another page, which shows the notice if there is one.
func (r *request) goTo(location, notice string) error {
	if r.scripted() {
		return r.sendJSON(http.StatusOK, map[string]string{"location": location, "notice": notice})
	}
	r.c.Header("Location", location)
	r.c.SetStatusCode(http.StatusSeeOther)
	return nil
}

// done ends an action. Unless err is set, the page that it came from is loaded again.
func (r *request) done(err error, notice string) error {
	if err != nil {
		return err
	}
	if r.scripted() {
		return r.goTo("", notice)
	}
	from, err := url.Parse(r.c.Request.Header.Get("Referer"))
	if err != nil {
		return r.goTo(home, notice)
	}
	return r.goTo(ownPath(from.RequestURI()), notice)
}

// ownPath returns path if it is one of the dashboard's, and otherwise home.
func ownPath(path string) string {
	u, err := url.Parse(path)
	if err != nil || !strings.HasPrefix(path, "/-/") || strings.Contains(u.Path, "..") || strings.Contains(u.Path, `\`) {
		return home
	}
	return path
}

// download streams a file, and closes it.
func (r *request) download(fileName, contentType string, file io.ReadCloser) error {
	stream.File(r.c, fileName, contentType, file)
	return nil
}

// address returns a path with a query of the pairs whose values are not empty.
func address(path string, pairs ...string) string { return addressWith(path, url.Values{}, pairs...) }

func addressWith(path string, query url.Values, pairs ...string) string {
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// idempotencyKey is the same when a form is sent again unchanged, as after a
// lost answer.
func (r *request) idempotencyKey() string { return r.c.Request.Header.Get("Idempotency-Key") }
