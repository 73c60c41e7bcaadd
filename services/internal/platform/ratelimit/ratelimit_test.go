package ratelimit

import (
	"crypto/rand"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/platform/redis"
	"github.com/hopline/hopline/services/internal/problem"
)

// slow earns nothing back while a test runs.
var slow = Rule{Name: "test", Burst: 5, Every: time.Hour, What: "calls"}

func openRedis(t *testing.T, url, prefix string) *redis.Client {
	t.Helper()
	if url == "" {
		t.Skip("HOPLINE_TEST_REDIS is not set; scripts/test starts the servers and sets it")
	}
	client, err := redis.Open(redis.Config{URL: url, Prefix: prefix, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func sharing(t *testing.T) (a, b *Limiter) {
	t.Helper()
	url, prefix := os.Getenv("HOPLINE_TEST_REDIS"), rand.Text()
	return New(Config{Redis: openRedis(t, url, prefix)}), New(Config{Redis: openRedis(t, url, prefix)})
}

// granted makes n calls at once, on each limiter in turn.
func granted(t *testing.T, rule Rule, key string, n int, limiters ...*Limiter) int {
	var count atomic.Int64
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			if limiters[i%len(limiters)].Allow(t.Context(), rule, key) == nil {
				count.Add(1)
			}
		})
	}
	calls.Wait()
	return int(count.Load())
}

func TestAgreesWithATokenBucket(t *testing.T) {
	l := New(Config{})
	var now time.Duration
	l.now = func() time.Duration { return now }
	rapid.Check(t, func(t *rapid.T) {
		rule := Rule{Name: rand.Text(), Burst: rapid.IntRange(1, 5).Draw(t, "burst"), Every: 4 * time.Second}
		full := time.Duration(rule.Burst) * rule.Every
		credit := full
		for _, pause := range rapid.SliceOf(rapid.IntRange(0, 6)).Draw(t, "pauses") {
			now += time.Duration(pause) * time.Second
			credit = min(full, credit+time.Duration(pause)*time.Second)
			switch err := l.Allow(t.Context(), rule, "key"); {
			case (err == nil) != (credit >= rule.Every):
				t.Fatalf("with %v of credit: %v", credit, err)
			case err == nil:
				credit -= rule.Every
			case problem.From(err).RetryAfter != rule.Every-credit:
				t.Fatalf("with %v of credit, the wait is %v", credit, problem.From(err).RetryAfter)
			}
		}
	})
}

func TestProcessesShareOneAllowance(t *testing.T) {
	a, b := sharing(t)
	if n := granted(t, slow, "key", 40, a, b); n != slow.Burst {
		t.Errorf("%d calls were granted, want %d", n, slow.Burst)
	}
	if n := granted(t, slow, "another", 3, a, b); n != 3 {
		t.Errorf("another key was granted %d of 3 calls", n)
	}
	b.Refund(t.Context(), slow, "key")
	if n := granted(t, slow, "key", 1, b) + granted(t, slow, "key", 10, a, b); n != 1 {
		t.Errorf("one refund bought %d calls", n)
	}
}

func TestARefusalIsRememberedWithoutRedis(t *testing.T) {
	a, b := sharing(t)
	granted(t, slow, "key", slow.Burst, a)
	if granted(t, slow, "key", 1, b) != 0 {
		t.Fatal("the other process granted a call beyond the burst")
	}
	b.cfg.Redis = nil
	if err := b.Allow(t.Context(), slow, "key"); !problem.Is(err, problem.RateLimited) {
		t.Errorf("got %v, want a refusal from memory", err)
	}
}

func TestLimitsHoldWhenRedisFails(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var server sync.WaitGroup
	server.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	})
	defer server.Wait()
	defer listener.Close()
	l := New(Config{Redis: openRedis(t, "redis://"+listener.Addr().String(), "test")})
	if n := granted(t, slow, "key", 20, l); n != slow.Burst {
		t.Errorf("%d calls were granted, want %d", n, slow.Burst)
	}
}

func TestRefundsNeverExceedTheBurst(t *testing.T) {
	l := New(Config{})
	for range 10 {
		l.Refund(t.Context(), slow, "key")
	}
	if n := granted(t, slow, "key", 20, l); n != slow.Burst {
		t.Errorf("%d calls were granted, want %d", n, slow.Burst)
	}
}

func TestSettings(t *testing.T) {
	if n := granted(t, slow, "key", 20, New(Config{Off: true})); n != 20 {
		t.Errorf("with limits off, %d of 20 calls were granted", n)
	}
	l := New(Config{KeyRate: 2})
	l.now = func() time.Duration { return 0 }
	if api, rpc := granted(t, API, "key", 30, l), granted(t, RPC, "key", 30, l); api != 20 || rpc != 20 {
		t.Errorf("at 2 a second, the bursts are %d and %d, want 20 each", api, rpc)
	}
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAMillionAddressesTakeNoMemoryAndFreeNoOffender(t *testing.T) {
	before := heap()
	l := New(Config{})
	granted(t, slow, "offender", slow.Burst, l)
	addr := netip.MustParseAddr("10.0.0.0")
	for range 1_000_000 {
		addr = addr.Next()
		if err := l.Allow(t.Context(), slow, Address(addr)); err != nil {
			t.Fatalf("the first call of %v: %v", addr, err)
		}
	}
	grown := heap() - before
	t.Logf("the limiter holds %d bytes", grown)
	if grown > 5<<20 {
		t.Errorf("the limiter holds %d bytes", grown)
	}
	if l.Allow(t.Context(), slow, "offender") == nil {
		t.Error("the crowd made the limiter forget an offender")
	}
}

func TestAddress(t *testing.T) {
	for given, want := range map[string]string{
		"203.0.113.9":          "203.0.113.9",
		"::ffff:203.0.113.9":   "203.0.113.9",
		"2001:db8:1:2:3:4:5:6": "2001:db8:1:2::/64",
		"fe80::1%eth0":         "fe80::/64",
	} {
		if got := Address(netip.MustParseAddr(given)); got != want {
			t.Errorf("Address(%s) = %s, want %s", given, got, want)
		}
	}
}

func BenchmarkAllow(b *testing.B) {
	l := New(Config{KeyRate: 1_000_000_000})
	for b.Loop() {
		if err := l.Allow(b.Context(), API, "key:1"); err != nil {
			b.Fatal(err)
		}
	}
}
