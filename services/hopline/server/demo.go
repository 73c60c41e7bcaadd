package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/demo"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
)

// prepareDemo points the process at a store that goes when the process does.
func (p *Process) prepareDemo(context.Context) error {
	s := p.settings
	if len(s.storage.mysql) > 0 || s.redis != "" || s.clicks.usesKafka() || len(s.creators) > 0 || s.roles != (roles{true, true, true, true}) {
		return errors.New("--demo runs every role on a temporary store, so it takes no role, --mysql, --redis, --kafka or --creator")
	}
	dir, err := os.MkdirTemp("", "hopline-demo-")
	if err != nil {
		return fmt.Errorf("--demo: %w", err)
	}
	s.storage.data = dir
	p.OnClose(func() error { return os.RemoveAll(dir) })
	return nil
}

// wireDemo makes the one account, and returns what signs a visitor in to it
// once the samples are there.
func (p *Process) wireDemo(ctx context.Context) (func(context.Context, accounts.Client) (accounts.SignedIn, error), error) {
	owner := accounts.Signup{Name: "demo", Password: rand.Text(), Workspace: "Sample workspace"}
	actor, err := p.setUp(ctx, owner)
	if err != nil {
		return nil, fmt.Errorf("--demo: %w", err)
	}
	if i := slices.IndexFunc(p.greeting, func(line [2]string) bool { return line[0] == "Set up" }); i >= 0 {
		p.greeting = slices.Delete(p.greeting, i, i+2) // the link, and what to do with it
	}
	p.greet("Demo", "Sample data, gone when this stops. Whoever opens the dashboard is its administrator.")
	samples := demo.New(demo.Config{Actor: actor, Links: p.links, Campaigns: p.campaigns, Ledger: p.ledger(), Spool: p.spool})
	p.add(stageHTTP, "demo", samples.Run)
	return func(ctx context.Context, client accounts.Client) (accounts.SignedIn, error) {
		select {
		case <-samples.Ready():
			return p.accounts.SignIn(ctx, client, owner.Name, owner.Password, "", "")
		case <-ctx.Done():
			return accounts.SignedIn{}, problem.Outage("the demo", ctx.Err())
		}
	}, nil
}

func (p *Process) setUp(ctx context.Context, owner accounts.Signup) (account.Actor, error) {
	path, err := p.accounts.SetupPath(ctx)
	if err != nil {
		return account.Actor{}, err
	}
	link, err := url.Parse(path)
	if err != nil {
		return account.Actor{}, err
	}
	here := accounts.Client{Address: netip.IPv6Loopback()}
	session, err := p.accounts.Setup(ctx, here, link.Query().Get("token"), owner)
	if err != nil {
		return account.Actor{}, err
	}
	return p.accounts.Admit(ctx, here, account.Credential{Token: session.Token})
}
