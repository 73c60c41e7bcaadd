package server

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/platform/timezone"
)

type analyticsSettings struct {
	retention   wholeDays
	addresses   string
	visitorZone string
	zone        *time.Location // set by check
}

func (s *analyticsSettings) bind(flags *pflag.FlagSet) {
	s.retention = wholeDays(analytics.DefaultRetention)
	flags.Var(&s.retention, "click-retention", "how long the access log keeps a row, or 0 for ever; totals always stay")
	flags.StringVar(&s.addresses, "ip-storage", string(click.TruncatedAddress), "how much of an address is kept, in the spool, Kafka and the access log: truncated, full or none")
	flags.StringVar(&s.visitorZone, "visitor-zone", "UTC", "time `zone` of a workspace that has chosen none, for its visitors' days and its reports")
}

func (s *analyticsSettings) check() (err error) {
	s.zone, err = timezone.Load("--visitor-zone", s.visitorZone)
	switch click.AddressMode(s.addresses) {
	case click.TruncatedAddress, click.FullAddress, click.NoAddress:
		return err
	}
	return errors.Join(err, errors.New("--ip-storage must be truncated, full or none"))
}

type analyticsParts struct {
	writer *analytics.Writer
	stats  *stats.Service
}

func (p *Process) wireAnalytics(context.Context) error {
	s := p.settings.analytics
	p.writer = analytics.NewWriter(analytics.Config{
		Store: p.store, Directory: p.directory, Geo: p.geo, Agents: p.agents,
		Addresses: click.AddressMode(s.addresses), Log: p.log, Metrics: p.metrics,
	})
	expirer := analytics.NewExpirer(analytics.ExpirerConfig{Store: p.store, Retention: time.Duration(s.retention), Log: p.log, Metrics: p.metrics})
	p.add(stageWorkers, "click expiry", expirer.Run)
	p.add(stageWorkers, "click verdicts", p.writer.RunJudge)
	return nil
}

func (p *Process) wireStats(context.Context) error {
	p.stats = stats.New(stats.Config{Store: p.store, Directory: p.directory})
	api.MountStats(p.router, p.stats)
	return nil
}
