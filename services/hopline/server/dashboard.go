package server

import (
	"context"
	"net"
	"net/http"
	"os"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/console/admin/status"
	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/dashboard"
	"github.com/hopline/hopline/services/console/shares"
	"github.com/hopline/hopline/services/internal/click/useragent"
)

type dashboardSettings struct{ demo bool }

func (s *dashboardSettings) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&s.demo, "demo", false, "serve sample links and clicks from a temporary store, with no sign-in")
}

// wireDashboard runs in every role, since each reports to the status page.
func (p *Process) wireDashboard(ctx context.Context) (err error) {
	p.wireStatusReports()
	if !p.settings.roles.console {
		return nil
	}
	reports := status.New(p.store)
	api.MountStatus(p.router, reports)
	cfg := dashboard.Config{
		Accounts: p.accounts, Links: p.links, Stats: p.stats, Campaigns: p.campaigns, Status: reports,
		Domains: p.domains, Admin: p.admin, Agents: p.agents, OpenAPI: []byte(idl.OpenAPI), Log: p.log, Metrics: p.metrics,
	}
	cfg.Ledger = p.ledger()
	cfg.Events = p.events
	cfg.Shares = shares.New(shares.Config{
		Store: p.store, Directory: p.directory, Guard: p.guard, Limiter: p.limiter, Stats: p.stats, Campaigns: p.campaigns, Origin: p.consoleURL,
	})
	api.MountShares(p.router, cfg.Shares)
	if cfg.Agents == nil {
		cfg.Agents = useragent.NewParser()
	}
	if p.settings.dashboard.demo {
		if cfg.DemoSession, err = p.wireDemo(ctx); err != nil {
			return err
		}
	}
	pages, err := dashboard.New(cfg)
	if err != nil {
		return err
	}
	pages.Mount(p.web.Engine)
	if !p.settings.roles.redirect { // otherwise each domain decides what its root does
		p.web.Engine.GET("/", func(_ context.Context, c *app.RequestContext) {
			c.Header("Location", "/-/")
			c.SetStatusCode(http.StatusFound)
		})
	}
	return nil
}

func (p *Process) wireStatusReports() {
	host, _ := os.Hostname() // the port alone still tells this machine's processes apart
	_, port, _ := net.SplitHostPort(p.opsListener.Addr().String())
	reporter := &status.Reporter{Store: p.store, Name: host + ":" + port, Version: p.version, Metrics: p.metrics, Log: p.log}
	r := p.settings.roles
	for i, runs := range []bool{r.creator, r.redirect, r.analytics, r.console} {
		if runs {
			reporter.Roles = append(reporter.Roles, []string{"creator", "redirect", "analytics", "console"}[i])
		}
	}
	if r.redirect {
		reporter.HotLinks = p.hotLinks
	}
	p.add(stageWorkers, "status reports", reporter.Run)
}

func (p *Process) hotLinks(most int) (links []status.HotLink) {
	view := p.directory.Current()
	for _, hot := range p.redirect.HotLinks(most) {
		if domain := view.DomainByID(hot.Key.DomainID); domain != nil {
			links = append(links, status.HotLink{Host: domain.Host, Code: hot.Key.Code, Requests: hot.Requests})
		}
	}
	return links
}
