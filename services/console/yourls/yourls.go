// Package yourls speaks the API of YOURLS. Each action reads a request, calls a
// service of the console, and writes what it returns as YOURLS would.
package yourls

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/protocol"
	"github.com/cloudwego/hertz/pkg/route"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/slots"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	path = "/yourls-api.php"
	// maxFormBytes has room for the longest URL and title, escaped. A form is read
	// before its sender is known.
	maxFormBytes = 64 << 10
	requestKey   = "yourls.request"
)

// parameters are all that an action can take.
var parameters = strings.Fields("signature username password action format callback url keyword title shorturl filter limit start db domain")

// Config is what the actions call.
type Config struct {
	Router *api.Router
	Gate   *session.Gate
	Links  *links.Service
	// Lists bounds the requests that count all links.
	Lists *slots.Pool
	// Visit answers a visitor. It is nil in a process that serves no redirects.
	Visit app.HandlerFunc
}

type server struct{ Config }

// Mount adds the one route.
func Mount(engine *route.Engine, cfg Config) {
	s, foreign := server{cfg}, cfg.Router.Foreign(cfg.Gate.ByKey(keyOf), writeProblem)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		serve := foreign.Serve(method+" "+path, 0, s.answer)
		engine.Handle(method, path, func(ctx context.Context, c *app.RequestContext) {
			r := read(c)
			if s.visited(ctx, c, r) {
				return
			}
			c.Set(requestKey, r)
			c.Header("Access-Control-Allow-Origin", "*") // safe, as JSONP is, because no cookie is read
			serve(ctx, c)
		})
	}
}

// visited answers a request that is no call, if a link of format 1 has the path as its code.
func (s server) visited(ctx context.Context, c *app.RequestContext, r *request) bool {
	if s.Visit == nil || r.err != nil || cmp.Or(r.values["action"], r.values["signature"], r.values["username"]) != "" {
		return false
	}
	if len(r.body) > 0 {
		c.Request.SetBodyStream(bytes.NewReader(r.body), len(r.body))
	}
	if s.Visit(ctx, c); c.Response.StatusCode() != http.StatusNotFound {
		return true
	}
	c.Response.Reset()
	return false
}

// request is the parameters of a call. Those of a form take the place of the query's.
type request struct {
	values map[string]string
	body   []byte
	err    error
}

func requestOf(c *app.RequestContext) *request { return c.Value(requestKey).(*request) }

func read(c *app.RequestContext) *request {
	r := &request{values: map[string]string{}}
	c.QueryArgs().VisitAll(r.set)
	if !c.IsPost() {
		return r
	}
	if r.body, r.err = httpserver.ReadBody(c, maxFormBytes); r.err != nil {
		return r
	}
	// PHP's own HTTP client sends a list of fields in parts.
	if kind, options, _ := mime.ParseMediaType(string(c.ContentType())); kind == "multipart/form-data" {
		if r.readParts(options["boundary"]) != nil {
			r.err = problem.New(problem.Malformed, "malformed_form:parts", "the body is not a multipart form")
		}
		return r
	}
	var form protocol.Args
	form.ParseBytes(r.body)
	form.VisitAll(r.set)
	return r
}

func (r *request) set(name, value []byte) {
	if len(value) > 0 {
		r.values[string(name)] = string(value)
	}
}

func (r *request) readParts(boundary string) error {
	for parts := multipart.NewReader(bytes.NewReader(r.body), boundary); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		r.set([]byte(part.FormName()), value)
	}
}

// check refuses a parameter that would otherwise be dropped, such as a plugin's, or the
// rest of a URL that was not escaped. Names that start with _ pass, as those that defeat a cache do.
func (r *request) check() error {
	for name := range r.values {
		if !strings.HasPrefix(name, "_") && !slices.Contains(parameters, name) {
			return api.Unsupported(api.Excerpt(name), "there is no such parameter, and an & within a URL must be escaped")
		}
	}
	_, err := r.format()
	return err
}

// keyOf also takes a key as the password, for clients that know no signature.
func keyOf(c *app.RequestContext) (string, error) {
	r := requestOf(c)
	key := strings.TrimSpace(cmp.Or(r.values["signature"], r.values["password"]))
	switch {
	case r.err != nil:
		return "", r.err
	case r.values["timestamp"] != "":
		return "", problem.New(problem.Unauthenticated, "unauthenticated:timed", "a timed signature cannot be checked, because keys are stored as hashes; send the API key itself as signature")
	case key == "":
		return "", problem.New(problem.Unauthenticated, "unauthenticated:yourls", "send an API key as signature")
	}
	return key, nil
}
