// Package accounts is the console's service for people, their workspaces and keys.
//
// A method that takes an account.Actor checks its permissions. One that takes a
// Client is open to anyone, and applies bans and rate limits itself.
package accounts

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/platform/mail"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

// Defaults of the settings.
const (
	DefaultSessionLifetime = 30 * 24 * time.Hour
	DefaultAuditRetention  = 365 * 24 * time.Hour
)

// Limits of what people make.
const (
	MaxKeys        = 1000 // of a workspace
	MaxInvitations = 1000 // open ones, of a workspace
	MaxSessions    = 100  // of an account; a further one ends the oldest
)

const upkeepInterval = time.Hour

// Config sets up a Service.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Guard     *auth.Guard
	Limiter   *ratelimit.Limiter
	Redis     *redis.Client // may be nil

	// OpenRegistration lets anyone make an account, and any account a workspace.
	OpenRegistration bool
	// SessionLifetime is DefaultSessionLifetime if it is zero.
	SessionLifetime time.Duration
	// AuditRetention is how long audit entries are kept; zero means for ever.
	AuditRetention time.Duration

	Mail *mail.Sender // may be nil
	SSO  SSO
	// Guarded says that the console is kept to one host or to HTTPS.
	Guarded bool
	// ConsoleURL is needed with Mail, SSO or Guarded.
	ConsoleURL func() string

	Log *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg     Config
	names   *names
	banning sync.Mutex       // held while an automatic ban is written
	resets  chan Addressee   // requests for a reset link; one more is refused
	now     func() time.Time // for codes, tickets and reset links
}

// New returns a Service.
func New(cfg Config) *Service {
	if cfg.SessionLifetime == 0 {
		cfg.SessionLifetime = DefaultSessionLifetime
	}
	return &Service{cfg: cfg, names: newNames(), resets: make(chan Addressee, maxQueuedResets), now: time.Now}
}

// Policy returns what the operator asks of signing in.
func (s *Service) Policy() account.Policy { return s.cfg.Guard.Policy() }

// Run mails reset links and removes what has expired, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var mailing sync.WaitGroup
	defer mailing.Wait()
	mailing.Go(func() { s.mailResets(ctx) })
	for {
		if err := s.tidy(ctx, s.db().SweepTime()); err != nil && ctx.Err() == nil {
			s.cfg.Log.WarnContext(ctx, "cannot remove expired sessions and audit entries", "error", err)
		}
		if !wait.For(ctx, upkeepInterval) {
			return nil
		}
	}
}

func (s *Service) tidy(ctx context.Context, now time.Time) error {
	// The margin keeps a spent captcha until every process's clock has passed it.
	if err := accountdb.DeleteExpired(ctx, s.db(), now.Add(-time.Hour).UnixMilli()); err != nil || s.cfg.AuditRetention == 0 {
		return err
	}
	return accountdb.DeleteEvents(ctx, s.db(), now.Add(-s.cfg.AuditRetention).UnixMilli())
}

func (s *Service) db() store.DB { return s.cfg.Store.Control() }

// changeAccount is Store.Change on an account as it stands.
func (s *Service) changeAccount(ctx context.Context, id int64, change func(store.DB, accountdb.Login) error) error {
	return s.cfg.Store.Change(ctx, func(tx store.DB) error {
		login, err := accountdb.Account(ctx, tx, id)
		if store.IsMissing(err) {
			return account.NotFound("account")
		}
		if err != nil {
			return err
		}
		return change(tx, login)
	})
}
