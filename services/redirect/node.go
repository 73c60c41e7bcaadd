// Package redirect is the read path: it answers requests for short links, and
// records each one before it replies.
package redirect

import (
	"context"
	"log/slog"
	"net/http"
	"net/textproto"
	"regexp"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/route"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

// Config is what a Node depends on.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Follower  *changelog.Follower
	Spool     *spool.Spool
	Limiter   *ratelimit.Limiter
	Agents    *useragent.Parser
	Redis     *redis.Client // may be nil
	Geo       *geo.DB       // may be nil

	// Masker cuts each address before its click is recorded.
	Masker     click.Masker
	CacheBytes int
	// MaxStale is how long cached links are served while their shard is cut off.
	MaxStale time.Duration
	// CountryHeader, if set, is where a trusted proxy puts the visitor's country.
	CountryHeader string
	// Home, if set, is where the root of the default domain leads when that
	// domain has no root URL.
	Home string
	// HomeHost, if set, is the only host whose root leads to Home.
	HomeHost string

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Node serves short links.
type Node struct {
	cfg      Config
	metrics  *metrics
	resolver *resolver
	pages    pages

	passwords *passwords
	repeats   repeats
	suspects  suspects
	puzzleKey []byte
	clickIDs  *clickIDs

	// spending has places, for each server, for queries about max_clicks. A
	// crowd on one link waits on its row, and must not take every connection.
	spending []chan struct{}
	// complaints keeps an outage from writing a line for every visitor.
	complaints rate.Sometimes
}

// New returns a Node with an empty cache.
func New(cfg Config) *Node {
	cfg.CountryHeader = textproto.CanonicalMIMEHeaderKey(cfg.CountryHeader)
	n := &Node{cfg: cfg, metrics: newMetrics(cfg.Metrics), pages: renderPages(), complaints: rate.Sometimes{Interval: 5 * time.Second}}
	n.passwords, n.repeats.redis, n.puzzleKey = newPasswords(cfg.Limiter), cfg.Redis, cfg.Store.Installation.Key("redirect puzzles")
	n.clickIDs = newClickIDs(cfg.Store.Installation)
	n.resolver = newResolver(cfg, n.metrics)
	for range cfg.Store.Servers() {
		n.spending = append(n.spending, make(chan struct{}, 8))
	}
	watchCache(cfg.Metrics, n.resolver.cache, n.resolver.runs)
	return n
}

// Mount makes the node answer every path that nothing else on engine does.
func (n *Node) Mount(engine *route.Engine) {
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost} {
		engine.Handle(method, "/*code", n.Handle)
	}
}

// HotLinks returns at most count of the most requested cached links.
func (n *Node) HotLinks(count int) []HotLink {
	return n.resolver.cache.hottest(count, momentOf(n.cfg.Follower.Now()))
}

// Handle answers one request. For a plain, cached link it allocates nothing.
func (n *Node) Handle(ctx context.Context, c *app.RequestContext) {
	v := visit{Node: n, c: c, view: n.cfg.Directory.Current(), now: time.Now()}
	v.click.At, v.addr = v.now.UnixMilli(), httpserver.ClientAddr(ctx, c)
	if err := v.route(ctx); err != nil {
		v.refuse(ctx, err)
	}
	if counter := n.metrics.responses[c.Response.StatusCode()]; counter != nil {
		counter.Inc()
	}
	n.metrics.duration.Observe(time.Since(v.now).Seconds())
}

// maxStrays is how many characters may cling to the end of a link.
const maxStrays = 8

