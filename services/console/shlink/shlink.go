// Package shlink speaks Shlink's REST API. Each handler reads a request, calls a
// service of the console, and writes what it returns as Shlink would.
package shlink

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/route"
	"github.com/cloudwego/hertz/pkg/route/param"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/slots"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/problem"
)

// version is the last Shlink before rules by address. Clients offer features by it.
const version = "4.1.0"

const shortenPath = "/short-urls/shorten"

// Config is what the routes call.
type Config struct {
	Router  *api.Router
	Gate    *session.Gate
	Links   *links.Service
	Stats   *stats.Service
	Domains *domains.Service
	// Lists bounds the requests that count a whole list.
	Lists *slots.Pool
}

type server struct{ Config }

// endpoint is a route below /rest/v3. query names its parameters.
type endpoint struct {
	method, path, query string
	handler             api.Handler
	options             api.Option
}

// endpoints are tried in order. A {name} may hold slashes, so a code that ends like
// one of the routes needs its slashes escaped.
func (s server) endpoints() []endpoint {
	const (
		page   = " page itemsPerPage"
		visits = "startDate endDate excludeBots domain" + page
		tags   = "searchTerm orderBy" + page
		filter = "searchTerm tags tagsMode excludeTags excludeTagsMode startDate endDate domain excludeMaxVisitsReached excludePastValidUntil"
	)
	return []endpoint{
		{http.MethodPost, "/short-urls", "", s.create, 0},
		{http.MethodGet, "/short-urls", filter + " orderBy" + page, s.counted(s.list), 0},
		{http.MethodGet, shortenPath, "apiKey longUrl format", s.shorten, 0},
		{http.MethodGet, "/short-urls/{code}/visits", visits, s.counted(s.linkVisits), 0},
		{http.MethodDelete, "/short-urls/{code}/visits", "domain", s.deleteVisits, 0},
		{http.MethodGet, "/short-urls/{code}/redirect-rules", "domain", s.rules, 0},
		{http.MethodPost, "/short-urls/{code}/redirect-rules", "domain", s.setRules, 0},
		{http.MethodGet, "/short-urls/{code}", "domain", s.get, 0},
		{http.MethodPatch, "/short-urls/{code}", "domain", s.update, 0},
		{http.MethodDelete, "/short-urls/{code}", "domain", s.remove, 0},
		{http.MethodGet, "/visits", "", s.overview, 0},
		{http.MethodGet, "/visits/non-orphan", visits, s.counted(s.allVisits), 0},
		{http.MethodGet, "/visits/orphan", visits + " type", orphanVisits, 0},
		{http.MethodDelete, "/visits/orphan", "", deleteOrphanVisits, 0},
		{http.MethodGet, "/tags", tags, s.counted(s.tags), 0},
		{http.MethodGet, "/tags/stats", tags, s.counted(s.tagStats), 0},
		{http.MethodGet, "/tags/{tag}/visits", visits, s.counted(s.tagVisits), 0},
		{http.MethodPut, "/tags", "", s.renameTag, api.Long},
		{http.MethodDelete, "/tags", "tags", s.removeTags, api.Long},
		{http.MethodGet, "/domains", "", s.domains, 0},
		{http.MethodPatch, "/domains/redirects", "", s.setRedirects, 0},
		{http.MethodGet, "/domains/{domain}/visits", "startDate endDate excludeBots" + page, s.counted(s.domainVisits), 0},
		{http.MethodGet, "/mercure-info", "", mercureInfo, 0},
	}
}

