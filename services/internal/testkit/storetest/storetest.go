// Package storetest gives tests empty stores on real databases.
package storetest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/hopline/hopline/services/internal/store"
)

// Each runs test once on SQLite and once on MySQL, each with two shards.
func Each(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Helper()
	EachConfig(t, func(t *testing.T, cfg store.Config) { test(t, Open(t, cfg)) })
}

// EachConfig is Each for tests that open the store themselves.
func EachConfig(t *testing.T, test func(*testing.T, store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, MySQL(t)) })
}

// SQLite returns the settings of a new store in a temporary folder.
func SQLite(tb testing.TB) store.Config {
	tb.Helper()
	return store.Config{Dir: tb.TempDir(), Shards: 2, Log: slog.New(slog.DiscardHandler)}
}

// MySQL returns the settings of a new store on the servers that
// HOPLINE_TEST_MYSQL lists, and skips the test if it lists none.
func MySQL(tb testing.TB) store.Config {
	tb.Helper()
	servers := os.Getenv("HOPLINE_TEST_MYSQL")
	if servers == "" {
		tb.Skip("HOPLINE_TEST_MYSQL is not set; scripts/test starts the servers and sets it")
	}
	cfg := store.Config{Shards: 2, Log: slog.New(slog.DiscardHandler)}
	prefix := "test_" + strings.ToLower(rand.Text()[:10])
	for dsn := range strings.SplitSeq(servers, ",") {
		parsed, err := mysql.ParseDSN(dsn)
		if err != nil {
			tb.Fatalf("HOPLINE_TEST_MYSQL: %v", err)
		}
		parsed.DBName = prefix
		cfg.MySQL = append(cfg.MySQL, parsed.FormatDSN())
	}
	return cfg
}

// Open opens a store that is dropped and closed when the test ends.
func Open(tb testing.TB, cfg store.Config) *store.Store {
	tb.Helper()
	s, err := store.Open(tb.Context(), cfg)
	if err != nil {
		tb.Fatalf("opening the store: %v", err)
	}
	tb.Cleanup(func() {
		for _, db := range append([]store.DB{s.Control()}, s.Shards()...) {
			if db.Schema == "" {
				continue
			}
			if _, err := db.Unheld().Exec(context.Background(), "DROP DATABASE IF EXISTS `"+db.Schema+"`"); err != nil {
				tb.Errorf("dropping %s: %v", db.Schema, err)
			}
		}
		if err := s.Close(); err != nil {
			tb.Errorf("closing the store: %v", err)
		}
	})
	return s
}
