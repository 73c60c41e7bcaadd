package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/domains"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
)

const maxKeyRate = 1_000_000

type accountSettings struct {
	openRegistration bool
	sessionLifetime  time.Duration
	auditRetention   time.Duration
	keyRate          int
	signIn           signInSettings
}

func (s *accountSettings) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&s.openRegistration, "open-registration", false, "let anyone make an account and a workspace")
	flags.DurationVar(&s.sessionLifetime, "session-lifetime", accounts.DefaultSessionLifetime, "how long a sign-in lasts")
	flags.DurationVar(&s.auditRetention, "audit-retention", accounts.DefaultAuditRetention, "how long audit entries are kept; 0 for ever")
	flags.IntVar(&s.keyRate, "key-rate", ratelimit.DefaultKeyRate, "requests a second for each key, on REST and again on RPC, with bursts of ten times that")
	s.signIn.bind(flags)
}

func (s *accountSettings) check() error {
	switch {
	case s.sessionLifetime < time.Minute:
		return errors.New("--session-lifetime must be at least 1m")
	case s.auditRetention < 0:
		return errors.New("--audit-retention must not be negative")
	case s.keyRate < 1 || s.keyRate > maxKeyRate:
		return fmt.Errorf("--key-rate must be between 1 and %d", maxKeyRate)
	}
	return errors.Join(auth.CheckAdminKey(adminKey()), s.signIn.check())
}

// adminKey is no flag, because other users of a machine can see arguments.
func adminKey() string { return os.Getenv("HOPLINE_ADMIN_KEY") }

type accountParts struct {
	accounts *accounts.Service
	domains  *domains.Service
	admin    *admin.Service
	gate     *session.Gate
	localKey string // the key in the data folder, if there is one
}

func (p *Process) wireGuards(ctx context.Context) (err error) {
	s := p.settings
	p.limiter = ratelimit.New(ratelimit.Config{Redis: p.redis, Off: s.rateLimits == "off", KeyRate: s.accounts.keyRate, Metrics: p.metrics})
	if !s.roles.creator && !s.roles.console {
		return nil
	}
	p.guard, err = auth.New(ctx, auth.Config{Store: p.store, AdminKey: adminKey(), Policy: s.accounts.signIn.policy(), Log: p.log})
	if err != nil {
		return err
	}
	p.OnClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if err := p.guard.Close(ctx); err != nil {
			p.log.Error("stopping before the last audit entries are stored", "error", err)
		}
		return nil
	})
	return nil
}

func (p *Process) newGate(context.Context) (api.Gate, error) {
	s := p.settings.accounts
	p.accounts = accounts.New(accounts.Config{
		Store: p.store, Directory: p.directory, Guard: p.guard, Limiter: p.limiter, Redis: p.redis,
		OpenRegistration: s.openRegistration, SessionLifetime: s.sessionLifetime, AuditRetention: s.auditRetention, Log: p.log,
		Mail: s.signIn.sender, SSO: s.signIn.singleSignOn(), ConsoleURL: p.consoleOrigin, Guarded: p.settings.https.guardsConsole(),
	})
	p.gate = session.NewGate(p.accounts)
	return p.gate, nil
}

func (p *Process) wireAccounts(ctx context.Context) error {
	p.domains = domains.New(domains.Config{Store: p.store, Directory: p.directory, Guard: p.guard})
	p.admin = admin.New(admin.Config{Store: p.store, Guard: p.guard})
	api.MountAccounts(p.router, p.accounts)
	api.MountDomains(p.router, p.domains)
	api.MountAdministration(p.router, p.admin)
	p.add(stageWorkers, "accounts", p.accounts.Run)
	path, err := p.accounts.SetupPath(ctx)
	if err != nil {
		return fmt.Errorf("preparing the first administrator: %w", err)
	}
	if err := p.checkLanding(ctx); err != nil {
		return err
	}
	p.greet("Dashboard", p.consoleURL()+"/-/")
	if p.accounts.HasSSO() {
		p.greet("Sign-on", "Give the provider the redirect URL "+p.accounts.ConsoleURL()+accounts.SSOCallback)
	}
	if path != "" {
		p.greet("Set up", p.consoleURL()+path)
		p.greet("", "Open this within an hour to make the first account.")
	}
	if len(p.settings.storage.mysql) > 0 {
		return nil
	}
	// A full disk must not keep redirects from starting.
	if err := p.shareLocalKey(ctx); err != nil {
		p.log.Warn("commands on this machine will need HOPLINE_KEY", "error", err)
	}
	return nil
}

// consoleURL is the short domain only where that is known to reach this console.
func (p *Process) consoleURL() string {
	if p.settings.roles.redirect || p.settings.https.guardsConsole() {
		return p.consoleOrigin()
	}
	return p.localURL()
}

func (p *Process) shareLocalKey(ctx context.Context) error {
	dir := p.settings.storage.data
	previous, _ := readClientFile(dir) // one that cannot be read is replaced
	key, err := p.accounts.LocalKey(ctx, previous.Key)
	if err != nil {
		return err
	}
	p.localKey = key
	return writeClientFile(dir, ClientFile{URL: p.localURL(), Key: key})
}
