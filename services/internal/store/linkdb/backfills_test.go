package linkdb_test

// An upgrade needs every backfill. Those of clickdb use linkdb, so linkdb's own
// test files cannot import them.
import _ "github.com/hopline/hopline/services/internal/store/clickdb"
