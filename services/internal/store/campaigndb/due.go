package campaigndb

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// withDue returns those of a server's shards that may have a due job. It is all that an idle
// creator asks: putting jobs in order takes temporary tables, even when there are none.
func withDue(ctx context.Context, shards []store.DB, now time.Time) (due []store.DB, err error) {
	selects := make([]string, len(shards))
	for i, db := range shards {
		selects[i] = db.Qualify(fmt.Sprintf("SELECT %d AS place, COALESCE(MIN(due_at), 0) AS earliest, COALESCE(MAX(due_at), 0) AS latest"+
			" FROM $.jobs WHERE due_at >= %d", i, dueNow))
	}
	var spans []struct {
		Place    int   `db:"place"`
		Earliest int64 `db:"earliest"`
		Latest   int64 `db:"latest"`
	}
	if err := shards[0].Select(ctx, &spans, strings.Join(selects, " UNION ALL ")); err != nil {
		return nil, err
	}
	for _, span := range spans {
		if span.Earliest != 0 && span.Earliest <= now.UnixMilli() || span.Latest > now.Add(longestLease).UnixMilli() {
			due = append(due, shards[span.Place])
		}
	}
	return due, nil
}
