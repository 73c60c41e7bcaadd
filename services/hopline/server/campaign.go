package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/creator/jobs"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// campaignSettings are the limits of an uploaded file.
type campaignSettings struct {
	rows           int64
	size, unpacked byteSize
}

func (s *campaignSettings) bind(flags *pflag.FlagSet) {
	limits := sheet.DefaultLimits()
	s.size, s.unpacked = byteSize(limits.Bytes), byteSize(limits.Unpacked)
	flags.Int64Var(&s.rows, "max-file-rows", limits.Rows, "most `rows` in a campaign or an import")
	flags.Var(&s.size, "max-file-size", "largest file for a campaign or an import")
	flags.Var(&s.unpacked, "max-unpacked-size", "most that an XLSX file may unpack to")
}

func (s *campaignSettings) check() error {
	const most = 1 << 50
	if size := int64(s.size); min(s.rows, size, int64(s.unpacked)) <= 0 || size > most {
		return errors.New("--max-file-rows, --max-file-size and --max-unpacked-size must be above zero, and at most 1024TB")
	}
	return nil
}

type campaignParts struct{ campaigns *campaigns.Service }

// wireCampaigns gives a creator its worker, and a console the service.
func (p *Process) wireCampaigns(context.Context) error {
	wake := func() {} // creators elsewhere poll
	if p.settings.roles.creator {
		worker := jobs.New(jobs.Config{Store: p.store, Directory: p.directory, Creator: p.creator, Redis: p.redis, Log: p.log, Metrics: p.metrics})
		p.add(stageWorkers, "jobs", worker.Run)
		wake = worker.Wake
	}
	if !p.settings.roles.console {
		return nil
	}
	s := p.settings.campaigns
	// Not the system's temporary folder, which is often in memory.
	dir := filepath.Join(p.settings.storage.data, "uploads")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	p.campaigns = campaigns.New(campaigns.Config{
		Store: p.store, Directory: p.directory, Creator: p.writes, Links: p.links, Ledger: p.ledger(), AddDomain: p.addDomain, Audit: p.guard.Record, Wake: wake,
		Schemes: p.settings.schemes, Limits: sheet.Limits{Rows: s.rows, Bytes: int64(s.size), Unpacked: int64(s.unpacked)}, TempDir: dir, Log: p.log,
	})
	p.add(stageWorkers, "erasure by age", p.campaigns.EraseByAge)
	api.MountCampaigns(p.router, p.campaigns)
	api.MountABTests(p.router, p.links, p.stats, p.campaigns)
	return nil
}

func (p *Process) addDomain(ctx context.Context, actor account.Actor, host string, ignoreCase bool) error {
	_, err := p.domains.Create(ctx, actor, host, ignoreCase, domains.Patch{})
	return err
}
