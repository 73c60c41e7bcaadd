// Package limit rations requests.
//
// Each key has one number: the time at which its allowance will be whole again.
// A call moves that time on by Rule.Every, and is refused if that would put it
// more than a whole burst ahead.
package limit

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/internal/keyvalue"
	"github.com/hopline/hopline/services/internal/problem"
)

// Config sets up a Limiter.
type Config struct {
	// Redis shares the counts between processes. It may be nil.
	Redis *keyvalue.Client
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
	script  *redis.Script
	refused *prometheus.CounterVec
	now     func() time.Duration // a monotonic clock
}

// spendScript takes the cost, which is negative for a refund, and the size of
// a burst, and returns how long to wait. All are microseconds. It reads the
// clock of Redis, so that processes whose clocks differ still agree.
const spendScript = `
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local cost, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
local owed = math.min(math.max((tonumber(redis.call('GET', KEYS[1])) or 0) - now, 0), burst) + cost
if owed > burst then return owed - burst end
if owed > 0 then
  redis.call('SET', KEYS[1], string.format('%.0f', now + owed), 'PX', math.ceil(owed / 1000))
else
  redis.call('DEL', KEYS[1])
end
return 0`

// New returns a Limiter. It needs no closing.
func New(cfg Config) *Limiter {
	start := time.Now()
	return &Limiter{
		cfg: cfg, local: newTable(), script: redis.NewScript(spendScript),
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
	err := problem.New(problem.RateLimited, "rate_limited", "too many %s; try again in %d s", rule.What, int(wait.Seconds()))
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
	_, _ = l.shared(ctx, rule, key, -rule.Every)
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
	wait, err := l.shared(ctx, rule, key, rule.Every)
	if err != nil || wait <= 0 {
		return 0
	}
	l.local.hold(id, rule, l.now()+wait)
	return wait
}

func (l *Limiter) shared(ctx context.Context, rule Rule, key string, cost time.Duration) (time.Duration, error) {
	if l.cfg.Redis == nil {
		return 0, keyvalue.ErrAbsent
	}
	var wait int64
	err := l.cfg.Redis.Do(ctx, func(ctx context.Context, r redis.UniversalClient) (err error) {
		keys := []string{l.cfg.Redis.Key("limit:" + rule.Name + ":" + key)}
		wait, err = l.script.Run(ctx, r, keys, cost.Microseconds(), int64(rule.Burst)*rule.Every.Microseconds()).Int64()
		return err
	})
	return time.Duration(wait) * time.Microsecond, err
}
