package server

import (
	"context"

	"github.com/hopline/hopline/services/redirect"
)

func (p *Process) wireRedirect(context.Context) error {
	s := p.settings
	cfg := redirect.Config{
		Store: p.store, Directory: p.directory, Follower: p.follower, Spool: p.spool, Limiter: p.limiter, Agents: p.agents,
		Redis: p.redis, Geo: p.geo, CacheBytes: int(s.cacheSize), MaxStale: s.maxStale, CountryHeader: s.countryHeader,
		Masker: p.masker(), Log: p.log, Metrics: p.metrics,
	}
	if s.roles.console {
		cfg.Home, cfg.HomeHost = "/-/", s.https.consoleHost
	}
	p.redirect = redirect.New(cfg)
	p.redirect.Mount(p.web.Engine)
	return nil
}
