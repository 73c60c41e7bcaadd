package httpserver

import (
	"errors"
	"io"
	"net/url"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/problem"
)

// A body must arrive at leastRate bytes a second, on average, after bodyGrace.
const (
	bodyGrace = 20 * time.Second
	leastRate = 1024
)

// Body returns the request's body, for reading before the handler returns. Its
// errors are problems: TooLarge past limit bytes, or Malformed.
func Body(c *app.RequestContext, limit int64) io.Reader {
	return &body{c: c, limit: limit}
}

type body struct {
	c           *app.RequestContext
	limit, read int64
	waited      time.Duration
}

func (b *body) Read(p []byte) (int, error) {
	if int64(b.c.Request.Header.ContentLength()) > b.limit {
		return 0, b.tooLarge()
	}
	if !b.c.Request.IsBodyStream() {
		return 0, io.EOF
	}
	// Hertz would fill a larger buffer from beyond the body's end.
	if length := int64(b.c.Request.Header.ContentLength()); length > b.read {
		p = p[:min(int64(len(p)), length-b.read)]
	}
	if meter, ok := b.c.Value(meterKey).(*conn); ok {
		meter.unclaimed, p = 0, p[:min(len(p), maxUnclaimed/4)]
	}
	start := time.Now()
	n, err := b.c.RequestBodyStream().Read(p)
	b.read, b.waited = b.read+int64(n), b.waited+time.Since(start)
	switch {
	case b.read > b.limit:
		return 0, b.tooLarge()
	case b.waited > bodyGrace+time.Duration(b.read/leastRate)*time.Second:
		return 0, b.refuse(problem.New(problem.Malformed, "body_too_slow", "the body is arriving at less than {least} bytes a second", leastRate))
	case err != nil && !errors.Is(err, io.EOF):
		return n, b.refuse(problem.New(problem.Malformed, "body_incomplete", "the body stopped after {size} bytes", b.read))
	}
	return n, err
}

func (b *body) tooLarge() error {
	return b.refuse(problem.New(problem.TooLarge, "body_too_large", "the body is larger than the limit of {limit} bytes", b.limit))
}

func (b *body) refuse(err error) error {
	b.c.SetConnectionClose()
	return err
}

// HoldBody gives read a Body whose bytes count against a budget, until the answer
// has been written. If they do not fit, its error is RateLimited.
func HoldBody(c *app.RequestContext, limit int64, budget *inflight.Budget, read func(io.Reader, *inflight.Share) error) error {
	body, share := Body(c, limit), budget.Share()
	err := read(share.Reader(body), share)
	if share.Holds() {
		go func(answered <-chan struct{}) {
			<-answered
			share.Release()
		}(c.Finished())
	}
	if err == nil {
		return nil
	}
	share.Release()
	// A client that is still sending would miss the answer, unless Body itself gave up.
	if !c.Response.ConnectionClose() {
		_, _ = io.Copy(io.Discard, body)
	}
	return err
}

// ReadBody returns the whole of Body, which counts against inflight.Requests.
func ReadBody(c *app.RequestContext, limit int64) (data []byte, err error) {
	err = HoldBody(c, limit, inflight.Requests, func(body io.Reader, _ *inflight.Share) error {
		data, err = io.ReadAll(body)
		return err
	})
	return data, err
}

// ReadForm returns the fields of a URL-encoded Body.
func ReadForm(c *app.RequestContext, limit int64) (url.Values, error) {
	data, err := ReadBody(c, limit)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(data))
	if text, _ := url.QueryUnescape(string(data)); err != nil || !utf8.ValidString(text) {
		return nil, problem.New(problem.Malformed, "malformed_form", "the body is not a URL-encoded form in UTF-8")
	}
	return form, nil
}

// SetRetryAfter adds the Retry-After header, if the problem calls for one.
func SetRetryAfter(c *app.RequestContext, p *problem.Error) {
	if p.Kind == problem.RateLimited || p.Kind == problem.Unavailable {
		c.Header("Retry-After", strconv.Itoa(max(int((p.RetryAfter+time.Second-1)/time.Second), 1)))
	}
}
