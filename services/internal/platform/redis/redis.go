// Package redis is Hopline's connection to Redis.
//
// Redis only ever saves work. Every caller must have an answer that is still
// right when a call fails, so calls give up quickly and are never retried.
package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/sony/gobreaker/v2"
)

// ErrAbsent is returned by a nil Client.
var ErrAbsent = errors.New("there is no Redis")

// Config says where Redis is.
type Config struct {
	// URL is redis://, redis+sentinel:// or redis+cluster://, with rediss for
	// TLS. Further addresses are addr parameters, and Sentinel takes master_name.
	URL string
	// TLS, if set, has the authorities and client certificate for a rediss URL.
	TLS *tls.Config
	// Prefix keeps the keys of installations apart.
	Prefix  string
	Timeout time.Duration

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Client is Redis behind a timeout and a circuit breaker. A nil *Client stands
// for having no Redis, and all its methods work.
type Client struct {
	redis    redis.UniversalClient
	breaker  *gobreaker.CircuitBreaker[struct{}]
	prefix   string
	timeout  time.Duration
	failures prometheus.Counter
}

// Open returns a Client without connecting, or nil if there is no URL.
func Open(cfg Config) (*Client, error) {
	if cfg.URL == "" {
		return nil, nil
	}
	conn, err := dial(cfg)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("--redis: not a URL like redis://:password@host:6379/0, " +
			"redis+sentinel://host:26379?master_name=main&addr=other:26379 or redis+cluster://host:6379?addr=other:6379")
	}
	c := &Client{redis: conn, prefix: "hopline:" + cfg.Prefix + ":", timeout: cfg.Timeout}
	c.failures = promauto.With(cfg.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "hopline_redis_failures_total", Help: "Calls to Redis that failed or that the circuit breaker refused.",
	})
	c.breaker = gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     2 * time.Second,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= 3 },
		IsSuccessful: func(err error) bool {
			if err != nil && !errors.Is(err, redis.Nil) {
				cfg.Log.Warn("going on without Redis", "error", err)
				return false
			}
			return true
		},
	})
	return c, nil
}

func dial(cfg Config) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(cfg.URL, "://")
	scheme, mode, _ := strings.Cut(scheme, "+")
	url := scheme + "://" + rest
	quiet := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	switch mode {
	case "":
		o, err := redis.ParseURL(url)
		if err != nil {
			return nil, err
		}
		o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Dialer = -1, 1, dialTimeout, tlsDialer(o.TLSConfig, cfg.TLS)
		o.ContextTimeoutEnabled, o.DisableIdentity, o.MaintNotificationsConfig, o.MinIdleConns = true, true, quiet, 2
		return redis.NewClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(url)
		if err != nil || o.MasterName == "" {
			return nil, errors.Join(err, errors.New("no master_name"))
		}
		o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Dialer = -1, 1, dialTimeout, tlsDialer(o.TLSConfig, cfg.TLS)
		o.ContextTimeoutEnabled, o.DisableIdentity = true, true
		return redis.NewFailoverClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(url)
		if err != nil {
			return nil, err
		}
		o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Dialer = -1, 1, dialTimeout, tlsDialer(o.TLSConfig, cfg.TLS)
		o.ContextTimeoutEnabled, o.DisableIdentity, o.MaintNotificationsConfig = true, true, quiet
		return redis.NewClusterClient(o), nil
	}
	return nil, errors.New("unknown mode")
}

// Key returns the installation's own key for name.
func (c *Client) Key(name string) string {
	if c == nil {
		return name
	}
	return c.prefix + name
}

// Do runs fn under the timeout, unless Redis has been failing. fn must use the
// context that it is given. redis.Nil is returned but is no failure.
func (c *Client) Do(ctx context.Context, fn func(context.Context, redis.UniversalClient) error) error {
	if c == nil {
		return ErrAbsent
	}
	// A caller that leaves must not count against Redis.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.timeout)
	defer cancel()
	_, err := c.breaker.Execute(func() (struct{}, error) { return struct{}{}, fn(ctx, c.redis) })
	if err != nil && !errors.Is(err, redis.Nil) {
		c.failures.Inc()
	}
	return err
}

// Close closes the connections. One that has been cut is no error, since nothing is lost.
func (c *Client) Close() error {
	if c != nil {
		_ = c.redis.Close()
	}
	return nil
}
