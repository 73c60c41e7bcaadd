package store_test

import (
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestAScrubDoesNotPassWhileAReaderHoldsOldPages(t *testing.T) {
	db := storetest.Open(t, storetest.SQLite(t)).Shard(0)
	err := db.Snapshot(t.Context(), func(tx store.DB) error {
		if err := tx.Get(t.Context(), new(int), "SELECT COUNT(*) FROM $.log_heads"); err != nil {
			return err
		}
		if _, err := db.Exec(t.Context(), "UPDATE $.log_heads SET position = position + 1"); err != nil {
			return err
		}
		return db.Scrub(t.Context())
	})
	if !problem.Is(err, problem.Unavailable) {
		t.Errorf("during the read it gave %v", err)
	}
	if err := db.Scrub(t.Context()); err != nil {
		t.Errorf("after the read it gave %v", err)
	}
}
