package clickdb_test

// An upgrade needs every backfill to be registered.
import _ "github.com/hopline/hopline/services/internal/store/campaigndb"
