package server

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/rpc"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// wire builds the parts that the process's roles need. This table is the whole
// topology, and each step may use what those above it have made.
func (p *Process) wire(ctx context.Context) error {
	r := p.settings.roles
	for _, step := range []struct {
		needed bool
		build  func(context.Context) error
	}{
		{p.settings.dashboard.demo, p.prepareDemo},
		{true, p.listen},
		{r.redirect || len(p.settings.storage.mysql) == 0, p.lockData},
		{r.redirect || r.analytics, p.wireEnrichment},
		{true, p.wireStore},
		{r.redirect || r.creator, p.wireFollower},
		{true, p.wireGuards},
		{r.redirect || r.console, p.wireWeb},
		{r.analytics, p.wireAnalytics},
		{r.redirect || r.analytics, p.wireClickPath},
		{r.redirect, p.wireRedirect},
		{r.redirect || r.console, p.wireShlinkHealth},
		{r.redirect || r.console, p.wireHTTPS}, // routes added below are the console's
		{r.creator || r.console, p.wireTracing},
		{r.creator, p.wireCreator},
		{r.console, p.wireConsole},
		{r.console, p.wireAccounts},
		{r.console, p.wireStats},
		{r.console, p.wireConversions},
		{r.console, p.wirePeerAPIs},
		{r.console || r.analytics, p.wireEvents},
		{r.creator || r.console, p.wireCampaigns},
		{true, p.wireDashboard},
		{len(p.settings.storage.mysql) > 0, p.wireWatch},
		{true, p.wireOps},
	} {
		if step.needed {
			if err := step.build(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// listen comes before the store, so that a port in use changes no data.
func (p *Process) listen(ctx context.Context) error {
	s := p.settings
	for _, port := range []struct {
		needed        bool
		flag, address string
		listener      *net.Listener
	}{
		{s.roles.redirect || s.roles.console, "--listen", s.listen, &p.httpListener},
		{(s.roles.redirect || s.roles.console) && s.https.listen != "", "--tls-listen", s.https.listen, &p.tlsListener},
		{s.roles.creator, "--rpc-listen", s.rpcListen, &p.rpcListener},
		{true, "--ops-listen", s.opsListen, &p.opsListener},
	} {
		if !port.needed {
			continue
		}
		// The servers have idle timeouts, so keep-alive probes would only add
		// system calls to each new connection.
		config := net.ListenConfig{KeepAlive: -1}
		config.SetMultipathTCP(false)
		listener, err := config.Listen(ctx, "tcp", port.address)
		if err != nil {
			return fmt.Errorf("%s: %w", port.flag, err)
		}
		*port.listener = listener
	}
	return nil
}

// lockData keeps a second server out of a folder that holds a spool or a
// database, before it can change the first one's settings.
func (p *Process) lockData(context.Context) error {
	dir := p.settings.storage.data
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if held, err := lock.TryLock(); err != nil {
		return fmt.Errorf("--data: %w", err)
	} else if !held {
		return fmt.Errorf("--data: another process is using %s; give each its own folder", dir)
	}
	p.OnClose(lock.Close)
	return nil
}

// localURL returns the address at which this machine reaches the HTTP port.
func (p *Process) localURL() string {
	address := p.settings.listen
	if p.httpListener != nil {
		address = p.httpListener.Addr().String()
	}
	host, port, _ := net.SplitHostPort(address)
	if given, _, _ := net.SplitHostPort(p.settings.listen); given == "localhost" {
		host = given
	} else if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (p *Process) wireEnrichment(context.Context) (err error) {
	p.agents = useragent.NewParser()
	if p.geo, err = geo.Open(p.settings.geoDB, p.log); err != nil {
		return fmt.Errorf("--geo-db: %w", err)
	}
	p.OnClose(func() error { p.geo.Close(); return nil })
	return nil
}

func (p *Process) wireStore(ctx context.Context) error {
	s := p.settings
	cfg, err := s.storage.config(p.log)
	if err != nil {
		return err
	}
	cfg.Metrics, cfg.Upgrade = p.metrics, new(store.UpgradeStatus)
	stop := p.answerWhileStarting(cfg.Upgrade)
	p.store, err = store.Open(ctx, cfg)
	if stop(); err != nil {
		return err
	}
	p.OnClose(p.store.Close)
	if err := p.recordBaseURL(ctx); err != nil {
		return err
	}
	if p.directory, err = directory.Open(ctx, p.store); err != nil {
		return err
	}
	p.directory.SetDefaultZone(s.analytics.zone)
	p.add(stageWorkers, "directory", p.directory.Run)
	p.greet("Short links", p.directory.Current().DefaultDomain().BaseURL)
	secure, err := clientTLS("redis", s.redisCA, s.serving.redisCert, s.serving.redisKey)
	if err != nil {
		return err
	}
	p.redis, err = redis.Open(redis.Config{
		URL: s.redis, TLS: secure, Prefix: p.store.Installation.ID, Timeout: s.redisTimeout, Log: p.log, Metrics: p.metrics,
	})
	p.OnClose(p.redis.Close)
	return err
}

// recordBaseURL stores the default domain for all processes. Without
// --base-url, a redirect node offers its own address, which replaces another
// such guess but never a name that somebody chose.
func (p *Process) recordBaseURL(ctx context.Context) error {
	if p.settings.baseURL != "" {
		return directory.SetBaseURL(ctx, p.store, p.settings.baseURL, true)
	}
	domains, err := controldb.Domains(ctx, p.store.Control())
	if err != nil {
		return err
	}
	guessed := len(domains) == 0 || link.IsAddress(domains[0].Host)
	return directory.SetBaseURL(ctx, p.store, p.localURL(), guessed && p.settings.roles.redirect)
}

func (p *Process) wireFollower(ctx context.Context) error {
	cfg := changelog.Config{Store: p.store, Dir: filepath.Join(p.settings.storage.data, "filter"), Log: p.log, Metrics: p.metrics}
	p.follower = changelog.New(cfg)
	p.add(stageWorkers, "change log", p.follower.Run)
	// Nothing can be cached before the first catch-up. A server that is down is
	// no reason not to start.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for shard := range p.store.Shards() {
		_ = p.follower.CatchUp(ctx, shard, 0)
	}
	return nil
}

func (p *Process) wireWeb(context.Context) error {
	s := p.settings
	proxies, err := s.proxies()
	p.web = httpserver.New(httpserver.Config{
		Listener: p.httpListener, TrustedProxies: proxies, ClientTimeout: s.clientTimeout, IdleTimeout: s.serving.idleTimeout,
		MaxConnections: s.maxConnections, Log: p.log, Metrics: p.metrics,
	})
	p.add(stageHTTP, "HTTP server", p.web.Run)
	return err
}

func (p *Process) wireConsole(ctx context.Context) (err error) {
	p.writes = p.creator
	if len(p.settings.creators) > 0 {
		if p.writes, err = rpc.NewClient(p.settings.creators); err != nil {
			return err
		}
	}
	gate, err := p.newGate(ctx)
	if err != nil {
		return err
	}
	p.links = links.New(p.store, p.directory, p.writes)
	p.router = api.NewRouter(p.web.Engine, gate, p.log, p.metrics)
	p.router.Tracer = p.tracer
	api.MountLinks(p.router, p.links)
	return nil
}
