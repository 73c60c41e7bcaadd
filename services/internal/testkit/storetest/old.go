package storetest

import (
	"testing"

	"github.com/hopline/hopline/services/internal/store"
)

// EachOld tests a migration on both engines. fill gets a store with the tables
// of format 1, to be written with plain SQL, and check gets it after the upgrade.
// The test must import testkit/backfills.
func EachOld(t *testing.T, fill, check func(*testing.T, *store.Store)) {
	t.Helper()
	EachConfig(t, func(t *testing.T, cfg store.Config) {
		old := cfg
		old.Version = 1
		fill(t, Open(t, old))
		check(t, Open(t, cfg))
	})
}
