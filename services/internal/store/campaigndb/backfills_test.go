package campaigndb_test

// An upgrade needs every backfill.
import (
	_ "github.com/hopline/hopline/services/internal/store/accountdb"
	_ "github.com/hopline/hopline/services/internal/store/clickdb"
	_ "github.com/hopline/hopline/services/internal/store/controldb"
)
