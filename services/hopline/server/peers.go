package server

import (
	"context"

	"github.com/hopline/hopline/services/console/shlink"
	"github.com/hopline/hopline/services/console/slots"
	"github.com/hopline/hopline/services/console/yourls"
)

// maxCountedLists is how many lists of the two protocols a console counts at a time.
const maxCountedLists = 32

// wireShlinkHealth serves it on every host, where Shlink's web client checks each domain.
func (p *Process) wireShlinkHealth(context.Context) error {
	shlink.MountHealth(p.web.Engine, p.ready)
	return nil
}

func (p *Process) wirePeerAPIs(context.Context) error {
	lists := slots.New("numbered lists", maxCountedLists)
	shlink.Mount(p.web.Engine, shlink.Config{Router: p.router, Gate: p.gate, Links: p.links, Stats: p.stats, Domains: p.domains, Lists: lists})
	cfg := yourls.Config{Router: p.router, Gate: p.gate, Links: p.links, Lists: lists}
	if p.redirect != nil {
		cfg.Visit = p.redirect.Handle
	}
	yourls.Mount(p.web.Engine, cfg)
	return nil
}
