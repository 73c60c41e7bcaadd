package creator_test

// An upgrade needs every backfill.
import (
	_ "github.com/hopline/hopline/services/internal/store/campaigndb"
	_ "github.com/hopline/hopline/services/internal/store/clickdb"
)
