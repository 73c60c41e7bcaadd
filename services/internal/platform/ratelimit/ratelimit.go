// Package ratelimit rations requests.
//
// Each key has one number: the time at which its allowance will be whole again.
// A call moves that time on by Rule.Every, and is refused if that would put it
// more than a whole burst ahead.
package ratelimit

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/problem"
)

// Config sets up a Limiter.
type Config struct {
	// Redis shares the counts between processes. It may be nil.
	Redis *redis.Client
	// Off allows everything.
	Off bool
	// KeyRate, unless it is zero, replaces DefaultKeyRate.
	KeyRate int

	Metrics prometheus.Registerer
}

// Limiter counts in Redis, and in bounded memory while Redis does not answer.
type Limiter struct {
	cfg     Config
	local   *table
	shared  *shared
	refused *prometheus.CounterVec
	now     func() time.Duration // a monotonic clock
}

// New returns a Limiter. It needs no closing.
func New(cfg Config) *Limiter {
	start := time.Now()
	return &Limiter{
		cfg: cfg, local: newTable(), shared: newShared(cfg.Redis),
		now: func() time.Duration { return time.Since(start) },
		refused: promauto.With(cfg.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_rate_limited_total", Help: "Requests that were over a rate limit.",
		}, []string{"rule"}),
	}
}

// Allow spends one call of key's allowance, or returns a RateLimited error. A
// refused call spends nothing.
func (l *Limiter) Allow(ctx context.Context, rule Rule, key string) error {
	if l.cfg.Off {
		return nil
	}
	rule = l.sized(rule)
	wait := l.spend(ctx, rule, key)
	if wait <= 0 {
		return nil
	}
	l.refused.WithLabelValues(rule.Name).Inc()
	wait = (wait + time.Second - 1).Truncate(time.Second)
	err := problem.New(problem.RateLimited, "rate_limited", "too many {what}; try again in {seconds} s", rule.What, int(wait.Seconds()))
	err.RetryAfter = wait
	return err
}

// Refund gives back a call that Allow granted.
func (l *Limiter) Refund(ctx context.Context, rule Rule, key string) {
	if l.cfg.Off {
		return
	}
	rule = l.sized(rule)
	l.local.refund(l.local.id(rule, key), rule)
	// If Redis fails, the call is earned back in the usual way.
	_, _ = l.shared.spend(ctx, rule, key, -rule.Every)
}

func (l *Limiter) sized(rule Rule) Rule {
	if rate := l.cfg.KeyRate; rate > 0 && (rule.Name == API.Name || rule.Name == RPC.Name) {
		rule.Burst, rule.Every = rate*keyBurstSeconds, time.Second/time.Duration(rate)
	}
	return rule
}

// spend asks the local table first. One process sees only part of a key's
// calls, so what it refuses Redis would refuse too, and if Redis fails the
// table already holds the recent past.
func (l *Limiter) spend(ctx context.Context, rule Rule, key string) (wait time.Duration) {
	id := l.local.id(rule, key)
	if wait = l.local.spend(id, rule, l.now()); wait > 0 {
		return wait
	}
	wait, err := l.shared.spend(ctx, rule, key, rule.Every)
	if err != nil || wait <= 0 {
		return 0
	}
	l.local.hold(id, rule, l.now()+wait)
	return wait
}