func (v *visit) route(ctx context.Context) error {
	if ban, ok := v.view.Ban(v.addr, v.click.At); ok && !ban.Automatic {
		v.show(forbiddenPage)
		return nil
	}
	domain, err := v.domain(ctx)
	if err != nil {
		return err
	}
	code := httpserver.Borrow(v.c.Request.URI().Path()[1:])
	if v.suspects.has(v.addr, v.click.At) && code != "" && !link.Reserved(code) && v.view.File(domain.Key(code)) == nil {
		if err := v.readForm(); err != nil {
			return err
		}
		if !v.proven(domain.ID, code) {
			v.askProof(domain.ID, code)
			return nil
		}
	}
	for strays, more := 0, code != ""; more && strays <= maxStrays; strays++ {
		e, err := v.resolver.resolve(ctx, domain.Key(code), v.cfg.Follower.At(v.now))
		if err != nil {
			return err
		}
		if e != nil {
			return v.answer(ctx, domain, e)
		}
		code, more = link.TrimStray(code)
	}
	if served, err := v.serveFile(ctx, domain); served || err != nil {
		return err
	}
	v.other(ctx, domain)
	return nil
}

// domain picks the domain by the Host header. Taking an unknown host for the
// default domain needs a fresh look, in case it was added a moment ago.
func (v *visit) domain(ctx context.Context) (*link.Domain, error) {
	host, _ := link.SplitPort(httpserver.Borrow(v.c.Request.URI().Host()))
	if domain := v.view.DomainByHost(host); domain != nil {
		return domain, nil
	}
	if link.IsAddress(host) {
		return v.view.DefaultDomain(), nil
	}
	host, _ = link.CleanHost(strings.Clone(host))
	if v.view.DomainByHost(host) == nil && !link.IsAddress(host) {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		fresh, err := v.cfg.Directory.Paced(ctx)
		if err != nil {
			return nil, err
		}
		v.view = fresh
	}
	if domain := v.view.DomainByHost(host); domain != nil {
		return domain, nil
	}
	return v.view.DefaultDomain(), nil
}

// other answers a request that names no link.
func (v *visit) other(ctx context.Context, domain *link.Domain) {
	switch path := string(v.c.Request.URI().Path()[1:]); {
	case path == "" && v.leadsHome(domain):
		v.redirect(http.StatusFound, v.cfg.Home)
	case path == "" && domain.RootURL != "":
		v.redirect(http.StatusFound, domain.RootURL)
	case path == "robots.txt":
		v.c.Data(http.StatusOK, "text/plain", []byte("User-agent: *\nDisallow: /-/\nDisallow: /api/\n"))
	case path == "" || link.Reserved(path) || icon.MatchString(path):
		v.show(notFoundPage)
	default:
		if err := v.chargeMiss(ctx); err != nil && domain.NotFoundURL == "" {
			v.show(notFoundAgainPage)
			httpserver.SetRetryAfter(v.c, problem.From(err))
			return
		}
		v.notFound(domain)
	}
}

// leadsHome reports whether the root of the request's host leads to the dashboard.
func (v *visit) leadsHome(domain *link.Domain) bool {
	if v.cfg.HomeHost == "" {
		return v.cfg.Home != "" && domain.ID == link.DefaultDomainID && domain.RootURL == ""
	}
	host, _ := link.CleanHost(string(v.c.Request.URI().Host()))
	return host == v.cfg.HomeHost && (host != domain.Host || domain.RootURL == "")
}

// icon matches what browsers and phones ask any site for, unbidden.
var icon = regexp.MustCompile(`^((apple-touch-icon|favicon|android-chrome|mstile)[\w-]*\.(png|ico|svg)|browserconfig\.xml|site\.webmanifest|manifest\.json|\.well-known/.*)$`)

func (v *visit) notFound(domain *link.Domain) {
	if domain.NotFoundURL != "" {
		v.redirect(http.StatusFound, domain.NotFoundURL)
	} else {
		v.show(notFoundPage)
	}
}

func (v *visit) refuse(ctx context.Context, err error) {
	p := problem.From(err)
	switch p.Kind {
	case problem.RateLimited:
		v.show(limitedPage)
	case problem.Malformed, problem.TooLarge:
		v.c.String(p.Kind.Status(), "%s", p.Detail)
	default:
		log := v.cfg.Log
		v.complaints.Do(func() { log.WarnContext(ctx, "answering 503", "error", err) })
		v.show(unavailablePage)
		p = problem.Outage("the database", err)
	}
	httpserver.SetRetryAfter(v.c, p)
}
