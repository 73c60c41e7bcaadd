package maintenance

import _ "github.com/hopline/hopline/services/internal/testkit/backfills"
