package redis

import (
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func open(t *testing.T) *Client {
	url := os.Getenv("HOPLINE_TEST_REDIS")
	if url == "" {
		t.Skip("HOPLINE_TEST_REDIS is not set; scripts/test starts the server and sets it")
	}
	c, err := Open(Config{URL: url, Prefix: rand.Text(), Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func TestAStampedeOnOneNameLetsOneThroughUntilItIsOwned(t *testing.T) {
	c := open(t)
	var through atomic.Int32
	var wg sync.WaitGroup
	for range 30 {
		wg.Go(func() {
			if done, taken := c.Reserve(t.Context(), "promo", ""); !taken {
				done(through.Add(1) > 1) // the first fails, so a second must get its turn
			}
		})
	}
	wg.Wait()
	if through.Load() != 2 {
		t.Errorf("%d requests reached the database", through.Load())
	}
}

func TestARetryDoesNotLoseToItself(t *testing.T) {
	c := open(t)
	done, _ := c.Reserve(t.Context(), "promo", "mine")
	done(true)
	_, fromMe := c.Reserve(t.Context(), "promo", "mine")
	_, fromAnother := c.Reserve(t.Context(), "promo", "theirs")
	if _, withoutRedis := (*Client)(nil).Reserve(t.Context(), "promo", ""); fromMe || !fromAnother || withoutRedis {
		t.Errorf("taken for its holder %v, for another %v, without Redis %v", fromMe, fromAnother, withoutRedis)
	}
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{"redis://:hunter2@host:port", ":hunter2@host", "redis+sentinel://:hunter2@host", "redis+other://:hunter2@host"} {
		if _, err := Open(Config{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
