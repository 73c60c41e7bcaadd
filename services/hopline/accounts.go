package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/access"
	"github.com/hopline/hopline/services/internal/limit"
)

type accountSettings struct{}

func (*accountSettings) bind(*pflag.FlagSet) {}
func (*accountSettings) check() error        { return nil }

type accountParts struct {
	accounts *accounts.Service
	gate     *session.Gate
}

func (p *process) wireGuards(ctx context.Context) (err error) {
	s := p.settings
	p.limiter = limit.New(limit.Config{Redis: p.redis, Off: s.rateLimits == "off", Log: p.log, Metrics: p.metrics})
	if !s.roles.creator && !s.roles.console {
		return nil
	}
	p.guard, err = access.New(ctx, access.Config{Store: p.store, Directory: p.directory, AdminKey: os.Getenv("HOPLINE_ADMIN_KEY"), Log: p.log})
	if err != nil {
		return err
	}
	p.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		return p.guard.Close(ctx)
	})
	return nil
}

func (p *process) newGate(context.Context) (api.Gate, error) {
	p.accounts = accounts.New(accounts.Config{Store: p.store, Directory: p.directory, Guard: p.guard, Limiter: p.limiter, Redis: p.redis, Log: p.log})
	p.gate = session.NewGate(p.accounts)
	return p.gate, nil
}

func (p *process) wireAccounts(context.Context) error {
	api.MountAccounts(p.router, p.accounts)
	p.add(stageWorkers, "accounts", p.accounts.Run)
	return nil
}

func accountCommands() []*cobra.Command { return nil }
