// Package creator makes every change to links and groups.
package creator

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// stepTimeout bounds one change, or one slice of a larger one.
const stepTimeout = 10 * time.Second

// Config is what a Service depends on.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Follower  *changelog.Follower
	Guard     *auth.Guard
	Limiter   *ratelimit.Limiter
	Redis     *redis.Client // may be nil
	// Schemes are allowed in destinations, besides http and https.
	Schemes []string
	// Avoid is what generated codes must not spell.
	Avoid link.Fragments
	// Now is the clock, and defaults to the one that processes agree on.
	Now func() time.Time

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service implements link.Creator on the store.
type Service struct {
	cfg      Config
	ids      *store.Sequence
	codes    *proposer
	commits  *committer
	pools    *codePools
	reuseKey []byte

	created    prometheus.Counter
	collisions *prometheus.CounterVec
}

var _ link.Creator = (*Service)(nil)

// New returns a Service. It writes nothing, so it works on a read-only or full database.
func New(cfg Config) (*Service, error) {
	if cfg.Now == nil {
		cfg.Now = cfg.Store.Control().Now
	}
	codes, err := newProposer(cfg.Store, cfg.Now)
	if err != nil {
		return nil, err
	}
	metrics := promauto.With(cfg.Metrics)
	s := &Service{
		cfg: cfg, codes: codes, ids: cfg.Store.Sequence("link", 4096), commits: newCommitter(cfg.Store),
		reuseKey: cfg.Store.Installation.Key("reuse"),
		created:  metrics.NewCounter(prometheus.CounterOpts{Name: "hopline_links_created_total", Help: "Links created."}),
		collisions: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_code_collisions_total", Help: "Proposed codes that were taken, by what noticed it.",
		}, []string{"caught_by"}),
	}
	s.pools = newCodePools(s.claim, time.Now)
	s.collisions.WithLabelValues("filter")
	s.collisions.WithLabelValues("database")
	return s, nil
}

// Policy returns the rules for destinations as of a view.
func (s *Service) Policy(view *directory.View) link.Policy {
	return link.Policy{Schemes: s.cfg.Schemes, Hosts: view}
}

// caller is who is asking, and the directory as of their request.
type caller struct {
	account.Actor
	view *directory.View
}

func (s *Service) authenticate(ctx context.Context) (caller, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return caller{}, err
	}
	actor, err := s.cfg.Guard.Authenticate(ctx, view, account.CredentialFrom(ctx))
	if err != nil {
		return caller{}, err
	}
	return caller{actor, view}, s.cfg.Limiter.Allow(ctx, ratelimit.RPC, auth.Subject(actor))
}

func (s *Service) authorize(ctx context.Context, role account.Role) (caller, error) {
	c, err := s.authenticate(ctx)
	if err != nil {
		return c, err
	}
	return c, c.Require(role)
}

// Run forgets old idempotency keys and abandoned claims, once an hour, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	wait.Every(ctx, time.Hour, func() {
		if err := s.expireKeys(ctx); err != nil && ctx.Err() == nil {
			s.cfg.Log.Warn("cannot remove old idempotency keys yet", "error", err)
		}
	})
	return nil
}

func (s *Service) expireKeys(ctx context.Context) error {
	before := s.cfg.Now().Add(-controldb.RequestLifetime)
	err := controldb.ExpireRequests(ctx, s.cfg.Store.Control(), before)
	for _, shard := range s.cfg.Store.Shards() {
		// Tokens outlive their request's record, which would otherwise lead to none.
		err = errors.Join(err, linkdb.ExpireRetryTokens(ctx, shard, before.Add(-24*time.Hour)))
		err = errors.Join(err, linkdb.ExpireClaims(ctx, shard, s.cfg.Now().Add(-time.Hour)))
	}
	return err
}
