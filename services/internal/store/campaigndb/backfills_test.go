package campaigndb_test

import _ "github.com/hopline/hopline/services/internal/testkit/backfills"
