package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/stats"
)

type analyticsSettings struct{}

func (*analyticsSettings) bind(*pflag.FlagSet) {}
func (*analyticsSettings) check() error        { return nil }

type analyticsParts struct {
	writer *analytics.Writer
	stats  *stats.Service
}

func (p *process) wireAnalytics(context.Context) error {
	p.writer = analytics.NewWriter(analytics.Config{Store: p.store, Directory: p.directory, Geo: p.geo, Agents: p.agents, Log: p.log, Metrics: p.metrics})
	return nil
}

func (p *process) wireStats(context.Context) error {
	p.stats = stats.New(stats.Config{Store: p.store, Directory: p.directory})
	api.MountStats(p.router, p.stats)
	return nil
}
