package rig

import (
	"net/http"
	"net/url"
	"testing"
)

// User agents of people and of a chat's link preview.
const (
	Desktop = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36"
	IPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"
	Android = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36"
	Preview = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
)

// AsBrowser gives a request the headers of a person who opens a link in a desktop browser.
func AsBrowser(r *http.Request) {
	r.Header.Set("User-Agent", Desktop)
	r.Header.Set("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8")
	r.Header.Set("Accept-Language", "en-US,en;q=0.9")
}

// Open is [Process.Open] on the first redirect node.
func (in *Installation) Open(t testing.TB, path string, tweaks ...Tweak) *Response {
	t.Helper()
	return in.Redirects[0].Open(t, path, tweaks...)
}

// Node returns the redirect nodes in turn, for any i from zero up.
func (in *Installation) Node(i int) *Process { return in.Redirects[i%len(in.Redirects)] }

// Open gets "/"+path as a browser would, and does not follow the redirect. The path is usually
// a code, and may have escapes and a query.
func (p *Process) Open(t testing.TB, path string, tweaks ...Tweak) *Response {
	t.Helper()
	response, err := p.TryOpen(path, tweaks...)
	return response.bind(t, err)
}

// TryOpen is Open for any goroutine.
func (p *Process) TryOpen(path string, tweaks ...Tweak) (*Response, error) {
	return TrySend(http.MethodGet, p.URL()+"/"+path, nil, append([]Tweak{AsBrowser}, tweaks...)...)
}

// CheckRedirect opens path from any goroutine, and returns an error unless the answer is a 302
// to exactly this destination.
func (p *Process) CheckRedirect(path, destination string, tweaks ...Tweak) error {
	response, err := p.TryOpen(path, tweaks...)
	if err != nil {
		return err
	}
	return response.CheckRedirect(destination)
}

// CheckStatus opens path from any goroutine, and returns an error unless the answer has this status.
func (p *Process) CheckStatus(path string, status int, tweaks ...Tweak) error {
	response, err := p.TryOpen(path, tweaks...)
	if err != nil {
		return err
	}
	return response.Check(status)
}

// Submit posts a form to "/"+path as a browser would.
func (p *Process) Submit(t testing.TB, path string, form url.Values, tweaks ...Tweak) *Response {
	t.Helper()
	tweaks = append([]Tweak{AsBrowser, Header("Content-Type", "application/x-www-form-urlencoded")}, tweaks...)
	response, err := TrySend(http.MethodPost, p.URL()+"/"+path, []byte(form.Encode()), tweaks...)
	return response.bind(t, err)
}
