package ratelimit

import (
	"context"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/redis"
)

// shared keeps the counts in Redis. Concurrent calls go out as one pipeline,
// with one command for each key.
type shared struct {
	redis *redis.Client
	calls *coalesce.Runner[charge, time.Duration]
}

// charge is one call. Its cost is negative for a refund.
type charge struct {
	key         string
	cost, burst time.Duration
}

// spendScript takes a cost, the size of a burst and a number of calls. It grants
// as many as fit, and returns what was owed before them. Times are microseconds.
// It reads the clock of Redis, so that processes whose clocks differ still agree.
const spendScript = `
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local cost, burst, calls = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local before = math.min(math.max((tonumber(redis.call('GET', KEYS[1])) or 0) - now, 0), burst)
if cost > 0 then calls = math.min(calls, math.floor((burst - before) / cost)) end
local owed = before + calls * cost
if owed <= 0 then
  redis.call('DEL', KEYS[1])
elseif calls > 0 then
  redis.call('SET', KEYS[1], string.format('%.0f', now + owed), 'PX', math.ceil(owed / 1000))
end
return before`

// newShared returns nil without Redis.
func newShared(client *redis.Client) *shared {
	if client == nil {
		return nil
	}
	s := &shared{redis: client}
	// The client's own timeout is what ends a run.
	s.calls = coalesce.New(coalesce.Options{MaxSize: 256, MaxQueued: 4096, Timeout: time.Minute}, s.spendAll)
	return s
}

// spend returns how long to wait, if that is more than zero, and then spends nothing.
func (s *shared) spend(ctx context.Context, rule Rule, key string, cost time.Duration) (time.Duration, error) {
	if s == nil {
		return 0, redis.ErrAbsent
	}
	burst := time.Duration(rule.Burst) * rule.Every.Truncate(time.Microsecond)
	// A caller that leaves must not get past the limit that way.
	return s.calls.Do(context.WithoutCancel(ctx), charge{s.redis.Key("limit:" + rule.Name + ":" + key), cost.Truncate(time.Microsecond), burst})
}

func (s *shared) spendAll(ctx context.Context, charges []charge) ([]time.Duration, error) {
	alike := map[charge][]int{}
	for i, c := range charges {
		alike[c] = append(alike[c], i)
	}
	replies := make(map[charge]*goredis.Cmd, len(alike))
	err := s.redis.Do(ctx, func(ctx context.Context, r goredis.UniversalClient) error {
		pipe := r.Pipeline()
		for c, calls := range alike {
			replies[c] = pipe.Eval(ctx, spendScript, []string{c.key}, c.cost.Microseconds(), c.burst.Microseconds(), len(calls))
		}
		_, err := pipe.Exec(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	waits := make([]time.Duration, len(charges))
	for c, calls := range alike {
		before, err := replies[c].Int64()
		if err != nil {
			return nil, err
		}
		owed := time.Duration(before) * time.Microsecond
		for _, i := range calls {
			if waits[i] = owed + c.cost - c.burst; waits[i] <= 0 {
				owed += c.cost
			}
		}
	}
	return waits, nil
}
