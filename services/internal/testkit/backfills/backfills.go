// Package backfills registers every backfill, for the tests that upgrade a store.
// A package that it imports does so in turn from an external test file.
package backfills

import (
	_ "github.com/hopline/hopline/services/internal/store/campaigndb"
	_ "github.com/hopline/hopline/services/internal/store/clickdb"
	_ "github.com/hopline/hopline/services/internal/store/controldb"
	_ "github.com/hopline/hopline/services/internal/store/linkdb"
)
