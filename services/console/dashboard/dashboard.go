// Package dashboard serves the pages under /-/. They are rendered here, from
// the same service methods that the REST API calls.
//
// A script sends each form in the background, so a refused one stays on screen
// as it was typed. An action therefore answers with one of three things: where
// to go next, a fragment of HTML to show, or a problem.
package dashboard

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/console/admin/status"
	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/console/events"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/reference"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/shares"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/platform/requestid"
)

const (
	requestTimeout = 30 * time.Second
	pageSize       = 50

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Config holds what the pages need.
type Config struct {
	Accounts  *accounts.Service
	Domains   *domains.Service
	Admin     *admin.Service
	Links     *links.Service
	Stats     *stats.Service
	Ledger    *ledger.Ledger
	Events    *events.Service
	Campaigns *campaigns.Service
	Shares    *shares.Service
	Status    *status.Service
	Agents    *useragent.Parser
	// OpenAPI is the description from which the API reference is made.
	OpenAPI []byte
	// DemoSession, if set, signs in whoever comes without a session, and marks
	// every page as a demonstration.
	DemoSession func(context.Context, accounts.Client) (accounts.SignedIn, error)

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Dashboard is safe for concurrent use.
type Dashboard struct {
	cfg       Config
	gate      *session.Gate
	locales   locale.Set
	assets    *assets
	templates templates
	reference func() (*reference.Document, error)
	requests  *prometheus.CounterVec
}

// New returns a Dashboard that is ready to be mounted.
func New(cfg Config) (*Dashboard, error) {
	locales, err := locale.Load()
	if err != nil {
		return nil, err
	}
	d := &Dashboard{
		cfg: cfg, gate: session.NewGate(cfg.Accounts), locales: locales,
		reference: sync.OnceValues(func() (*reference.Document, error) { return reference.Parse(cfg.OpenAPI) }),
		requests: promauto.With(cfg.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_dashboard_requests_total", Help: "Requests to the dashboard, by status.",
		}, []string{"status"}),
	}
	d.requests.WithLabelValues("200")
	if d.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	d.templates, err = loadTemplates(locales, d.assets)
	return d, err
}

// A handler answers a request, or returns the error to answer with.
type handler func(ctx context.Context, r *request) error

type option uint8

const (
	public   option = 1 << iota // needs no session
	personal                    // needs a session, but no workspace
	long                        // streams or does bulk work, so has no deadline
	upload                      // reads its own body
)

func (d *Dashboard) serve(h handler, options option) app.HandlerFunc {
	return func(ctx context.Context, c *app.RequestContext) {
		ctx = requestid.With(ctx, c.Request.Header.Get(requestid.Header))
		setHeaders(ctx, c)
		if options&long == 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, requestTimeout)
			defer cancel()
		}
		r := d.newRequest(ctx, c)
		if err := d.answer(ctx, r, h, options); err != nil {
			d.refuse(ctx, r, err, options)
		}
		d.requests.WithLabelValues(strconv.Itoa(c.Response.StatusCode())).Inc()
	}
}

func (d *Dashboard) answer(ctx context.Context, r *request, h handler, options option) error {
	if err := d.prepare(ctx, r, options); err != nil {
		return err
	}
	err := d.handle(ctx, r, h, options)
	if d.followElsewhere(ctx, r, err) {
		return d.handle(ctx, r, h, options)
	}
	return err
}

func (d *Dashboard) handle(ctx context.Context, r *request, h handler, options option) error {
	if options&long == 0 {
		return h(ctx, r)
	}
	return d.gate.Watch(ctx, r.c, r.actor, func(ctx context.Context) error { return h(ctx, r) })
}

func (d *Dashboard) prepare(ctx context.Context, r *request, options option) (err error) {
	if options&personal != 0 {
		r.actor, err = d.gate.AdmitPerson(ctx, r.c)
	} else {
		r.actor, err = d.gate.Admit(ctx, r.c, options&public != 0)
	}
	switch {
	case err != nil:
		return err
	case r.actor.WorkspaceID == 0 && options&(public|personal) == 0:
		return errNoWorkspace
	case !r.c.IsPost():
		return nil
	}
	// A form acts in the workspace of its own page, whatever another tab has
	// chosen since, and the page that follows must show the same one.
	if r.actor.WorkspaceID != 0 {
		session.SetWorkspace(r.c, r.actor.WorkspaceID)
	}
	if options&upload != 0 {
		return nil
	}
	return r.readForm()
}

func setHeaders(ctx context.Context, c *app.RequestContext) {
	c.Header(requestid.Header, requestid.From(ctx))
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("Cache-Control", "no-store")
	c.Header("X-Content-Type-Options", "nosniff")
	// Addresses here hold tokens and search terms.
	c.Header("Referrer-Policy", "same-origin")
}