// mounted is an endpoint that is ready to serve.
type mounted struct {
	endpoint
	pattern   *regexp.Regexp
	parameter string
	serve     app.HandlerFunc
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// Mount adds the routes. It leaves /rest itself to a link of that code.
func Mount(engine *route.Engine, cfg Config) {
	foreign := cfg.Router.Foreign(cfg.Gate.ByKey(keyOf), writeProblem)
	var routes []mounted
	for _, e := range (server{cfg}).endpoints() {
		routes = append(routes, mounted{
			endpoint:  e,
			pattern:   regexp.MustCompile(`^/+rest/v[123]` + pathParameter.ReplaceAllString(e.path, `(.+?)`) + `/?$`),
			parameter: strings.Trim(pathParameter.FindString(e.path), "{}"),
			serve:     foreign.Serve(e.method+" /rest/v3"+e.path, e.options, withKnownQuery(strings.Fields(e.query), e.handler)),
		})
	}
	unknown := foreign.Serve("unknown", api.Public, func(context.Context, *api.Call) error {
		return problem.New(problem.NotFound, "no_such_route:shlink", "Hopline has no such route and method of Shlink's API")
	})
	dispatch := func(ctx context.Context, c *app.RequestContext) {
		for i := range routes {
			if routes[i].matches(c) {
				routes[i].serve(ctx, c)
				return
			}
		}
		unknown(ctx, c)
	}
	for _, prefix := range []string{"/rest/v1", "/rest/v2", "/rest/v3"} {
		engine.Any(prefix+"/*path", allowAnyOrigin, dispatch)
	}
}

// matches goes by the path as it was sent, which Hertz decodes before it routes.
// If it reports true, the path's parameter is set.
func (m *mounted) matches(c *app.RequestContext) bool {
	if m.method != string(c.Method()) || (m.path == shortenPath && !asksToShorten(c)) {
		return false
	}
	match := m.pattern.FindSubmatch(c.URI().PathOriginal())
	if match == nil || m.parameter == "" {
		return match != nil
	}
	value, err := url.PathUnescape(string(match[1]))
	c.Params = append(c.Params[:0], param.Param{Key: m.parameter, Value: value})
	return err == nil
}

// asksToShorten tells that route from a link with the code "shorten".
func asksToShorten(c *app.RequestContext) bool {
	return c.IsGet() && strings.HasSuffix(string(c.Path()), shortenPath) && (c.QueryArgs().Has("longUrl") || c.QueryArgs().Has("apiKey"))
}

func keyOf(c *app.RequestContext) (string, error) {
	key := c.Request.Header.Get("X-Api-Key")
	if asksToShorten(c) {
		key = cmp.Or(c.Query("apiKey"), key)
	}
	if key = strings.TrimSpace(key); key == "" {
		return "", problem.New(problem.Unauthenticated, "unauthenticated:shlink", "send an API key in the header X-Api-Key")
	}
	return key, nil
}

// allowAnyOrigin is safe because no route reads a cookie.
func allowAnyOrigin(_ context.Context, c *app.RequestContext) {
	c.Header("Access-Control-Allow-Origin", "*")
	if string(c.Method()) != http.MethodOptions {
		return
	}
	c.Header("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	c.Header("Access-Control-Allow-Headers", "X-Api-Key, Content-Type, *")
	c.Header("Access-Control-Max-Age", "3600")
	c.AbortWithStatus(http.StatusNoContent)
}

// counted gives a handler a slot for as long as it runs.
func (s server) counted(handler api.Handler) api.Handler {
	return func(ctx context.Context, c *api.Call) error {
		release, err := s.Lists.Take(c.Actor.WorkspaceID)
		if err != nil {
			return err
		}
		defer release()
		return handler(ctx, c)
	}
}

// MountHealth adds the health check, which needs no key and gives no reason.
func MountHealth(engine *route.Engine, ready func(context.Context) error) {
	health := func(ctx context.Context, c *app.RequestContext) {
		status, word := http.StatusOK, "pass"
		if ready(ctx) != nil {
			status, word = http.StatusServiceUnavailable, "fail"
		}
		c.Header("Cache-Control", "no-store")
		c.JSON(status, object{"status": word, "version": version, "links": object{"about": "https://shlink.io", "project": "https://github.com/hopline/hopline"}})
		c.SetContentType("application/health+json")
	}
	for _, prefix := range []string{"/rest", "/rest/v1", "/rest/v2", "/rest/v3"} {
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodOptions} {
			engine.Handle(method, prefix+"/health", allowAnyOrigin, health)
		}
	}
}

// mercureInfo tells clients to do without live updates.
func mercureInfo(_ context.Context, c *api.Call) error {
	writeError(c.RequestContext, http.StatusNotImplemented, "mercure-not-configured", "Mercure integration not configured", object{"detail": "Hopline has no Mercure hub"})
	return nil
}
